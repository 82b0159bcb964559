"""A constraint in plain English."""

from phonology.describing.nouns import class_name, dimension, plural_of, with_article
from phonology.features.chart import Chart
from phonology.trees.symbols import segment_of
from phonology.trees.tree import Tree
from phonology.trees.view import Node, features_of, is_variable, row_of

_NUMBERS = ["one", "two", "three", "four", "five", "six", "seven", "eight"]
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth"]
# Any other level is called by its label.
_NOUNS = {"PrWd": "word", "Ft": "foot", "Syll": "syllable", "Morph": "morpheme", "Root": "segment"}
_ADJECTIVES = {
    "nonhead": "non-head",
    "nonprimary": "unstressed or secondary-stressed",
    "nonsuperheavy": "non-superheavy",
}
_OF_THE_SYLLABLE = ("stressed", "unstressed", "heavy", "light", "footed", "unfooted")
_STATES = ("deleted", "inserted", "underlying")
_CLAUSES = {
    "margin": "that is not a nucleus",
    "nononset": "that is not in an onset",
    "noncoda": "that is not in a coda",
    "noninitial": "that does not begin a morpheme",
    "nonfinal": "that does not end a morpheme",
    "kept": "that is not deleted",
    "moved": "that metathesis has moved to the left",
    "unmoved": "that metathesis has not moved to the left",
}
# By whether a node's dependents stand at its left edge, and at its right.
_NEITHER, _LEFT, _RIGHT, _BOTH = (False, False), (True, False), (False, True), (True, True)
_WHERE = {_NEITHER: "within", _LEFT: "at the start of", _RIGHT: "at the end of"}
_HOLDS = {
    _NEITHER: "that contains",
    _LEFT: "that begins with",
    _RIGHT: "that ends in",
    _BOTH: "that consists of",
}


def gloss(tree: Tree) -> str:
    """What a constraint marks, as a phrase. That of a rewarding constraint says so.

    Parameters
    ----------
    tree : Tree
        Familiar features get their English names on any chart, and others stay in brackets.

    >>> from phonology import parse
    >>> gloss(parse("*[-son +voice]]σ"))
    'a voiced obstruent at the end of a syllable'
    >>> gloss(parse("*(σ{unstressed} …)"))
    'an unstressed syllable at the start of a foot'
    >>> gloss(parse("Max(V){root}"))
    'a deleted vowel in a root'
    """
    top = tree.view()
    phrase = _Glosser(top, tree.chart, tree.is_faithfulness).whole()
    return f"a reward for {phrase}" if top.reward else phrase


def _listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def _edges(node: Node) -> tuple[bool, bool]:
    return node.left, node.right


def _variables(node: Node) -> dict[str, str]:
    """Under the names of their features. That of the whole node has none."""
    return {name: v for name, v in {"": node.index, **node.features}.items() if is_variable(v)}


def _noun(node: Node, place: str = "", noun: str = "") -> str:
    """A constituent with its properties, as in "heavy word-final syllable"."""
    names, noun = list(node.properties), noun or _NOUNS.get(node.level, node.level.lower())
    if node.level == "Morph":
        noun = names.pop() if names else noun
    elif node.head and node.level == "Syll":
        names = ["primary-stressed", *(name for name in names if name != "stressed")]
    elif node.head:
        noun = f"head {noun}"
    elif "nonprimary" in names and "stressed" in names:
        names[:2] = ["secondary-stressed"]
    elif "nonprimary" in names and "unstressed" in names:
        names.remove("nonprimary")
    return " ".join(filter(None, [*(_ADJECTIVES.get(name, name) for name in names), place, noun]))


def _places(root: Node) -> list[str]:
    """Where a Root's properties put it, in its syllable and in its morpheme."""
    names, places = root.properties, []
    kinds = [name for name in names if name in _OF_THE_SYLLABLE]
    parts = [name for name in names if name in ("onset", "coda")]
    if kinds:
        within = "".join(f"the {part} of " for part in parts)
        places.append(f"in {within}{with_article(' '.join(kinds))} syllable")
    elif parts:
        places.append(f"in {_listed(list(map(with_article, parts)))}")
    morpheme = next((name for name in names if name in ("root", "affix")), "")
    edges = "initial" in names, "final" in names
    if morpheme or any(edges):
        where = {**_WHERE, _NEITHER: "in", _BOTH: "alone in"}[edges]
        places.append(f"{where} {with_article(morpheme or 'morpheme')}")
    return places


class _Glosser:
    def __init__(self, top: Node, chart: Chart, is_faithfulness: bool) -> None:
        self.top, self.chart, self.is_faithfulness = top, chart, is_faithfulness
        # In the order in which they are said. Equal nodes are told apart by their places here.
        self.nodes = [each for node in top.walk() for each in (node, node.input) if each]
        self.place = {id(node): at for at, node in enumerate(self.nodes)}
        self.uses: dict[str, list[tuple[Node, str]]] = {}
        for node in self.nodes:
            for name, value in _variables(node).items():
                self.uses.setdefault(value.lstrip("-"), []).append((node, name))

    def whole(self) -> str:
        top, below, unit = self.top, self.top.dependents, _noun(self.top)
        if not below:
            phrase = self.empty(unit) if _edges(top) == _BOTH else f"any {unit}"
        elif len(below) == 1 and below[0].level != "Root":
            phrase = self.only_constituent(below[0])
        elif any(_edges(top)):
            phrase = self.placed(top, unit)
        else:
            phrase = self.run(top)
        if top.features and any(node.level == "Root" for node in self.nodes):
            phrase += f", looking only at {class_name(top, self.chart, plural=True)}"
        return f"{phrase}, with a mark for each pair" if top.per_pair and below else phrase

    def empty(self, unit: str) -> str:
        return f"{with_article(unit)} with no {class_name(self.top, self.chart, plural=True)}"

    def placed(self, parent: Node, unit: str) -> str:
        """The dependents of a node, and where they lie in it."""
        edges, below, unit = _edges(parent), parent.dependents, with_article(unit)
        if len(below) > 1 and all(node == Node("Syll") for node in below) and any(edges):
            return f"{unit} of {'exactly' if all(edges) else 'at least'} {self.counted(below)}"
        if edges == _BOTH:
            return f"{unit} {_HOLDS[edges]} just {self.run(parent)}"
        is_single, run = len(below) == 1, self.run(parent)
        where = "in" if is_single and not any(edges) else _WHERE[edges]
        is_short = is_single and not (below[0].dependents or self.clauses(below[0]))
        return f"{run}{'' if is_short else ','} {where} {unit}"

    def only_constituent(self, node: Node) -> str:
        outer, edges, whole = _edges(self.top), _edges(node), _noun(self.top)
        if outer != _BOTH:
            place = {_NEITHER: "", _LEFT: f"{whole}-initial", _RIGHT: f"{whole}-final"}[outer]
            unit = _noun(node, place)
        elif (whole, node.level) == ("word", "Syll"):
            unit = _noun(node, noun="monosyllable")
        else:
            return f"{with_article(whole)} {_HOLDS[outer]} just {self.phrase(node)}"
        if not node.dependents:
            return self.empty(unit) if edges == _BOTH else with_article(unit)
        is_at_outer_edge = edges == outer and edges in (_LEFT, _RIGHT) and len(node.dependents) == 1
        if is_at_outer_edge and _noun(node) == "syllable" and not self.top.tier:
            unit = whole
        return self.placed(node, unit)

    def counted(self, nodes: tuple[Node, ...]) -> str:
        first, number = nodes[0], len(nodes)
        name = self.name(first, plural=True) if first.level == "Root" else plural_of(_noun(first))
        return f"{_NUMBERS[number - 1] if number <= len(_NUMBERS) else number} {name}"

    def run(self, parent: Node) -> str:
        first, *others = nodes = parent.dependents
        is_simple = not (first.dependents or all(_edges(first)) or self.clauses(first))
        is_class = first.level != "Root" or not segment_of(row_of(first, self.chart), self.chart)
        is_repeated = others and all(node == first for node in others) and not _variables(first)
        is_placed = first.level == "Root" and _places(first)
        if is_repeated and is_simple and is_class and not is_placed:
            return f"{self.counted(nodes)} in a row"
        text = self.phrase(first)
        pause = "," if any(node.dependents or node.changed for node in nodes) else ""
        for number, node in enumerate(others):
            distance = " at any distance" if node.skip else ""
            link = f", then{distance}" if number else f"{pause} followed{distance} by"
            text += f"{link} {self.phrase(node)}"
        return text

    def phrase(self, node: Node, state: str = "") -> str:
        clauses = self.clauses(node)
        if node.level == "Root":
            noun = " ".join([self.name(node, state=state), *_places(node)])
        elif node.dependents:
            noun = with_article(_noun(node))
            clauses.append(f"{_HOLDS[_edges(node)]} {self.run(node)}")
        else:
            noun = self.empty(_noun(node)) if all(_edges(node)) else with_article(_noun(node))
        return f"{noun} {' and '.join(clauses)}".rstrip()

    def is_its_input(self, root: Node) -> bool:
        """Whether a Root says nothing of its output but that there is one, or none."""
        is_bare = not (root.features or root.index or root.head or root.changed)
        return bool(root.input) and is_bare and "inserted" not in root.properties

    def name(self, root: Node, plural: bool = False, state: str = "") -> str:
        states = [name for name in root.properties if name in _STATES] or [state]
        if root.input and self.is_its_input(root):
            return class_name(root.input, self.chart, plural, states[0] or "underlying")
        if root.changed == ("Root",):
            states.append("changed")
        # Whatever is on the tier has the tier's features, which give the Root a better name.
        geometry, tier = self.chart.geometry, self.top.features
        shared = (
            geometry.is_binary(geometry.index(name)) for name in tier if name in root.features
        )
        if tier and not self.is_faithfulness and not any(shared):
            both = root._replace(features={**tier, **root.features})
            root = root._replace(features=features_of(list(row_of(both, self.chart)), self.chart))
        return class_name(root, self.chart, plural, " ".join(states).strip())

    def clauses(self, node: Node) -> list[str]:
        """The relative clauses for a node's variables, its other properties and its input."""
        clauses = self.relations(node)
        clauses += [_CLAUSES[name] for name in node.properties if name in _CLAUSES]
        if node.changed not in ((), ("Root",)):
            changed = _listed(list(map(dimension, node.changed)))
            clauses.append(f"that differs from its input in {changed}")
        if node.input and self.is_its_input(node):
            clauses += self.relations(node.input)
        elif node.input:
            source = self.phrase(node.input, "underlying")
            clauses.append(f"that comes from {source.replace('an underlying /', '/')}")
        return clauses

    def relations(self, node: Node) -> list[str]:
        """A clause for each way in which variables tie a node to an earlier one."""
        clauses, shared = [], dict[str, list[str]]()
        for name, value in _variables(node).items():
            uses = self.uses[value.lstrip("-")]
            first, first_name = uses[0]
            if len(uses) == 1 and name:
                clauses.append(f"that is specified for {dimension(name)}")
            if first is node and first_name == name:
                continue
            is_same, other = _variables(first)[first_name] == value, self.reference(first, node)
            if not name:
                clauses.append(f"that {'is identical to' if is_same else 'differs from'} {other}")
            elif name == first_name:
                verb = "agrees with" if is_same else "differs from"
                shared.setdefault(f"that {verb} {other} in", []).append(dimension(name))
            else:
                owner = "the one before" if other == "it" else other
                theirs = f"[{first_name}]"
                theirs = f"its own {theirs}" if first is node else f"the {theirs} of {owner}"
                verb = "matches" if is_same else "is opposite to"
                clauses.append(f"whose [{name}] {verb} {theirs}")
        return clauses + [f"{opening} {_listed(what)}" for opening, what in shared.items()]

    def reference(self, first: Node, node: Node) -> str:
        """How the phrase for one node refers to an earlier node of its level."""
        said = [
            each
            for each in self.nodes[: self.place[id(node)]]
            if each is first or not self.is_its_input(each)
        ]
        if said[-1] is first:
            return "it"
        earlier = (each for each in said if self.place[id(each)] < self.place[id(first)])
        number = sum(each.level == node.level for each in earlier)
        noun = f"{_NOUNS[node.level]} named"
        return (
            f"the {_ORDINALS[number]} {noun}" if number < len(_ORDINALS) else f"{noun} {number + 1}"
        )
