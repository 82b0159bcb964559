"""How bred trees are tidied, priced and written."""

import numpy as np
import pytest
from support.lexicons import harmonic_words

from breeder.evolution.genotypes import end_to_end
from breeder.evolution.operators import rules_for
from breeder.evolution.rng import new_rng
from breeder.experiment.variation import Limits
from breeder.search.immigrants import immigrants, segments_to_draw
from breeder.search.lexicon import Lexicon
from breeder.search.respelling import Respeller
from breeder.search.settings import MUTATION
from breeder.search.tidying import Tidier
from phonology import IPA, Tree, mark_table, parse

LEXICON = Lexicon(harmonic_words(50))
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
    brood = tidied([written, tidy or written])
    if tidy is None:
        assert np.isinf(brood.size).all()
        return
    tree = Tree.from_genome(brood.genome(0))
    assert len(tree) < len(parse(written))
    assert brood.meaning[0] == brood.meaning[1]
    marks = mark_table([written, tree], LEXICON.words)
    assert marks.any()
    assert np.array_equal(*marks)


@pytest.mark.parametrize(
    ("text", "size"),
    [
        ("*[+nas][-son]", 3),
        ("*[-son][-son]", 2),
        ("*[-son +voice]#", 4),
        ("*[+nas][]", 2 * 2.5),
        ("*[+nas] … [+lat]", 3 * 2.5),
        ("*[+son][+nas]", 3 * 2.5),
        ("*[+back][-back] on tier V", 3),
        ("*[αback][-αback] on tier V", 3 * 2.5**0.5),
        ("*[+voice][-voice] on tier [-son]", 3 * 2.5),
        ("*[+nas]]σ", 3 * 2.5),
        ("*[+nas Place₁ Lab][-son Place≠₁]", 5 * 2.5**0.5),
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
    respelled = Respeller(Lexicon(["pibdek", "tusmol", "rin"]).inventory)(parse(bred).genome)
    assert Tree.from_genome(respelled) == parse(plain)


def test_respelling_changes_no_mark():
    rng, no_tiers = np.random.default_rng(0), np.empty((0, 2), np.int64)
    rows, starts = immigrants(600, segments_to_draw(LEXICON), no_tiers, RULES, new_rng(0))
    brood = Tidier(LEXICON.inventory, RULES)(rows, starts)
    bred = [brood.genome(at) for at in np.flatnonzero(np.isfinite(brood.size))]
    before = list(map(Tree.from_genome, bred))
    after = list(map(Tree.from_genome, map(Respeller(LEXICON.inventory), bred)))
    words = ["".join(rng.choice(LEXICON.inventory.symbols, 5)) for _ in range(2000)]
    assert sum(old != new for old, new in zip(before, after, strict=True)) > 50
    assert np.array_equal(mark_table(before, words), mark_table(after, words))
    assert [parse(str(tree)) for tree in after] == after
