"""What grammars make of forms that their lexicons lack."""

import itertools
import random
import re

import numpy as np
import pytest
from support.lexicons import QUICK, lexicon_of

import breeder
from breeder.evolution.rng import new_rng
from breeder.search.lexicons.gaps import _natural_classes, _written, bans_on_gaps
from breeder.search.lexicons.near_misses import NearMisses
from breeder.search.lexicons.presumptions import presumptions
from phonology import mark_table

PAIRS = "pl pr kl kr bl br ɡl ɡr tr dr fl fr sl tw kw sw pj kj"
CLUSTERS = dict.fromkeys("ptkbdɡfsmnlrwj", 300) | dict.fromkeys(PAIRS.split(), 60)


def zipfian_words(count, is_legal):
    """CVCV words whose consonants range from common to twelve times rarer."""
    rng, consonants, words = random.Random(0), "tknspmlŋdbfv", {}
    while len(words) < count:
        onsets = rng.choices(consonants, [1 / rank for rank in range(1, 13)], k=3)
        word = "".join(onset + rng.choice("aeiou") for onset in onsets)
        if is_legal(word):
            words[word] = None
    return list(words)


def test_a_rare_segment_is_unlikely_but_well_formed_except_where_it_is_banned():
    words = zipfian_words(3000, lambda word: word[0] != "ŋ")
    results = breeder.learn(words, settings=QUICK)
    scores = breeder.score(results, ["ŋataki", "vabafi", "taŋaki", "fataki", "tataki"])
    assert scores.harmony[0] < -2
    assert scores.harmony[1:].min() > -0.5
    banned, three_rare, *one_rare, common = scores.wordlikeness
    assert max(banned, three_rare) + 1 < min(one_rare) <= max(one_rare) < common - 1


def test_words_without_restrictions_leave_all_their_like_well_formed(tmp_path):
    words = zipfian_words(2300, lambda word: True)
    results = breeder.learn(words[:2000], tmp_path, QUICK)
    assert np.mean(results.harmony(words[2000:]) == 0) > 0.95


def test_without_strictness_a_rare_segment_lowers_harmony(tmp_path):
    words = zipfian_words(2000, lambda word: True)
    results = breeder.learn(words, tmp_path, QUICK | {"strictness": 0})
    rare, common = results.harmony(["vabafi", "tataki"])
    assert rare < common - 3


@pytest.mark.parametrize("has_counts", [True, False])
@pytest.mark.parametrize("direction", [1, -1], ids=["onsets", "codas"])
def test_absent_clusters_are_graded_by_sonority(tmp_path, direction, has_counts):
    clusters = {cluster[::direction]: count for cluster, count in CLUSTERS.items()}
    results = breeder.learn(clusters if has_counts else list(clusters), tmp_path, QUICK)
    groups = ["bl kr tw", "bn km fn", "bd kp fs", "lb rk wt"]
    harmonies = [results.harmony([c[::direction] for c in each.split()]).mean() for each in groups]
    attested, small_rise, plateau, fall = harmonies
    assert attested > max(small_rise, plateau) + 1
    assert min(small_rise, plateau) > fall + 1


@pytest.mark.parametrize("seed", range(3))
def test_equally_common_clusters_are_equally_good(tmp_path, seed):
    results = breeder.learn(dict.fromkeys(PAIRS.split(), 1000), tmp_path, QUICK | {"seed": seed})
    attested = results.harmony(PAIRS.split())
    assert np.ptp(attested) < 0.3
    assert results.harmony(["lp", "rk", "tl", "pw"]).max() < attested.min() - 1


def test_attested_clusters_are_graded_by_their_counts(tmp_path):
    counts = {c: n // 20 if c in ("fl", "fr") else n for c, n in CLUSTERS.items()}
    common, rare, absent = breeder.learn(counts, tmp_path, QUICK).harmony(["pl", "fl", "lf"])
    assert common - 1 > rare > absent + 1


def test_a_gap_among_rare_segments_is_lighter_than_a_broad_ban_with_exceptions():
    def is_legal(word):
        return not (re.search("[fv].*[fv]", word) or re.search("[iu].[eo]", word))

    words = [*zipfian_words(3000, is_legal), "tiketa", "nusoka"]
    bans = ["*[+labiodental] … [+labiodental]", "*[+high][-high -low] on tier V"]
    results = breeder.learn(words, settings=QUICK | {"constraints": bans, "generations": 9})
    gap, broad = results.harmony(["favata", "tikota"])
    assert broad < gap < 0


def test_a_broad_ban_with_a_few_exceptions_is_kept(tmp_path):
    rng = random.Random(0)
    words = zipfian_words(3000, lambda w: not re.search("[iu].[eo]", w) or rng.random() < 0.05)
    results = breeder.learn(words, tmp_path, QUICK)
    good = results.harmony(["tikuta", "tekota", "tokita"])
    assert results.harmony(["tiketa", "tikota", "tuketa", "tukota"]).max() < good.min() - 0.2


@pytest.mark.parametrize("seed", range(2))
def test_one_missing_pair_of_vowels_is_banned_across_consonants(tmp_path, seed):
    words = zipfian_words(600, lambda word: not re.search("e.o", word))
    results = breeder.learn(words, tmp_path, QUICK | {"seed": seed})
    good = results.harmony(["toketa", "teketa", "tokota", "tikota", "tekuta"])
    assert results.harmony(["tekota", "tanemo"]).max() < good.min() - 2


def test_clusters_without_counts_are_all_learned_from(tmp_path):
    results = breeder.learn(list(CLUSTERS), tmp_path, QUICK | {"held_out": 0.5})
    assert results.result()["held_out"] is None
    assert results.result()["perplexity"] < 14
    assert "restrictions alone" not in (tmp_path / "summary.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize("codas", [[""], "ptkn"], ids=["CV", "CVC"])
def test_counted_syllables_are_all_better_than_the_gaps(tmp_path, codas):
    rng = random.Random(0)
    syllables = map("".join, itertools.product("ptksmnlwj", "aeiou", codas))
    counts = {s: rng.randint(100, 500) for s in syllables if s[:2] not in ("ji", "wu", "ti")}
    results = breeder.learn(counts, tmp_path, QUICK | {"kind": "clusters"})
    attested = results.harmony(list(counts))
    assert np.ptp(attested) < np.log(5)  # harmony follows the counts, which vary fivefold
    assert results.harmony(["pt" + codas[0], "ji" + codas[0]]).max() < attested.min() - 1


@pytest.mark.parametrize("seed", range(3))
def test_words_of_one_shape_get_the_plain_bans(tmp_path, seed):
    words = [
        "".join(word)
        for vowels in ("ie", "uo")
        for word in itertools.product("ptkmnl", vowels, repeat=2)
    ]
    results = breeder.learn(words, tmp_path, QUICK | {"seed": seed})
    good, *bad = results.harmony(["pitepi", "ptipe", "piepe", "pito"])
    assert good == 0
    assert max(bad) < -2


def test_only_the_bans_that_clusters_obey_are_presumed():
    lexicon = lexicon_of(CLUSTERS)
    presumed = presumptions(lexicon, lexicon.tokens, mean=1)
    pairs = ["".join(pair) for pair in itertools.product(lexicon.inventory.symbols, repeat=2)]
    means = dict(zip(map(bytes, presumed.marks(pairs).astype(int)), presumed.weights, strict=True))
    bans = ["*[+son][-son]", "*[-son][+son]", "*[Lab][Lab]", "*[+son][Dor]"]
    assert [means.get(bytes(row)) for row in mark_table(bans, pairs)] == [4, None, 1, None]
    assert not presumptions(lexicon, lexicon.tokens, mean=0).trees


def test_the_kind_of_list_is_stated_and_hangs_on_no_one_entry(tmp_path):
    syllables = ["".join(s) for s in itertools.product("ptkmn", "aiu", "ptn")]
    for entries, kind in ((syllables, "words"), (list(CLUSTERS), "clusters")):
        assert lexicon_of(entries).kind == lexicon_of([*entries, "pata"]).kind == kind
    breeder.learn(syllables, tmp_path, QUICK | {"kind": "clusters", "generations": 3})
    for name in ("summary.txt", "settings.toml"):
        assert 'kind = "clusters"' in (tmp_path / name).read_text(encoding="utf-8")


def syllables_of(rng):
    rhymes = ["", "", "", "ː", "n", "l"]
    return [
        rng.choice("ptkmns") + rng.choice("aiu") + rng.choice(rhymes)
        for _ in range(rng.randint(2, 5))
    ]


def stressed(syllables, at):
    return ".".join("ˈ" * (place == at) + each for place, each in enumerate(syllables))


STRESS_RULES = {
    "Latin": lambda word: len(word) - (2 if len(word[-2]) > 2 or len(word) == 2 else 3),
    "second": lambda word: 1,
    "first heavy, or else first": lambda word: max(range(len(word)), key=lambda n: len(word[n])),
}


@pytest.mark.parametrize("rule", STRESS_RULES.values(), ids=STRESS_RULES)
def test_stress_is_placed_on_new_words(tmp_path, rule):
    rng = random.Random(0)
    words = [syllables_of(rng) for _ in range(700)]
    results = breeder.learn([stressed(word, rule(word)) for word in words[:600]], tmp_path, QUICK)
    grammar, right = results.history().grammar(), 0
    for word in words[600:]:
        harmony = grammar.harmony([stressed(word, at) for at in range(len(word))])
        right += (harmony > harmony[rule(word)] - 0.5).sum() == 1
    assert right >= 95


def test_tones_and_their_bearers_are_learned(tmp_path):
    """No two high tones are neighbours, and only a long vowel rises."""
    rng, words = random.Random(0), []
    while len(words) < 600:
        vowels = rng.choices(["á", "à", "í", "ì", "áː", "àː", "ǎː", "ìː", "ǐː"], k=3)
        if not any({a[0], b[0]} <= set("áí") for a, b in itertools.pairwise(vowels)):
            words.append("".join(rng.choice("ptkmnl") + vowel for vowel in vowels))
    good, *bad = breeder.learn(words, tmp_path, QUICK).harmony(["pátàkí", "pátíkà", "pǎtàkí"])
    assert good > -0.5
    assert max(bad) < -1.5


@pytest.mark.parametrize(("usual", "other"), [("pat.la", "pa.tla"), ("pa.sta", "pas.ta")])
def test_the_syllables_are_those_that_were_written(tmp_path, usual, other):
    medials = [usual[2:-1].replace("t", stop) for stop in "ptk"]
    words = [
        f"{c}{v}{middle}{w}"
        for c, v, w in itertools.product("ptkmnls", "aiu", "aiu")
        for middle in (*medials, ".p", ".t", ".k", ".l", ".s")
    ]
    good, bad = breeder.learn(words, tmp_path, QUICK).harmony([usual, other])
    assert good > -0.5
    assert bad < good - 1


def test_plain_gaps_are_covered_by_bans_that_spare_every_word():
    clusters = ["nt", "nd", "mp", "mb", "ŋk", "ŋɡ", "ɲk", "ɲp", "lk", "lp", "lt", "k", "p", "n"]
    words = ["".join(each) for each in itertools.product("ptkbdɡmnl", "aiu", clusters, "aiu")]
    lexicon = lexicon_of(words)
    gen = NearMisses(lexicon.strings, lexicon.inventory, lexicon.tokens, 0, new_rng(0))
    bans = list(bans_on_gaps(gen.bigrams(), lexicon.inventory, price=2))
    assert not mark_table(bans, words).any()
    assert mark_table(bans, ["panka", "panpa", "ŋata", "patak", "paika"]).any(axis=0).all()


def test_bans_on_gaps_name_only_classes_that_the_notation_can_write():
    """The shortest name of p, t and s would be [Place -Dor -voice]."""
    lexicon = lexicon_of(["ptsʔ", "khb", "dɡa", "iu"])
    inventory = lexicon.inventory
    spellings, members = _natural_classes(inventory)
    marks = mark_table([f"*{_written(s, inventory)}" for s in spellings[:-1]], inventory.symbols)
    assert np.array_equal(marks, members[:-1, :-1])
