"""Near misses, their layout and their weights, against plain Python."""

import itertools

import numpy as np
import pytest
from support.lexicons import harmonic_words

from breeder.evolution.chance import new_rng
from breeder.evolution.genotypes import end_to_end
from breeder.evolution.operators import PAPER_RATES, rules_for
from breeder.experiment.settings import Limits
from breeder.experiment.wordlists import resyllabified
from breeder.lexicon.batches import Batch
from breeder.lexicon.lexicon import Lexicon
from breeder.lexicon.losers import draw_choices, proposals_for
from breeder.lexicon.measuring import HeldOut
from breeder.lexicon.sampling import wander
from breeder.lexicon.tidying import Tidier
from breeder.lexicon.weighing import Grammar, Terms, Weighing
from phonology import IPA, Tree, mark_table, parse, read_word
from phonology.corpus import BLANK

CONSTRAINTS = [
    *("*C]σ", "*[σ V", "*#σσ#", "*[σ CC", "*ˈ[σ … [+nas] … ]σ", "*σ₁ σ₁", "*[+nas][-son]", "*C#"),
    *("*[αback][-αback] on tier V", "*[+cons] … [+lat]", "*#C", "*[nucleus +high]"),
]


def genomes(texts):
    return [parse(text).genome for text in texts]


def choices_of(lexicon, size, closeness=0.6):
    strings, tokens = lexicon.strings, lexicon.tokens
    return draw_choices(
        strings, tokens, proposals_for(strings, tokens, closeness), size, new_rng(1)
    )


def edited(lexicon, word, slot, filler):
    """The loser as a user would type it."""
    pieces = [""] * (2 * len(lexicon.words[word].segments) + 1)
    pieces[1::2] = lexicon.words[word].segments
    pieces[slot] = "" if filler == BLANK else lexicon.inventory.symbols[filler]
    if (stress := lexicon.strings.stress[word]) >= 0:
        pieces[2 * stress + 1] = "ˈ " + pieces[2 * stress + 1]
    return resyllabified(read_word(" ".join(pieces)), IPA)


def test_differences_are_those_of_the_words_written_out():
    lexicon = Lexicon([*harmonic_words(30), "ˈtata", "eˈstrin", "o", "ptk", "ueˈi", "ˈal.pu"])
    choices = choices_of(lexicon, 6000)
    losers = [edited(lexicon, *edit) for edit in zip(*choices.losers, strict=True)]
    winners = [lexicon.words[word] for word in choices.losers.word]
    expected = mark_table(CONSTRAINTS, losers) - mark_table(CONSTRAINTS, winners)
    found = Batch(lexicon, choices).differences(genomes(CONSTRAINTS)).toarray()
    assert expected.any(axis=1).all()
    assert np.array_equal(found[:, -len(CONSTRAINTS) :].T, expected)
    assert {len(a.segments) - len(b.segments) for a, b in zip(losers, winners, strict=True)} == {
        -1,
        0,
        1,
    }


@pytest.mark.parametrize("closeness", [0, 0.6, 1])
def test_the_true_weights_are_recovered_however_losers_are_proposed(closeness):
    texts, truth = ["*CC", "*[+nas]#", "*[+high] … [+low]"], np.array([2.0, 0.7, 1.2])
    words = ["".join(s) for n in (2, 3, 4) for s in itertools.product("ptnia", repeat=n)]
    odds = np.exp(-truth @ mark_table(texts, words)) / [3.0 ** len(word) for word in words]
    lexicon = Lexicon(dict(zip(words, 1e6 * odds, strict=True)))
    batch = Batch(lexicon, choices_of(lexicon, 2_000_000, closeness))
    start = Grammar.unweighted([], lexicon.strings)
    decoys = genomes(["*[+low]", "*[+high][+low]", "*C#"])
    weighing = Weighing(batch, start, genomes(texts) + decoys, np.ones(6), Terms(20, 100))
    for _ in range(8):
        weighing.improve(most=10)
    grammar = weighing.grammar()
    assert [Tree.from_genome(genome) for genome in grammar.genomes] == list(map(parse, texts))
    assert grammar.weights == pytest.approx(truth, abs=0.03)


def test_wandering_words_settle_into_the_grammars_distribution():
    texts, weights = ["*CC", "*V#"], np.array([1.5, 0.5])
    lexicon = Lexicon(["pat", "tap"])
    strings = lexicon.strings.take(np.zeros(4000, np.int64))
    wander(strings, lexicon, genomes(texts), weights, np.random.default_rng(0))
    words = ["".join(s) for s in itertools.product(lexicon.inventory.symbols, repeat=3)]
    odds = np.exp(-weights @ mark_table(texts, words))
    shares = np.bincount(strings.segments[:, :3] @ [9, 3, 1], minlength=27) / 4000
    assert shares == pytest.approx(odds / odds.sum(), abs=0.02)


def test_the_fit_of_a_known_grammar():
    lexicon = Lexicon(["pa", "ta", "pi", "ti"])
    test = HeldOut(lexicon, lexicon.tokens, new_rng(0))
    empty = Grammar.unweighted([], lexicon.strings)
    assert (test.accuracy(empty), test.perplexity(empty)) == pytest.approx((0.5, 4))
    strict = empty._replace(genomes=genomes(["*#V", "*C#"]), weights=np.array([40.0, 40.0]))
    # Of a segment's three rivals two are banned, and one is as good.
    assert (test.accuracy(strict), test.perplexity(strict)) == pytest.approx((2.5 / 3, 2))


@pytest.mark.parametrize(
    ("written", "tidy"),
    [
        ("*[+nas +son +voice][-son]", "*[+son +nas][-son]"),
        ("*[+syll +high][+syll] on tier V", "*[+high][] on tier V"),
        ("*[+nas -son]", None),
        ("*[αback][]", None),
        ("*C … C … C", None),
        ("*[+high] … [+low] on tier V", None),
    ],
)
def test_tidying_keeps_the_marks_and_refuses_the_ill_made(written, tidy):
    lexicon = Lexicon(harmonic_words(50))
    tidier = Tidier(lexicon.inventory, rules_for(IPA, PAPER_RATES, Limits()))
    brood = tidier(*end_to_end(genomes([written, tidy or written])))
    if tidy is None:
        assert np.isinf(brood.size).all()
        return
    tree = Tree.from_genome(brood.genome(0))
    assert len(tree) < len(parse(written))
    assert brood.meaning[0] == brood.meaning[1]
    marks = mark_table([written, tree], lexicon.words)
    assert marks.any()
    assert np.array_equal(*marks)
