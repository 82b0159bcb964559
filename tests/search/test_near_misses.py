"""Near misses, their layout and their weights, against plain Python."""

import itertools
from collections import Counter

import numpy as np
import pytest
from support.lexicons import harmonic_words, lexicon_of

from breeder.evolution.rng import new_rng
from breeder.search.lexicons.measuring import HeldOutWords, records
from breeder.search.lexicons.near_misses import NearMisses
from breeder.search.lexicons.sampling import wander
from breeder.search.lexicons.strings import PRIMARY, SECONDARY, Edits
from breeder.search.model import Constraint, Model, Objective
from breeder.search.stepwise import Stepwise
from phonology import Grammar, mark_table, parse, read_word
from phonology.matching.corpus import BLANK

OBJECTIVE = Objective(price=20, sigma2=100)
CONSTRAINTS = [
    *("*C]σ", "*[σ V", "*#σσ#", "*[σ CC", "*ˈ[σ … [+nas] … ]σ", "*σ₁ σ₁", "*[+nas][-son]", "*C#"),
    *("*[αback][-αback] on tier V", "*[+cons] … [+lat]", "*#C", "*[nucleus +high]", "*σ ˈσ"),
    *("*σ{heavy unstressed}", "*ˌσ"),
]


def grammar_of(texts, weights=None):
    return Grammar(list(map(parse, texts)), np.ones(len(texts)) if weights is None else weights)


def near_misses(lexicon, closeness=0.6):
    return NearMisses(lexicon.strings, lexicon.inventory, lexicon.tokens, closeness, new_rng(1))


def chosen_among(texts, contests):
    model = Model.of(OBJECTIVE)
    candidates = [Constraint(parse(text).genome, 1.0) for text in texts]
    for _ in range(4):
        others = [each for each in candidates if each not in model.constraints]
        model = Stepwise(contests, OBJECTIVE, model, others).improve().fit().model()
    return {
        texts[candidates.index(c)]: w for c, w in zip(model.constraints, model.weights, strict=True)
    }


def typed(lexicon, word, slot, filler):
    """The loser as a user would type it, with each stress just before its vowel."""
    own = lexicon.words[word]
    pieces, stresses = [""] * (2 * len(own.segments) + 1), [""] * (2 * len(own.segments) + 1)
    pieces[1::2] = own.segments
    for syllable, text in zip(own.syllables(), own.transcription().split("."), strict=True):
        for at in syllable:
            stresses[2 * at + 1] = text[0] * (text[0] in "ˈˌ" and own.segments[at] in "aeiou")
    if filler == PRIMARY:
        stresses[stresses.index("ˈ")], stresses[slot] = stresses[slot], "ˈ"
    elif filler == SECONDARY:
        stresses[slot] = "" if stresses[slot] else "ˌ"
    else:
        pieces[slot] = "" if filler == BLANK else lexicon.inventory.symbols[filler]
    return read_word(" ".join(f"{a} {b}" for a, b in zip(stresses, pieces, strict=True)))


def test_losers_are_marked_as_they_would_be_if_written_out():
    lexicon = lexicon_of([*harmonic_words(30), "ˈtata", "ˌesˈtrini", "o", "ptk", "ueˈi", "ˈal.pu"])
    gen = near_misses(lexicon)
    choices = gen.choices(6000)
    losers = [typed(lexicon, *edit) for edit in zip(*choices.losers, strict=True)]
    words = [lexicon.words[word] for word in choices.losers.word]
    found = grammar_of(CONSTRAINTS).marks(gen.contests(choices).words)
    assert (found[:, ::2] != found[:, 1::2]).any(axis=1).all()
    assert np.array_equal(found[:, ::2], mark_table(CONSTRAINTS, words))
    assert np.array_equal(found[:, 1::2], mark_table(CONSTRAINTS, losers))
    changes = {len(a.segments) - len(b.segments) for a, b in zip(losers, words, strict=True)}
    assert changes == {-1, 0, 1}
    assert {PRIMARY, SECONDARY} <= set(choices.losers.filler)


@pytest.mark.parametrize(
    ("word", "slot", "filler", "loser"),
    [
        ("at.la", 3, "p", "ap.la"),
        ("at.la", 0, "p", "pat.la"),
        ("at.la", 4, "a", "a.ta.la"),
        ("a.sta.pa", 7, None, "ast.pa"),
        ("a.s.ta", 1, "p", "psta"),
        ("pa.at.la", 3, None, "pat.la"),
        ("pat+la", 5, "p", "pap+la"),
    ],
)
def test_an_edit_keeps_the_boundaries_that_were_written(word, slot, filler, loser):
    lexicon = lexicon_of([word, "patlas"])
    inventory, grammar = lexicon.inventory, grammar_of(["*C]σ", "*[σ CC", "*σ", "*C + C"])
    listed = [each.text for each in lexicon.words]
    edit = Edits(*np.array([[listed.index(word)], [slot], [inventory.number.get(filler, BLANK)]]))
    for strings, texts in (
        (lexicon.strings, listed),
        (edit.applied(lexicon.strings), [loser]),
    ):
        assert np.array_equal(grammar.marks(strings.corpus(inventory)), grammar.marks(texts))


@pytest.mark.parametrize("closeness", [0, 0.6, 1])
def test_the_true_weights_are_recovered_however_losers_are_proposed(closeness):
    truth = {"*CC": 2.0, "*[+nas]#": 0.7, "*[+high] … [+low]": 1.2}
    words = ["".join(s) for n in (2, 3, 4) for s in itertools.product("ptnia", repeat=n)]
    odds = np.exp(grammar_of(truth, list(truth.values())).harmony(words))
    odds /= [3.0 ** len(word) for word in words]
    gen = near_misses(lexicon_of(dict(zip(words, 1e6 * odds, strict=True))), closeness)
    decoys = ["*[+low]", "*[+high][+low]", "*C#"]
    found = chosen_among([*truth, *decoys], gen.contests(gen.choices(2_000_000)))
    assert found == pytest.approx(truth, abs=0.03)


def test_the_true_weights_of_stress_are_recovered():
    truth = {"*ˈσ #": 1.5, "*σ{heavy unstressed}": 0.8}
    shapes = itertools.product(["ta", "tan", "ˌta", "ˌtan", "ˈta", "ˈtan"], repeat=3)
    words = [word for word in map(".".join, shapes) if word.count("ˈ") == 1]
    odds = np.exp(grammar_of(truth, list(truth.values())).harmony(words))
    gen = near_misses(lexicon_of(dict(zip(words, 1e4 * odds, strict=True))))
    choices = gen.choices(1_000_000)
    moved = choices.losers.filler < BLANK
    choices = type(choices)(
        choices.losers.take(moved), 100 * choices.counts[moved], choices.offsets[moved]
    )
    assert chosen_among([*truth, "*# ˈσ"], gen.contests(choices)) == pytest.approx(truth, abs=0.03)


@pytest.mark.parametrize("size", [2500, 5000, 10_000])
def test_words_of_one_length_get_every_kind_of_loser(size):
    words = ["".join(s) for s in itertools.product("ptkmn", "aeiou", repeat=2)]
    losers = near_misses(lexicon_of(words)).choices(size).losers
    assert len(set(zip(losers.slot, losers.filler, strict=True))) == 4 * 10


def test_a_segments_own_weight_keeps_its_rarity_out_of_the_constraints():
    words = ["".join(s) for s in itertools.product("ptnia", repeat=3)]
    odds = np.exp(grammar_of(["*[+nas]", "*CC"], [2.0, 1.5]).harmony(words))
    gen = near_misses(lexicon_of(dict(zip(words, 1e6 * odds, strict=True))))
    choices, texts = gen.choices(500_000), ["*CC", "*[+nas]V", "*[+nas]#"]
    assert len(chosen_among(texts, gen.contests(choices))) == 3
    assert chosen_among(texts, gen.contests(choices, 100)) == pytest.approx({"*CC": 1.5}, abs=0.03)


def test_a_stretch_that_recurs_is_discounted_by_the_words_that_share_it():
    lexicon = lexicon_of([*(stem + "tikelpin" for stem in ("pa", "so", "mu", "na")), "dorusoda"])
    gen = near_misses(lexicon)
    choices = gen.choices(3000)

    def stretch(word, at):
        return ("", "", "", *lexicon.words[word].segments, "", "", "", "")[at : at + 7]

    everywhere = Counter(
        stretch(word, at) for word in range(5) for at in range(lexicon.strings.lengths[word] + 1)
    )
    shared = [everywhere[stretch(w, slot // 2)] for w, slot, _ in zip(*choices.losers, strict=True)]
    expected = choices.counts / np.sqrt(shared)
    assert {1, 4} <= set(shared)
    kept = gen.discounted(choices, power=0.5).counts
    assert kept == pytest.approx(expected * choices.counts.sum() / expected.sum())


def test_wandering_words_settle_into_the_grammars_distribution():
    grammar, lexicon = grammar_of(["*CC", "*V#"], [1.5, 0.5]), lexicon_of(["pat", "tap"])
    strings = lexicon.strings.take(np.zeros(4000, np.int64))
    wander(strings, lexicon.inventory, grammar, np.random.default_rng(0))
    odds = np.exp(grammar.harmony(map("".join, itertools.product("apt", repeat=3))))
    shares = np.bincount(strings.segments.reshape(-1, 3) @ [9, 3, 1], minlength=27) / 4000
    assert shares == pytest.approx(odds / odds.sum(), abs=0.02)


def test_the_fit_of_a_known_grammar():
    lexicon = lexicon_of(["pa", "ta", "pi", "ti"])
    test, empty = HeldOutWords(lexicon, lexicon.tokens, new_rng(0)), Model.of(OBJECTIVE)
    assert (test.accuracy(empty), test.perplexity(empty)) == pytest.approx((0.5, 4))
    strict = empty.plus(Constraint(parse("*#V").genome, 1), 40)
    strict = strict.plus(Constraint(parse("*C#").genome, 1), 40)
    # Of a segment's three rivals two are banned, and one is as good.
    assert (test.accuracy(strict), test.perplexity(strict)) == pytest.approx((2.5 / 3, 2))


def test_expected_counts_lie_within_their_errors_of_the_exact_ones():
    lexicon = lexicon_of({"pat": 3, "kinas": 2, "ulo": 5})
    grammar = grammar_of(["*C]σ", "*[+nas][+lat]", "*#[+lat][+nas]#", "*# s s s s"])
    exact = sum(
        count * grammar.marks(map(" ".join, itertools.product("patkinsulo", repeat=n))).mean(axis=1)
        for n, count in ((3, 8), (5, 2))
    )
    for record, truth in zip(
        records(grammar, lexicon, np.random.default_rng(0)), exact, strict=True
    ):
        assert abs(record.expected - truth) < 3.5 * record.error < 0.12
