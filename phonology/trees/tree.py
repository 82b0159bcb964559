"""Words and constraints, as networkx graphs of one kind."""

import json
from collections.abc import Sequence
from copy import deepcopy
from functools import lru_cache
from typing import Any, Self

import networkx as nx

from phonology.errors import InputError
from phonology.features.chart import Chart
from phonology.features.ipa import IPA, chart_from_dict
from phonology.trees import genome as g
from phonology.trees.notation import write
from phonology.trees.packing import ATTRIBUTES, checked, in_order, pack, top_of, unpack
from phonology.trees.view import Node, rows_of, rows_of_word, view_of
from phonology.words import Word, read_word

# What networkx keeps on a graph: its data, the views it has cached, and what freezing sets.
_NETWORKX_STATE = frozenset(
    [*dir(nx.DiGraph), "graph", "__networkx_cache__", "frozen", "_graph", "_NODE_OK", "_EDGE_OK"]
)
_GRAPH_STATE = _NETWORKX_STATE | {"_as_unpacked"}
_TREE_STATE = _GRAPH_STATE | {"_chart", "_packed"}


class _UnpackedOnUse:
    """One of networkx's own attributes, filled from the genome when it is first touched."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name
        self.inherited = getattr(nx.DiGraph, name, None)

    def __get__(self, tree: "Tree | None", owner: type | None = None) -> Any:
        if tree is None:
            return self
        if tree._packed is not None:
            tree._unpack()
        return tree.__dict__[self.name]

    def __set__(self, tree: "Tree", value: Any) -> None:
        if tree._packed is not None:
            tree._unpack()
        if self.inherited is None:
            tree.__dict__[self.name] = value
        else:
            self.inherited.__set__(tree, value)


def _as_text(chart: Chart) -> str:
    """A chart as a graph attribute, which networkx hands on to copies and can write to files."""
    return _dumped(chart, id(chart))  # equal charts may yet read words differently


@lru_cache(maxsize=16)
def _dumped(chart: Chart, _: int) -> str:
    return json.dumps(chart.to_dict(), ensure_ascii=False)


@lru_cache(maxsize=16)
def _from_text(text: str) -> Chart:
    return chart_from_dict(json.loads(text))


class Tree(nx.DiGraph):
    """A prosodic and featural tree, whose edges lead from a node to its dependents.

    Every node has a `label`, and its `order` among its siblings. docs/notation.md lists the other
    attributes. A tree stays packed until its graph is looked at. From then on the graph is the
    truth, so edits count.

    Parameters
    ----------
    *args, backend, **kwargs
        As for `networkx.DiGraph`. `parse` and `Tree.from_word` are the usual ways to make one.

    Examples
    --------
    >>> from phonology import parse
    >>> tree = parse("*[-voice]]σ")
    >>> [label for _, label in tree.nodes(data="label")]
    ['PrWd', 'Syll', 'Root', 'Lar', 'voice']
    >>> tree.nodes[4]["value"] = "+"
    >>> print(tree)
    *[+voice]]σ
    """

    _chart: Chart = IPA
    _packed: g.Genome | None = None
    _as_unpacked: tuple[Any, Any] = None, None  # saves packing a graph that was only looked at
    _shared = frozenset({"_chart", "_packed", "_as_unpacked"})  # never changed, so never copied

    graph = _UnpackedOnUse()
    _node = _UnpackedOnUse()
    _adj = _UnpackedOnUse()
    _succ = _UnpackedOnUse()
    _pred = _UnpackedOnUse()
    __networkx_cache__ = _UnpackedOnUse()

    @classmethod
    def from_genome(cls, genome: g.Genome, chart: Chart = IPA) -> Self:
        """A tree that shares `genome`, which nobody may change afterwards."""
        tree = object.__new__(cls)
        tree._packed, tree._chart = genome, chart
        return tree

    @classmethod
    def from_word(cls, text: str | Word, chart: Chart = IPA) -> Self:
        """The representation of a word. As a constraint, it marks that word.

        >>> print(Tree.from_word("ˈpata"))
        *# ˈ[σ p [nucleus a]]σ [σ t [nucleus a]]σ #
        """
        return cls.from_genome(checked(rows_of_word(read_word(text, chart), chart), chart), chart)

    @classmethod
    def from_view(cls, top: Node, chart: Chart = IPA) -> Self:
        """The tree that `view` would show like this.

        >>> print(Tree.from_view(Node("PrWd", (Node("Ft"),), right=True)))
        *Ft #
        """
        return cls.from_genome(checked(rows_of(top, chart), chart), chart)

    def view(self) -> Node:
        """The tree as nested tuples, for code that reads it node by node."""
        return view_of(self.genome.tolist(), 0, self.chart)

    @property
    def complexity(self) -> int:
        """How many nodes, features, properties, anchors, gaps, variables and tiers are written."""
        return g.size_of(self.genome.tolist(), self.chart.geometry.below)

    def _unpack(self) -> None:
        genome, self._packed = self._packed, None
        assert genome is not None
        nx.DiGraph.__init__(self)
        self.chart = self._chart  # which records it in the new graph
        unpack(genome, self.chart, self)
        nodes = {node: dict(attributes) for node, attributes in self._node.items()}
        edges: Any = {node: {below: {} for below in own} for node, own in self._succ.items()}
        self._as_unpacked = genome, (self._chart, nodes, edges)

    @property
    def chart(self) -> Chart:
        """The feature chart that the tree's labels come from."""
        saved = vars(self).get("graph", {}).get("chart")
        if saved is None or saved == _as_text(self._chart):
            return self._chart
        return _from_text(saved) if isinstance(saved, str) else chart_from_dict(saved)

    @chart.setter
    def chart(self, chart: Chart) -> None:
        self._chart = chart
        attributes = vars(self).get("graph", {})
        attributes.pop("chart", None)
        if chart is not IPA:
            attributes["chart"] = _as_text(chart)

    @property
    def genome(self) -> g.Genome:
        """The packed form. Setting it replaces the nodes and edges."""
        if self._packed is not None:
            return self._packed
        genome, graph = self._as_unpacked
        return genome if graph == (self.chart, self._node, self._succ) else pack(self, self.chart)

    @genome.setter
    def genome(self, genome: g.Genome) -> None:
        if nx.is_frozen(self):
            raise nx.NetworkXError("Frozen graph can't be modified")
        kept = {}
        if self._packed is None:
            self._chart = self.chart
            kept = {name: value for name, value in self.graph.items() if name != "chart"}
            for name in _GRAPH_STATE.intersection(vars(self)):
                del self.__dict__[name]
        self._packed = genome
        if kept:
            self.graph.update(kept)

    @property
    def is_annotated(self) -> bool:
        """Whether the graph, a node or an edge has an attribute that the genome does not hold."""
        return self._packed is None and (
            not self.graph.keys() <= {"chart"}
            or not all(attributes.keys() <= ATTRIBUTES for attributes in self._node.values())
            or any(any(edges.values()) for edges in self._succ.values())
        )

    def own_attributes(self) -> dict[str, Any]:
        """The Python attributes that are neither networkx's nor a tree's, such as `fitness`."""
        return {name: value for name, value in vars(self).items() if name not in _TREE_STATE}

    @property
    def sign(self) -> int:
        """What a mark does to harmony: 1 for a reward, -1 for a penalty."""
        return g.sign_of(self.genome)

    @property
    def is_faithfulness(self) -> bool:
        """Whether it compares an output with its input."""
        return g.is_faithfulness(self.genome)

    @property
    def root(self) -> Any:
        """The top node."""
        return top_of(self)

    def dependents(self, node: Any) -> list[Any]:
        """The nodes directly below one, from left to right."""
        return in_order(self, node)

    def notation(self, ascii: bool = False) -> str:
        """Text that `phonology.parse` turns back into this tree."""
        return write(self.genome, self.chart, ascii)

    def to_directed_class(self) -> type[Self]:
        return type(self)

    def copy(self, as_view: bool = False) -> Self:
        """networkx's copy, with copies of the tree's `own_attributes`."""
        twin: Self = super().copy(as_view)
        twin.__dict__.update(deepcopy(self.own_attributes()))
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = memo[id(self)] = object.__new__(type(self))
        for name, value in vars(self).items():
            twin.__dict__[name] = value if name in self._shared else deepcopy(value, memo)
        return twin

    def __len__(self) -> int:
        return len(self._node) if self._packed is None else g.node_count(self._packed)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Tree):
            return NotImplemented
        return self.genome.tobytes() == other.genome.tobytes() and self.chart == other.chart

    def __hash__(self) -> int:
        return hash(self.genome.tobytes())

    def __str__(self) -> str:
        return self.notation()

    def _repr_svg_(self) -> str | None:
        # Only a notebook should wait for these.
        from phonology.drawing.diagram import Diagram
        from phonology.drawing.labels import of_constraint, own_caption
        from phonology.drawing.svg import to_svg

        try:
            top = of_constraint(self.view(), self.chart)
            return to_svg([Diagram(top, own_caption(str(self)))], str(self))
        except ValueError:
            return None  # a notebook then shows the repr, which names the fault

    def __repr__(self) -> str:
        try:
            return f"<{type(self).__name__} {self}>"
        except ValueError as fault:
            return f"<{type(self).__name__}, ill-formed: {fault}>"


def shared_chart(trees: Sequence[Tree], chart: Chart | None = None) -> Chart:
    """The chart that all the trees must be on: the given one, or else their first, or else IPA."""
    chart = chart or (trees[0].chart if trees else IPA)
    if any(own != chart for own in {id(tree.chart): tree.chart for tree in trees}.values()):
        raise InputError("The constraints and words are not all on the same feature chart.")
    return chart
