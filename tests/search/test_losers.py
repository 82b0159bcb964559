"""Near misses, their layout and their weights, against plain Python."""

import itertools
from collections import Counter

import numpy as np
import pytest
from support.lexicons import harmonic_words

from breeder.evolution.rng import new_rng
from breeder.experiment.wordlists import resyllabified
from breeder.search.batches import Batch
from breeder.search.lexicon import Lexicon
from breeder.search.losers import discounted, draw_choices, proposals_for
from breeder.search.measuring import HeldOut
from breeder.search.sampling import wander
from breeder.search.terms import Terms
from breeder.search.weighing import Grammar, Weighing
from phonology import IPA, Tree, mark_table, parse, read_word
from phonology.matching.corpus import BLANK

TERMS = Terms(price=20, sigma2=100)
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
    found = Batch(lexicon, choices, TERMS).differences(genomes(CONSTRAINTS)).toarray()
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
    batch = Batch(lexicon, choices_of(lexicon, 2_000_000, closeness), TERMS)
    start = Grammar.unweighted([])
    decoys = genomes(["*[+low]", "*[+high][+low]", "*C#"])
    weighing = Weighing(batch, start, genomes(texts) + decoys, TERMS.costs(np.ones(6)))
    for _ in range(8):
        weighing.improve(most=10)
    grammar = weighing.grammar()
    assert [Tree.from_genome(genome) for genome in grammar.genomes] == list(map(parse, texts))
    assert grammar.weights == pytest.approx(truth, abs=0.03)


@pytest.mark.parametrize("size", [2500, 5000, 10_000])
def test_words_of_one_length_get_every_kind_of_loser(size):
    words = ["".join(s) for s in itertools.product("ptkmn", "aeiou", repeat=2)]
    losers = choices_of(Lexicon(words), size).losers
    assert len(set(zip(losers.slot, losers.filler, strict=True))) == 4 * 10


def test_a_segments_own_weight_keeps_its_rarity_out_of_the_constraints():
    words = ["".join(s) for s in itertools.product("ptnia", repeat=3)]
    odds = np.exp(-np.array([2.0, 1.5]) @ mark_table(["*[+nas]", "*CC"], words))
    lexicon = Lexicon(dict(zip(words, 1e6 * odds, strict=True)))
    choices, found = choices_of(lexicon, 500_000), {}
    for variance in (0, 100):
        terms = TERMS._replace(segment_variance=variance)
        candidates = genomes(["*CC", "*[+nas]V", "*[+nas]#"])
        batch, costs = Batch(lexicon, choices, terms), terms.costs(np.ones(3))
        weighing = Weighing(batch, Grammar.unweighted([]), candidates, costs)
        for _ in range(8):
            weighing.improve(most=10)
        found[variance] = weighing.grammar().weights
    assert len(found[0]) == 3
    assert found[100] == pytest.approx([1.5], abs=0.03)


def test_a_stretch_that_recurs_is_discounted_by_the_words_that_share_it():
    lexicon = Lexicon([*(stem + "tikelpin" for stem in ("pa", "so", "mu", "na")), "dorusoda"])
    choices = choices_of(lexicon, 3000)
    kept = discounted(choices, lexicon.strings, lexicon.tokens, power=0.5).counts

    def stretch(word, at):
        return ("", "", "", *lexicon.words[word].segments, "", "", "", "")[at : at + 7]

    everywhere = Counter(
        stretch(word, at) for word in range(5) for at in range(lexicon.strings.lengths[word] + 1)
    )
    shared = [everywhere[stretch(w, slot // 2)] for w, slot, _ in zip(*choices.losers, strict=True)]
    expected = choices.counts / np.sqrt(shared)
    assert {1, 4} <= set(shared)
    assert kept == pytest.approx(expected * choices.counts.sum() / expected.sum())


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
    empty = Grammar.unweighted([])
    assert (test.accuracy(empty), test.perplexity(empty)) == pytest.approx((0.5, 4))
    strict = empty._replace(genomes=genomes(["*#V", "*C#"]), weights=np.array([40.0, 40.0]))
    # Of a segment's three rivals two are banned, and one is as good.
    assert (test.accuracy(strict), test.perplexity(strict)) == pytest.approx((2.5 / 3, 2))
