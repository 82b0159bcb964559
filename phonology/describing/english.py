"""A constraint in plain English."""

from phonology.describing.class_names import class_name, dimension, with_article
from phonology.features.geometry import bits
from phonology.trees import genome as g
from phonology.trees.symbols import segment_of
from phonology.trees.tree import Tree

_NUMBERS = ["one", "two", "three", "four", "five", "six", "seven", "eight"]
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth"]
_EDGES = g.LEFT | g.RIGHT
_WHERE = {0: "within", g.LEFT: "at the start of", g.RIGHT: "at the end of"}
_HOLDS = {
    0: "that contains",
    g.LEFT: "that begins with",
    g.RIGHT: "that ends in",
    _EDGES: "that consists of",
}
_SYLLABLE_AT = {
    0: "syllable",
    g.LEFT: "word-initial syllable",
    g.RIGHT: "word-final syllable",
    _EDGES: "monosyllable",
}


def gloss(tree: Tree) -> str:
    """What a constraint marks, as a phrase. That of a rewarding constraint says so.

    >>> from phonology import parse
    >>> gloss(parse("*[-son +voice]]σ"))
    'a voiced obstruent at the end of a syllable'
    >>> gloss(parse("*[αback][-αback] on tier V"))
    'a vowel followed by a vowel that differs from it in backness, looking only at vowels'
    """
    top = tree.genome[0].tolist()
    if not tree.is_faithfulness:
        return "a reward for " * bool(top[g.FLAGS] & g.REWARD) + _Glosser(tree).whole()
    edits = {"Max": "a deleted segment", "Dep": "an inserted segment"}
    edits["Ident(Root)"] = "a changed segment"
    if not (name := str(tree)).startswith("Ident") or name in edits:
        return edits.get(name, name)
    changed = dimension(tree.view().dependents[0].changed[0])
    return f"a segment that differs from its input in {changed}"


def _listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


class _Glosser:
    def __init__(self, tree: Tree) -> None:
        self.rows, self.chart = tree.genome.tolist(), tree.chart
        self.uses: dict[tuple[bool, int], list[tuple[int, int]]] = {}
        for at, row in enumerate(self.rows):
            for bit in bits(g.variables(row)):
                self.uses.setdefault(self.variable(at, bit), []).append((at, bit))

    def variable(self, at: int, bit: int) -> tuple[bool, int]:
        return self.chart.geometry.is_binary(bit), g.letter(self.rows[at], bit)

    def whole(self) -> str:
        top, below = self.rows[0], g.dependents(self.rows, 0)
        edges = top[g.FLAGS] & _EDGES
        if not below:
            phrase = self.empty("word") if edges == _EDGES else "any word"
        elif self.rows[1][g.KIND] == g.ROOT:
            phrase = self.placed(0, "a word") if edges else self.run(0)
        elif len(below) == 1:
            phrase = self.only_syllable(edges)
        else:
            phrase = self.syllables(below, edges)
        if top[g.PRESENT] > 1 and any(row[g.KIND] == g.ROOT for row in self.rows):
            phrase += f", looking only at {class_name(top, self.chart, plural=True)}"
        return phrase

    def empty(self, unit: str) -> str:
        return f"{with_article(unit)} with no {class_name(self.rows[0], self.chart, plural=True)}"

    def placed(self, parent: int, unit: str) -> str:
        """The Roots below a node, and where they lie in it."""
        edges = self.rows[parent][g.FLAGS] & _EDGES
        if edges == _EDGES:
            return f"{unit} {_HOLDS[edges]} just {self.run(parent)}"
        is_single = self.rows[parent][g.SPAN] == 2
        where = "in" if is_single and not edges else _WHERE[edges]
        is_short = is_single and not g.variables(self.rows[parent + 1])
        return f"{self.run(parent)}{'' if is_short else ','} {where} {unit}"

    def only_syllable(self, word_edges: int) -> str:
        row = self.rows[1]
        edges, stress = row[g.FLAGS] & _EDGES, "stressed " * bool(row[g.FLAGS] & g.HEAD)
        unit = stress + _SYLLABLE_AT[word_edges]
        if row[g.SPAN] == 1:
            return self.empty(unit) if edges == _EDGES else with_article(unit)
        is_at_word_edge = edges == word_edges and edges in (g.LEFT, g.RIGHT)
        if is_at_word_edge and row[g.SPAN] == 2 and not (stress or self.rows[0][g.PRESENT]):
            unit = "word"
        return self.placed(1, with_article(unit))

    def syllables(self, below: list[int], edges: int) -> str:
        is_plain = all(self.rows[at] == g.row(g.SYLLABLE) for at in below)
        if is_plain and len(below) <= len(_NUMBERS):
            counted = f"{_NUMBERS[len(below) - 1]} syllables"
            if edges:
                return f"a word of {'exactly' if edges == _EDGES else 'at least'} {counted}"
            return f"{counted} in a row"
        is_long = any(self.rows[at][g.SPAN] > 1 for at in below)
        phrase = self.sequence(below, list(map(self.syllable, below)), "," * is_long)
        if edges == _EDGES:
            return f"a word {_HOLDS[edges]} just {phrase}"
        return f"{phrase}, {_WHERE[edges]} a word" if edges else phrase

    def syllable(self, at: int) -> str:
        row = self.rows[at]
        edges, unit = row[g.FLAGS] & _EDGES, "stressed " * bool(row[g.FLAGS] & g.HEAD) + "syllable"
        clauses = self.relations(at)
        if row[g.SPAN] > 1:
            clauses.append(f"{_HOLDS[edges]} {self.run(at)}")
        noun = self.empty(unit) if row[g.SPAN] == 1 and edges == _EDGES else with_article(unit)
        return f"{noun} {' and '.join(clauses)}".rstrip()

    def run(self, parent: int) -> str:
        roots = g.dependents(self.rows, parent)
        first = self.rows[roots[0]]
        is_repeated = all(self.rows[at] == first for at in roots) and not g.variables(first)
        if is_repeated and 1 < len(roots) <= len(_NUMBERS) and not segment_of(first, self.chart):
            return f"{_NUMBERS[len(roots) - 1]} {self.name(roots[0], plural=True)} in a row"
        phrases = [f"{self.name(at)} {' and '.join(self.relations(at))}".rstrip() for at in roots]
        return self.sequence(roots, phrases)

    def sequence(self, places: list[int], phrases: list[str], pause: str = "") -> str:
        text = phrases[0]
        for number, (at, phrase) in enumerate(zip(places[1:], phrases[1:], strict=True)):
            distance = " at any distance" * bool(self.rows[at][g.FLAGS] & g.SKIP)
            link = f", then{distance}" if number else f"{pause} followed{distance} by"
            text += f"{link} {phrase}"
        return text

    def name(self, at: int, plural: bool = False) -> str:
        row, top = list(self.rows[at]), self.rows[0]
        # Whatever is on the tier has the tier's features, which give the Root a better name.
        if not row[g.PRESENT] & top[g.PRESENT] & self.chart.geometry.binary:
            row[g.PRESENT] |= top[g.PRESENT]
            row[g.PLUS] |= top[g.PLUS]
        return class_name(row, self.chart, plural)

    def relations(self, at: int) -> list[str]:
        """A clause for each way in which variables tie a node to an earlier one."""
        names, row = self.chart.geometry.names, self.rows[at]
        clauses, shared = [], dict[str, list[str]]()
        for bit in bits(g.variables(row)):
            uses = self.uses[self.variable(at, bit)]
            first, first_bit = uses[0]
            if len(uses) == 1 and bit:
                clauses.append(f"that is specified for {dimension(names[bit])}")
            if (first, first_bit) == (at, bit):
                continue
            is_same = self.rows[first][g.PLUS] >> first_bit & 1 == row[g.PLUS] >> bit & 1
            other = self.reference(first, at)
            if bit == 0:
                clauses.append(f"that {'is identical to' if is_same else 'differs from'} {other}")
            elif bit == first_bit:
                verb = "agrees with" if is_same else "differs from"
                shared.setdefault(f"that {verb} {other} in", []).append(dimension(names[bit]))
            else:
                owner = "the one before" if other == "it" else other
                theirs = f"[{names[first_bit]}]"
                theirs = f"its own {theirs}" if first == at else f"the {theirs} of {owner}"
                verb = "matches" if is_same else "is opposite to"
                clauses.append(f"whose [{names[bit]}] {verb} {theirs}")
        return clauses + [f"{opening} {_listed(what)}" for opening, what in shared.items()]

    def reference(self, first: int, at: int) -> str:
        """How the phrase for one node refers to an earlier node of its kind."""
        kind = self.rows[at][g.KIND]
        if first == at - 1:
            return "it"
        number = sum(row[g.KIND] == kind for row in self.rows[:first])
        noun = "segment named" if kind == g.ROOT else "syllable named"
        return (
            f"the {_ORDINALS[number]} {noun}" if number < len(_ORDINALS) else f"{noun} {number + 1}"
        )
