"""What grammars make of forms that their lexicons lack."""

import random

import numpy as np
import pytest
from support.lexicons import QUICK

import breeder
from breeder.lexicon.lexicon import Lexicon
from breeder.lexicon.search import Search
from breeder.lexicon.settings import LexiconSettings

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


def test_only_repeated_fragments_have_presumptions_and_keep_their_tendencies():
    def search(entries, **changes):
        lexicon = Lexicon(entries)
        return Search(lexicon, lexicon.tokens, LexiconSettings(**changes), seed=1)

    for words in ({"patika": 50, "takipa": 70}, ["pat", "tap", "pit"]):
        assert not search(words).presumed
        assert search(words).terms.parsimony == 0
        assert search(words).strict_terms is not None
    assert search(CLUSTERS).presumed
    assert search(CLUSTERS).terms.parsimony > 1.5
    assert search(CLUSTERS).strict_terms is None
    assert not search(CLUSTERS, presumption=0).presumed
