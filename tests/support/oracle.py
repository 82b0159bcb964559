"""What a match is, said slowly with networkx's own subgraph matching. It never sees a genome."""

from functools import lru_cache

import networkx as nx
from networkx.algorithms.isomorphism import DiGraphMatcher

from phonology import Tree

PROSODIC = ("PrWd", "Syll", "Root")


def oracle_marks(tree, word):
    """How many marks a tree gives to the text of a word."""
    return len({match[-1] for match in oracle_matches(tree, word)})


def oracle_matches(tree, word):
    """Every match, as the images of the tree's PrWd, syllables and Roots from left to right.

    A Root's image is its position, a syllable's is a tuple of those, and the PrWd's is None.
    """
    graph, contents = _word_graph(word, tree.chart)
    nodes = _prosodic_nodes(tree, tree.root)
    pattern = _skeleton(tree, nodes, _contents(tree), flat=False)
    tier = [node for node in tree.succ[tree.root] if _label(tree, node) == "Tier"]
    roots = [node for node in contents if _label(graph, node) == "Root"]
    demanded = _features(tree, tier[0]) if tier else frozenset()
    hidden = {root for root in roots if not _has(contents[root], demanded)}
    flat = all(_label(tree, node) != "Syll" for node in nodes)
    target = _skeleton(graph, [node for node in contents if node not in hidden], contents, flat)

    places = {root: position for position, root in enumerate(roots)}
    for syllable in graph.dependents(next(iter(contents))):
        places[syllable] = tuple(places[root] for root in graph.dependents(syllable))
    found = []
    for mapping in _OrderedMatcher(target, pattern).subgraph_monomorphisms_iter():
        image = {ours: theirs for theirs, ours in mapping.items()}
        if _variables_hold([(pattern.nodes[n], target.nodes[image[n]]) for n in nodes]):
            found.append([places.get(image[node]) for node in nodes])
    return found


class _OrderedMatcher(DiGraphMatcher):
    """Monomorphisms that respect labels, heads, features, order and anchors."""

    def semantic_feasibility(self, word_node, node):
        theirs, ours = self.G1.nodes[word_node], self.G2.nodes[node]
        if ours["label"] != theirs["label"] or (ours.get("head") and not theirs.get("head")):
            return False
        if ours["label"] == "Root" and not _has(theirs["content"], ours["content"]):
            return False
        if ours.get("left") and ours.get("right") and not ours["size"] and theirs["size"]:
            return False
        if ours["label"] == "PrWd":
            return True
        (parent,), (word_parent,) = self.G2.pred[node], self.G1.pred[word_node]
        above, rank = self.G2.nodes[parent], theirs["rank"]
        if above.get("left") and ours["rank"] == 0 and rank != 0:
            return False
        is_last = ours["rank"] == above["size"] - 1
        if above.get("right") and is_last and rank != self.G1.nodes[word_parent]["size"] - 1:
            return False
        # The matcher takes a pattern's nodes in the order they were added, left to right.
        if ours["rank"]:
            before = list(self.G2.succ[parent])[ours["rank"] - 1]
            distance = rank - self.G1.nodes[self.core_2[before]]["rank"]
            return distance >= 1 if ours.get("skip") else distance == 1
        return True


@lru_cache(maxsize=1024)
def _word_graph(word, chart):
    graph = Tree.from_word(word, chart)
    return graph, _contents(graph)


def _contents(tree):
    """For each prosodic node, from left to right: a Root's features, or a list of its Roots'."""
    return {
        node: _features(tree, node)
        if _label(tree, node) == "Root"
        else [_features(tree, root) for root in tree.dependents(node)]
        for node in _prosodic_nodes(tree, tree.root)
    }


def _label(tree, node):
    return tree.nodes[node]["label"]


def _prosodic_nodes(tree, top):
    below = [node for node in tree.dependents(top) if _label(tree, node) in PROSODIC]
    return [top, *(node for dependent in below for node in _prosodic_nodes(tree, dependent))]


def _features(tree, top):
    """All that hangs below a node, as (path of labels, value, index)."""
    found = set()
    for node in tree.succ[top]:
        label, attributes = _label(tree, node), tree.nodes[node]
        found.add(((label,), attributes.get("value"), attributes.get("index")))
        found |= {((label, *path), *rest) for path, *rest in _features(tree, node)}
    return frozenset(found)


def _skeleton(tree, nodes, contents, flat):
    """The given prosodic nodes, each with its content. If `flat`, Roots hang from the PrWd."""
    skeleton = nx.DiGraph()
    for node in nodes:
        label = _label(tree, node)
        if flat and label == "Syll":
            continue
        skeleton.add_node(node, **tree.nodes[node], content=contents[node], size=0)
        if label != "PrWd":
            parent = nodes[0] if flat else next(iter(tree.pred[node]))
            skeleton.nodes[node]["rank"] = skeleton.nodes[parent]["size"]
            skeleton.nodes[parent]["size"] += 1
            skeleton.add_edge(parent, node)
    return skeleton


@lru_cache(maxsize=1 << 14)
def _has(segment, wanted):
    """Whether a segment's feature tree contains another."""

    def graph(features):
        result = nx.DiGraph([(path[:-1], path) for path, *_ in features])
        result.add_node((), path=(), value=None)
        result.add_nodes_from((path, {"path": path, "value": v}) for path, v, _ in features)
        return result

    def alike(theirs, ours):
        is_fixed = ours["value"] in ("+", "-")
        return theirs["path"] == ours["path"] and (not is_fixed or theirs["value"] == ours["value"])

    return DiGraphMatcher(graph(segment), graph(wanted), alike).subgraph_is_monomorphic()


def _variables_hold(pairs):
    """Each occurrence of a variable equals the first if their signs agree, and else differs."""
    first = {}
    for ours, theirs in pairs:
        occurrences = [(ours["index"], theirs["content"])] if "index" in ours else []
        for path, value, index in ours["content"] if ours["label"] == "Root" else ():
            below = {(p[len(path) :], v) for p, v, _ in theirs["content"] if p[: len(path)] == path}
            if index or value not in ("+", "-", None):
                occurrences.append((index or value, below))
        for variable, content in occurrences:
            name, negated = variable.removeprefix("-"), variable.startswith("-")
            first_negated, first_content = first.setdefault(name, (negated, content))
            if (content == first_content) != (negated == first_negated):
                return False
    return True
