"""What grammars make of forms that their lexicons lack."""

import itertools
import random

import numpy as np
import pytest
from support.lexicons import QUICK

import breeder
from breeder.search.lexicon import Lexicon
from breeder.search.search import Search
from breeder.search.settings import LexiconSettings
from phonology import mark_table, parse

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


def test_a_rare_segment_is_well_formed_except_where_it_is_banned(tmp_path):
    words = zipfian_words(3000, lambda word: word[0] != "ŋ")
    results = breeder.learn(words, tmp_path, QUICK | {"choices": 100_000})
    banned, *others = results.harmony(["ŋataki", "taŋaki", "fataki", "vabafi", "tataki"])
    assert banned < -2
    assert min(others) > -0.5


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


def test_no_ban_singles_out_some_of_equally_common_clusters(tmp_path):
    results = breeder.learn(dict.fromkeys(PAIRS.split(), 1000), tmp_path, QUICK)
    trees, weights = results.history().grammar()
    marked = (mark_table(trees, PAIRS.split()) > 0).mean(axis=1)
    assert weights[marked == 0].sum() > 5
    assert weights[(marked > 0) & (marked < 1)].sum() < 0.3


def test_clusters_without_counts_are_all_learned_from(tmp_path):
    results = breeder.learn(list(CLUSTERS), tmp_path, QUICK | {"held_out": 0.5})
    assert results.result()["held_out"] == 0
    assert results.result()["perplexity"] < 14
    assert "restrictions alone" not in (tmp_path / "summary.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize("codas", [[""], "ptkn"], ids=["CV", "CVC"])
def test_counted_syllables_are_well_formed(tmp_path, codas):
    rng = random.Random(0)
    syllables = map("".join, itertools.product("ptksmnlwj", "aeiou", codas))
    counts = {s: rng.randint(100, 500) for s in syllables if s[:2] not in ("ji", "wu", "ti")}
    results = breeder.learn(counts, tmp_path, QUICK)
    usual = np.median(results.harmony(list(counts)))
    assert usual > -1
    assert (results.harmony(["pt" + codas[0], "ji" + codas[0]]) < usual - 1).all()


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


def test_only_bred_bans_on_clusters_are_presumed():
    def means(entries, **changes):
        lexicon = Lexicon(entries)
        search = Search(lexicon, lexicon.tokens, LexiconSettings(**changes), seed=1)
        bans = ["*[+son][-son]", "*[-son][+son]", "*[Lab][Lab]", "*[+son][Dor]"]
        return search.costs([parse(ban).genome for ban in bans]).means.tolist()

    assert means(CLUSTERS) == [4, 0, 1, 0]
    assert means(CLUSTERS, constraints=("*[+son][-son]",)) == [0, 0, 1, 0]
    assert means(CLUSTERS, presumption=0) == [0] * 4
    assert means({cluster + "a": count for cluster, count in CLUSTERS.items()}) == [0] * 4


def test_the_prior_narrows_with_size_and_faster_for_repeated_fragments():
    def variances(entries):
        lexicon = Lexicon(entries)
        terms = Search(lexicon, lexicon.tokens, LexiconSettings(), seed=1).terms
        return terms.costs(np.array([0, 7, 14, np.inf])).variances

    assert variances({"patika": 50, "takipa": 70}).tolist() == [3, 3, 1.5, 3]
    given, small, large, ill_made = variances(CLUSTERS)
    assert given == ill_made < 3
    assert 3.5 < small / large < 4
