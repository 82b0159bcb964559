"""How bred trees are tidied, priced and written."""

import re

import numpy as np
import pytest
from support.lexicons import harmonic_words, lexicon_of

from breeder.evolution.genotypes import end_to_end
from breeder.evolution.operators import rules_for
from breeder.experiment.variation import Limits
from breeder.search.contests import Contests
from breeder.search.errors import Errors
from breeder.search.population import Population
from breeder.search.settings import MUTATION, SearchSettings
from breeder.search.tidying import Tidier
from phonology import IPA, Tree, mark_table, parse, read_word
from phonology.matching.corpus import Inventory
from phonology.matching.marking import count
from phonology.trees.respelling import Respeller

LEXICON = lexicon_of(harmonic_words(50))
RULES = rules_for(IPA, MUTATION, Limits(features="all"))


def tidied(texts, tiers=()):
    tidier = Tidier(LEXICON.inventory, RULES, tiers)
    return tidier(*end_to_end([parse(text).genome for text in texts]))


@pytest.mark.parametrize(
    ("written", "tidy"),
    [
        ("*[+nas +son +voice][-son]", "*[+son +nas][-son]"),
        ("*[+syll +high][+syll] on tier V", "*[+high][] on tier V"),
        ("*[+nas -son]", None),
        ("*[αback][]", None),
        ("*[+syll αcont][αcont]", None),
        ("*[Lar₁][Lar₁ -high] on tier V", None),
        ("*C … C … C", None),
        ("*[+high] … [+low] on tier V", None),
    ],
)
def test_tidying_keeps_the_marks_and_refuses_the_ill_made(written, tidy):
    trees = tidied([written, tidy or written])
    if tidy is None:
        assert np.isinf(trees.size).all()
        return
    tree = Tree.from_genome(trees.genome(0))
    assert len(tree) < len(parse(written))
    assert trees.meaning[0] == trees.meaning[1]
    marks = mark_table([written, tree], LEXICON.words)
    assert marks.any()
    assert np.array_equal(*marks)


@pytest.mark.parametrize(
    ("text", "size"),
    [
        ("*[+nas][-son]", 3),
        ("*[-son][-son]", 2),
        ("*[-son +voice]#", 4),
        ("*[+nas][]", 2 + 4),
        ("*[+nas] … [+lat]", 3 + 4),
        ("*[+son][+nas]", 3 + 4),
        ("*[+back][-back] on tier V", 3),
        ("*[αback][-αback] on tier V", 3 + 2),
        ("*[+voice][-voice] on tier [-son]", 3 + 4),
        ("*[+nas]]σ", 3 + 4),
        ("*[+nas Place₁ Lab][-son Place≠₁]", 5 + 2),
        ("*σ ˈσ{light} σ #", 4 + 2 * 4),
        ("*C{coda}", 3 + 4),
        ("Ident(voice)", 3),
        ("Max(V)", 4),
    ],
)
def test_sizes_are_as_the_manual_says(text, size):
    assert tidied([text]).size == pytest.approx([size])


def test_a_given_tier_is_no_device():
    assert tidied(["*[+voice][-voice] on tier [-son]"], [list("ptkbds")]).size == [3]


@pytest.mark.parametrize(
    ("bred", "plain"),
    [
        ("*[αfront][-αfront] on tier [Rad]", "*[αback][-αback] on tier [+syll]"),
        ("*[-cons][-cons]", "*[+syll][+syll]"),
        ("*[-delrel][+front Rad]", "*[-son -cont][-back]"),
        ("*[+nas Place₁][-voice Place≠₁]", "*[+nas Place₁][-voice Place≠₁]"),
        ("*[σ[+trill][]", "*[σ[+trill][]"),
    ],
)
def test_respelling_prefers_familiar_features(bred, plain):
    respelled = Respeller(IPA, "pibdektusmolrn")(parse(bred).genome)
    assert Tree.from_genome(respelled) == parse(plain)


KINDS = {
    "plain": (["pit.ko", "bit.ko", "pi.ko", "pit.lok"], "*[σ", "Ft|→|ˈ|\\+ "),
    "feet": (["(ˈpa.tan)ki", "pa(ˈtan.ki)", "(ˌpa)(tanˈki)"], "per pair", "→"),
    "tone": (["pá.tà", "pà.tà", "pǎ.tá"], "start", "Ft|→"),
    "inputs": ([f"pat+gi → {w}" for w in ("pat+gi", "pad+gi", "pa+gi", "pati+gi")], "→", "Ft"),
}


def random_trees(texts):
    """Well-made immigrants, with the words and the inventory that they were cut from."""
    words = list(map(read_word, texts))
    contests = Contests.of([dict.fromkeys(words, 1)], IPA)
    inventory = Inventory(sorted({s for word in words for s in word.segments}), IPA)
    population = Population(inventory, words, SearchSettings(immigrants=1200), seed=0)
    errors = Errors(contests, contests.predict(np.zeros(len(words))), 100, population.rng)
    trees = population.tidy(*population.immigrants(errors))
    return [trees.genome(at) for at in trees.novel([])], contests.words, inventory


@pytest.mark.parametrize(("texts", "used", "unused"), KINDS.values(), ids=KINDS)
def test_random_trees_are_well_formed_and_say_what_the_words_show(texts, used, unused):
    genomes, words, _ = random_trees(texts)
    trees = list(map(Tree.from_genome, genomes))
    notations = "\n".join(map(str, trees))
    assert used in notations
    assert not re.search(unused, notations)
    assert np.array_equal(
        count([parse(str(tree)).genome for tree in trees], words), count(genomes, words)
    )
    assert count(genomes, words).any(axis=1).mean() > 0.85


@pytest.mark.parametrize("kind", KINDS)
def test_respelling_changes_no_mark(kind):
    (bred, _, inventory), rng = random_trees(KINDS[kind][0]), np.random.default_rng(0)
    before = list(map(Tree.from_genome, bred))
    after = list(map(Tree.from_genome, map(Respeller(inventory.chart, inventory.symbols), bred)))
    drawn = (
        [" ".join(rng.choice(inventory.symbols, n)) for n in rng.integers(3, 6, 2)]
        for _ in range(500)
    )
    words = [*map(" → ".join, drawn), *KINDS[kind][0]]
    assert sum(old != new for old, new in zip(before, after, strict=True)) > 20
    assert np.array_equal(mark_table(before, words), mark_table(after, words))
    assert [parse(str(tree)) for tree in after] == after
