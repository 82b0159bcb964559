"""Trees as graphs: packing, laziness, edits, and what networkx and Python do with them."""

import copy
import json
import pickle
import random

import networkx as nx
import numpy as np
import pytest
from support.random_trees import random_tree

from phonology import (
    IPA,
    Chart,
    Grammar,
    InputError,
    Tree,
    chart_from_dict,
    mark_table,
    marks,
    parse,
    read_word,
)
from phonology.trees import genome as g
from phonology.trees.packed_trees import is_well_formed

CHART = Chart({"p": {"syll": "-", "odd": "+"}, "a": {"syll": "+", "odd": "-"}})


def node(tree, label):
    return next(node for node, its_label in tree.nodes(data="label") if its_label == label)


def is_packed(tree):
    return tree._packed is not None


def test_unpacking_gives_back_the_graph_that_was_packed():
    def alike(built, unpacked):
        return {"order": unpacked.get("order")} | built == {"order": None} | unpacked

    rng = random.Random(0)
    for _ in range(200):
        tree = random_tree(rng)
        twin = Tree.from_genome(tree.genome)
        assert len(twin) == len(tree.nodes)
        assert nx.is_isomorphic(tree, twin, node_match=alike)
        assert twin == tree == Tree(twin)
        assert not twin.is_annotated
        assert hash(twin) == hash(tree)


def test_a_tree_stays_packed_until_its_graph_is_looked_at():
    tree = parse("*[-voice]]σ")
    twins = [copy.deepcopy(tree), pickle.loads(pickle.dumps(tree))]
    assert (str(tree), marks(tree, "pat"), {tree}) == ("*[-voice]]σ", 1, set(twins))
    assert len(tree) == 5
    assert all(map(is_packed, [tree, *twins]))
    assert len(tree.nodes) == 5
    assert not is_packed(tree)


def test_a_tree_that_is_frozen_while_packed_can_be_looked_at():
    assert list(nx.freeze(parse("*σ")).edges) == [(0, 1)]


def test_edits_count():
    tree = parse("*[-voice]]σ")
    assert marks(tree, "pad") == 0
    tree.nodes[node(tree, "voice")]["value"] = "+"
    assert marks(tree, "pad") == 1
    tree.add_node("new", label="nas", value="+")
    tree.add_edge(node(tree, "Root"), "new")
    tree.remove_nodes_from([node(tree, "voice"), node(tree, "Lar")])
    assert str(tree) == "*[+nas]]σ"


def test_setting_the_genome_replaces_the_graph_and_its_views():
    tree = parse("*σ")
    assert (len(tree.nodes), len(tree.edges), len(tree.adj), len(tree.degree)) == (2, 1, 2, 2)
    tree.genome = parse("*σσσ").genome
    assert (len(tree.nodes), len(tree.edges), len(tree.adj), len(tree.degree)) == (4, 3, 4, 4)


COPIES = {
    "copy": Tree.copy,
    "copy.copy": copy.copy,
    "deepcopy": copy.deepcopy,
    "pickle": lambda tree: pickle.loads(pickle.dumps(tree)),
    "constructor": Tree,
    "view": lambda tree: tree.copy(as_view=True),
    "subgraph": lambda tree: tree.subgraph(list(tree)),
    "subgraph copy": lambda tree: tree.subgraph(list(tree)).copy(),
    "to_directed": Tree.to_directed,
    "reversed twice": lambda tree: tree.reverse().reverse(),
    "relabel": lambda tree: nx.relabel_nodes(tree, lambda node: -node),
    "relabel in place": lambda tree: nx.relabel_nodes(tree, lambda node: f"n{node}", copy=False),
    "compose": lambda tree: nx.compose(tree, tree),
}


@pytest.mark.parametrize("how", COPIES)
@pytest.mark.parametrize("unpacked", [False, True])
@pytest.mark.parametrize("chart", [IPA, CHART], ids=["IPA", "own chart"])
def test_copies_are_the_same_constraint(how, unpacked, chart):
    tree = parse("*p a ]σ [σ a", chart)
    if unpacked:
        assert tree.nodes
    twin = COPIES[how](tree)
    assert twin == parse("*p a ]σ [σ a", chart)
    assert marks(twin, "pa.a") == 1


@pytest.mark.parametrize("how", ["copy", "deepcopy", "pickle"])
def test_copies_are_independent(how):
    tree = parse("*[-voice]")
    assert tree.nodes
    twin = COPIES[how](tree)
    twin.nodes[node(twin, "voice")]["value"] = "+"
    assert (str(tree), str(twin)) == ("*[-voice]", "*[+voice]")


def test_setting_the_genome_keeps_graph_attributes_and_respects_freezing():
    tree = parse("*p", CHART)
    tree.graph["note"] = "mine"
    assert tree.is_annotated
    tree.genome = parse("*a", CHART).genome
    assert (tree, tree.graph["note"]) == (parse("*a", CHART), "mine")
    with pytest.raises(nx.NetworkXError, match="Frozen"):
        nx.freeze(tree).genome = parse("*p", CHART).genome


@pytest.mark.parametrize("how", ["copy", "deepcopy", "pickle"])
def test_copies_carry_other_attributes(how):
    tree = parse("*σ")
    tree.fitness = [1.0]
    twin = COPIES[how](tree)
    assert twin.own_attributes() == {"fitness": [1.0]}
    assert twin.fitness is not tree.fitness


def test_networkx_functions():
    assert nx.is_arborescence(Tree.from_word("pata"))
    assert nx.dag_longest_path_length(parse("*[+high]]σ")) == 5
    assert nx.descendants(parse("*σσ"), 0) == {1, 2}
    saved = json.dumps(nx.node_link_data(parse("*[+odd]", CHART), edges="edges"))
    loaded = Tree(nx.node_link_graph(json.loads(saved), edges="edges"))
    assert str(loaded) == "*[+odd]"
    graphml = "".join(nx.generate_graphml(parse("*[σ p a", CHART)))
    assert Tree(nx.parse_graphml(graphml)) == parse("*[σ p a", CHART)


@pytest.mark.parametrize(
    ("edit", "fault"),
    [
        (lambda tree: tree.add_node("stray", label="Root"), "one top node"),
        (lambda tree: tree.add_edge(0, 2), "two parents"),
        (lambda tree: tree.add_edge(4, 0), "one top node"),
        (lambda tree: tree.add_edges_from([(8, 9), (9, 8)]), "no part of its tree"),
        (lambda tree: tree.nodes[4].update(label="high"), "high cannot hang from Lar"),
        (lambda tree: tree.nodes[4].update(value=1), "voice needs a value"),
        (lambda tree: tree.nodes[2].update(left=True), "Root cannot be marked left"),
        (lambda tree: tree.nodes[0].update(label="Syll"), "labelled PrWd"),
        (lambda tree: tree.nodes[3].update(value="-"), "If Lar is absent"),
        (lambda tree: tree.nodes[4].update(head=True), "voice cannot have the attribute 'head'"),
    ],
)
def test_ill_formed_graphs_are_explained(edit, fault):
    tree = parse("*[-voice]]σ")
    edit(tree)
    with pytest.raises(InputError, match=fault):
        marks(tree, "pat")
    assert "ill-formed" in repr(tree)


@pytest.mark.parametrize("column", range(g.COLUMNS))
def test_damaged_genomes_are_not_trusted(column):
    rows = np.concatenate([parse(text).genome for text in ("*(σ [σ C₁ V₁]σ)", "*ω", "*p→v")])
    assert is_well_formed(rows, IPA)
    assert not is_well_formed(rows[1:], IPA) and not is_well_formed(rows[:-1], IPA)
    for at in range(len(rows)):
        slips = [0, rows[at, column] + 1] if column == g.SPAN else []
        for value in [-1, 2**63 - 1, -(2**63), *slips]:
            damaged = rows.copy()
            damaged[at, column] = value
            assert not is_well_formed(damaged, IPA), (at, value)


def test_charts_survive_json_and_are_not_mixed():
    for chart in (IPA, CHART, Chart({"a": {"±": "+"}})):
        assert chart_from_dict(json.loads(json.dumps(chart.to_dict()))) == chart
    with pytest.raises(InputError, match="same feature chart"):
        mark_table([parse("*p"), parse("*p", CHART)], ["pa"])
    with pytest.raises(InputError, match="same feature chart"):
        Grammar([parse("*p", CHART), parse("*p")], [1.0, 1.0]).harmony(["pa"])
    with pytest.raises(InputError, match=r"'t' .* is not in the feature chart"):
        marks(parse("*p", CHART), read_word("ta"))


@pytest.mark.parametrize("weights", [[1.0], [1.0, 2.0, 3.0]])
def test_a_grammar_needs_a_weight_for_each_tree(weights):
    with pytest.raises(InputError, match="a weight for each tree: 2"):
        Grammar([parse("*p"), parse("*a")], weights).harmony(["pa"])
