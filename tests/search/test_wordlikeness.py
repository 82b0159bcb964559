"""The trigram models behind `wordlikeness`."""

import itertools
import math
from pathlib import Path

import numpy as np
import pytest

import breeder
from breeder.runs.wordlikeness import EDGE, Trigrams, bare_segments, placed_segments
from phonology import read_word

WORDS = [read_word(text) for text in ["pat", "pata", "at.la", "ˈta.pa", "pla", "lap"]]


@pytest.mark.parametrize("weights", [[1] * 6, [0.2, 1, 7.5, 1, 300, 1]])
def test_what_may_follow_any_two_segments_has_a_probability_of_one(weights):
    model = Trigrams(WORDS, weights, bare_segments)
    symbols = [EDGE, *"patl", "any other"]
    for context in itertools.product(symbols, repeat=2):
        assert sum(model.probability((*context, last)) for last in symbols) == pytest.approx(1)


def test_a_probability_worked_by_hand():
    # With one word, every sequence keeps a quarter of its count. There are 3 symbols and any other.
    each = 0.25 + 0.75 * (0.25 + 0.75 * (0.25 / 3 + 0.75 / 4))
    word = read_word("pa")
    assert Trigrams([word], [1], bare_segments).log_probabilities([word]) == pytest.approx(
        [3 * math.log(each)]
    )


@pytest.mark.parametrize("dot", [".", ""])
def test_a_medial_sequence_makes_no_start_of_a_word_likelier(dot):
    words = [read_word(first + dot + second) for first in ("at", "it") for second in ("la", "li")]
    words += map(read_word, ["ta", "ti", "pa", "pi"])
    tested = [read_word("tla"), read_word("pla")]
    bare, placed = (
        Trigrams(words, [1] * len(words), spelled).log_probabilities(tested)
        for spelled in (bare_segments, placed_segments)
    )
    assert bare[0] > bare[1] + 1
    assert placed[0] == pytest.approx(placed[1])


@pytest.mark.parametrize("version", ["1", "2"])
def test_folders_of_earlier_formats_give_wordlikeness(version):
    results = breeder.Results(Path(__file__).parents[1] / "formats" / version / "lexicon")
    real = [word.segments for word in results.evidence.words[:20]]
    forward, backward = (
        breeder.score(results, [" ".join(word[::step]) for word in real]).wordlikeness
        for step in (1, -1)
    )
    assert np.mean(forward - backward) > 2
