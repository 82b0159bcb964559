"""Mating and mutation against section 7."""

import random
from collections import Counter

import networkx as nx
import pytest
from scipy import stats
from support.random_trees import random_tree, rich_tree

import breeder
from breeder.evolution.mutation import KINDS
from breeder.evolution.rules import fitted
from phonology import IPA, Hierarchy, InputError, Level, Tree, parse, read_word

NOTHING = dict.fromkeys(KINDS, 0.0)
EVERYTHING = breeder.Mutation(exposure=1, exposure_below=0.8, **dict.fromkeys(KINDS, 0.3))


@pytest.fixture(autouse=True)
def _seed():
    random.seed(1)


def assert_distribution(seen, expected):
    expected = {str(parse(text)): chance for text, chance in expected.items()}
    assert set(seen) == set(expected)
    total = sum(seen.values())
    if len(expected) > 1:
        counts = [seen[text] for text in expected]
        assert stats.chisquare(counts, [p * total for p in expected.values()]).pvalue > 1e-4


def offspring(mother, father, matings=1500):
    pairs = (breeder.mate(parse(mother), parse(father)) for _ in range(matings))
    return Counter(str(child) for pair in pairs for child in pair)


def mutants(text, times=3000, limits=breeder.Limits(), **rates):  # noqa: B008
    rates = breeder.Mutation(**{"exposure": 1, "exposure_below": 1} | NOTHING | rates)
    genome = parse(text).genome
    return Counter(
        str(breeder.mutate(Tree.from_genome(genome), rates, limits)[0]) for _ in range(times)
    )


@pytest.mark.parametrize(
    ("mother", "father", "expected"),
    [
        ("*[+voice]", "*[-voice]", {"*[+voice]": 1 / 2, "*[-voice]": 1 / 2}),
        ("*#σ", "*σ#", dict.fromkeys(["*σ", "*#σ", "*σ#", "*#σ#"], 1 / 4)),
        # An unpaired node is copied with all that is below it, or not at all.
        ("*[+ant -dist]", "*[]", {"*[+ant -dist]": 1 / 2, "*[]": 1 / 2}),
        (
            "*[+ant]",
            "*[-dist]",
            dict.fromkeys(["*[Cor]", "*[+ant]", "*[-dist]", "*[+ant -dist]"], 1 / 4),
        ),
        ("*[σ[+nas][+lat]]σ", "*ω", {"*[σ[+nas][+lat]]σ": 1 / 2, "*ω": 1 / 2}),
        # Either Root of the longer parent is paired, and order is kept.
        (
            "*[+nas][-nas]",
            "*[+nas]",
            {"*[+nas]": 3 / 8, "*[-nas]": 1 / 8, "*[+nas][-nas]": 3 / 8, "*[+nas][+nas]": 1 / 8},
        ),
        ("*[+nas]", "*ˈσ", {"*[+nas]": 1 / 2, "*ˈσ": 1 / 2}),
        ("*[] on tier [+syll]", "*[]", {"*[] on tier [+syll]": 1 / 2, "*[]": 1 / 2}),
        ("*ˈσ [σ[αnas]…[αnas]]σ", "*ˈσ [σ[αnas]…[αnas]]σ", {"*ˈσ [σ[αnas]…[αnas]]σ": 1}),
    ],
)
def test_offspring_have_the_papers_distribution(mother, father, expected):
    assert_distribution(offspring(mother, father), expected)


@pytest.mark.parametrize(
    ("tree", "rates", "expected"),
    [
        ("*ω", {"gain": 0.3, "exposure_below": 0}, {"*ω": 0.7, "*σ": 0.3}),
        ("*ˈσ σ", {"lose": 0.4}, {"*ˈσ σ": 0.6, "*σ": 0.2, "*ˈσ": 0.2}),
        ("*[+nas]", {"duplicate": 0.2}, {"*[+nas]": 0.8, "*[+nas][+nas]": 0.2}),
        ("*σ σ", {"designate": 0.4}, {"*σ σ": 0.6, "*ˈσ σ": 0.2, "*σ ˈσ": 0.2}),
        ("*ˈσ σ", {"undesignate": 0.3}, {"*ˈσ σ": 0.7, "*σ σ": 0.3}),
        ("*ˈσ σ σ", {"redesignate": 0.4}, {"*ˈσ σ σ": 0.6, "*σ ˈσ σ": 0.2, "*σ σ ˈσ": 0.2}),
        ("*[]", {"set_anchor": 0.2}, {"*[]": 0.64, "*#[]": 0.16, "*[]#": 0.16, "*#[]#": 0.04}),
        ("*#[]", {"unset_anchor": 0.3}, {"*#[]": 0.7, "*[]": 0.3}),
        ("*[+voice]", {"invert": 0.3}, {"*[+voice]": 0.7, "*[-voice]": 0.3}),
        ("*σ₁ σ₁", {"unbind": 0.3}, {"*σ₁ σ₁": 0.7, "*σ σ": 0.3}),
        ("*σ σ", {"bind": 0.4}, {"*σ σ": 0.6, "*σ₁ σ₁": 0.2, "*σ₁ σ≠₁": 0.2}),
        ("*[][]", {"skip": 0.3}, {"*[][]": 0.7, "*[]…[]": 0.3}),
        ("*[] on tier [+syll]", {"tier": 0.3}, {"*[] on tier [+syll]": 0.7, "*[]": 0.3}),
        ("*[+nas]]σ", {"flatten": 0.3}, {"*[+nas]]σ": 0.7, "*[+nas]": 0.3}),
        ("*[+nas +ant]", {"relax": 0.4}, {"*[+nas +ant]": 0.6, "*[+nas]": 0.2, "*[+ant]": 0.2}),
        # The top, the syllable, the Root, Lar and the feature must all be exposed.
        (
            "*[+voice]]σ",
            {"invert": 1, "exposure": 0.9, "exposure_below": 0.7},
            {"*[+voice]]σ": 1 - 0.9 * 0.7**4, "*[-voice]]σ": 0.9 * 0.7**4},
        ),
    ],
)
def test_each_mutation_has_its_own_probability(tree, rates, expected):
    assert_distribution(mutants(tree, **rates), expected)


@pytest.mark.parametrize(
    ("tree", "projected"),
    [
        ("*[+voice +nas][][+voice]", "*[+nas][] on tier [+voice]"),
        ("*[+voice]₁ … []≠₁", "*[]₁ []≠₁ on tier [+voice]"),
        ("*[+voice][+voice][+voice]", "*[][][] on tier [+voice]"),
    ],
)
def test_a_new_tier_takes_over_its_feature_and_what_lay_between(tree, projected):
    seen = mutants(tree, 200, breeder.Limits(features=("voice",)), tier=1)
    assert {parse(text) for text in seen if "tier [+voice]" in text} == {parse(projected)}


def test_only_the_listed_features_are_gained():
    limits = breeder.Limits(features=("voice",))
    expected = {"*[]": 0.5, "*[Lar]": 0.25, "*[+voice]": 0.125, "*[-voice]": 0.125}
    assert_distribution(mutants("*[]", limits=limits, specify=0.5), expected)
    seen = mutants("*[]", limits=limits, gain=0.5, specify=0.5)
    labels = {label for text in seen for _, label in parse(text).nodes(data="label")}
    assert labels == {"PrWd", "Root", "Lar", "voice"}


def test_variation_always_gives_well_formed_trees_within_the_limit():
    rng, limits = random.Random(2), breeder.Limits(features="all", nodes=12)
    trees = [random_tree(rng) for _ in range(40)]
    for _ in range(800):
        first, second = rng.sample(trees, 2)
        allowed = max(13, len(first.genome), len(second.genome))
        breeder.mate(first, second, limits=limits)
        for tree in (first, breeder.mutate(second, EVERYTHING, limits)[0]):
            genome = tree.genome
            assert len(genome) <= allowed
            assert nx.is_arborescence(tree)
            assert (tree.genome == genome).all()  # packed again from its graph, and so checked
            assert parse(str(tree)) == tree


def test_hand_edits_are_inherited():
    tree = parse("*[+voice]")
    tree.nodes[3]["value"] = "-"
    assert {str(child) for child in breeder.mate(tree, parse("*[-voice]"))} == {"*[-voice]"}


@pytest.mark.parametrize(
    ("mother", "father", "expected"),
    [
        ("*σ{heavy}", "*σ{light}", ["*σ{heavy}", "*σ{light}"]),
        ("*σ{heavy}", "*σ́", ["*σ{heavy}", "*σ́", "*σ", "*σ́μμ"]),
        ("*(σ{light})", "*(σ)", ["*(σ{light})", "*(σ)"]),
        ("*Ft #", "*σ #", ["*Ft #", "*σ #"]),
        ("Ident(voice)", "*X{onset}", ["Ident(voice)", "Ident(voice){onset}", "*X{onset}", "*X"]),
        ("Max(V)", "Max(C)", ["Max(V)", "Max(C)"]),
        ("*/V/", "Ident(Root)", ["*/V/", "Ident(Root)", "*V→[Δ]", "*X"]),
    ],
)
def test_levels_properties_and_faithfulness_mate(mother, father, expected):
    assert_distribution(offspring(mother, father, 400), dict.fromkeys(expected, 1 / len(expected)))


@pytest.mark.parametrize(
    ("text", "rate", "expected"),
    [
        ("*σ", "annotate", ["*σ{heavy}", "*σ{light}"]),
        ("*σ{heavy stressed}", "unannotate", ["*σ{heavy}", "*σ{stressed}"]),
        ("*σ #", "wrap", ["*(… σ …) #"]),
        ("*[+ant]", "negate", ["*[-Cor]", "*[-Place]"]),
        ("*[-Cor]", "negate", ["*[Cor]"]),
        ("*σ … Ft", "pairs", ["*σ … Ft per pair"]),
    ],
)
def test_the_mutations_beyond_the_papers_trees(text, rate, expected):
    limits = breeder.Limits(features=("ant",), levels=("Ft",), properties=("heavy",))
    seen = mutants(text, 400, limits, **{rate: 1})
    assert_distribution(seen, dict.fromkeys(expected, 1 / len(expected)))


def test_markedness_mutates_into_faithfulness_and_back():
    limits = breeder.Limits(features=("nas",), properties=("deleted", "inserted", "moved"))
    expected = dict.fromkeys(["Max[+nas]", "Dep[+nas]", "*[+nas]{moved}"], 1 / 6)
    expected |= {"*[+nas Δnas]": 1 / 3, "*[+nas]→[+nas]": 1 / 12, "*[-nas]→[+nas]": 1 / 12}
    assert_distribution(mutants("*[+nas]", 600, limits, correspond=1), expected)
    assert mutants("Ident(nas)", 100, limits, correspond=1)["*[]"] > 30


@pytest.mark.parametrize("above", [(), (Level("Phrase", "φ", "phi", "|", ("PrWd",)),)])
def test_offspring_of_any_trees_are_well_formed(above):
    rng, chart = random.Random(2), IPA.with_hierarchy(Hierarchy((*above, *Hierarchy().levels)))
    trees = [rich_tree(rng, chart, faithful=0.4, width=3) for _ in range(40)]
    labels = set()
    for _ in range(1500):
        i, j = rng.sample(range(len(trees)), 2)
        first, second = breeder.mate(trees[i], trees[j])
        for child in (first, breeder.mutate(second, EVERYTHING)[0]):
            assert parse(str(child), chart) == child
            labels |= {node.level for node in child.view().walk()}
    assert labels == set(chart.hierarchy.kinds)


def test_an_ill_formed_graph_is_refused():
    tree = parse("*[+voice]")
    tree.add_edge(0, 3)
    with pytest.raises(InputError):
        breeder.mutate(tree)


def test_what_the_words_lack_costs_nothing():
    """A seeded run is the same with those mutations on as with them off."""
    settings = {"trials": 60, "population": 300}
    off = dict.fromkeys(["mutation.wrap", "mutation.correspond"], 0)
    boxes = [breeder.toolbox("voicing", settings | more, "explore") for more in ({}, off)]
    first, second = (breeder.evolve(box, seed=1)[0] for box in boxes)
    assert first == second
    assert len(set(first)) > 10


@pytest.mark.parametrize(
    ("words", "levels", "properties", "tones"),
    [
        ("pa.ta ki", "", "", ""),
        ("(ˈpan.ta) ˈki", "Ft", "stressed head footed heavy", ""),
        ("pá+tà", "Morph", "affix initial final", "Tone startH"),
        ("pad→pa", "", "onset coda deleted inserted moved", ""),
    ],
)
def test_limits_follow_the_words(words, levels, properties, tones):
    limits = fitted(breeder.Limits(features="contrastive"), [*map(read_word, words.split())], IPA)
    assert (limits.levels, limits.properties) == (tuple(levels.split()), tuple(properties.split()))
    tonal = [name for name in limits.features if IPA.geometry.tone >> IPA.geometry.index(name) & 1]
    assert tonal == tones.split()
