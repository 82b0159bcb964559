"""The MaxEnt learner's trees have the structure that its words have, and no more."""

import itertools
import json
import random

import numpy as np
import pytest
from support.random_trees import random_candidate, rich_word

import breeder
from breeder.experiment.variation import Limits
from breeder.maxent.enumeration import TreeSpace
from breeder.runs.simulation import simulate
from phonology import IPA, Hierarchy, Level, Tree, mark_table, parse, read_word
from phonology.tables import write_table


def trees_of(words, size, chart=IPA, **limits):
    space = TreeSpace(
        [read_word(word, chart) for word in words], chart, Limits(features="contrastive", **limits)
    )
    return [Tree.from_genome(genome, chart) for _, genome in space.distinct(size, False)]


def missing(texts, words, size, chart=IPA, **limits):
    """Those of the constraints whose marks no tree has."""
    trees = trees_of(words, size, chart, **limits)
    assert all(Tree.from_view(tree.view(), chart) == tree for tree in trees[::20])
    found = {marks.tobytes() for marks in mark_table(trees, words)}
    table = mark_table(texts, words, chart)
    assert np.ptp(table, axis=1).all()
    return [text for text, marks in zip(texts, table, strict=True) if marks.tobytes() not in found]


def test_prosody_tone_and_morphemes_are_there():
    rng = random.Random(0)
    words = [rich_word(rng, rng.randint(2, 9)) for _ in range(80)]
    texts = ["*σ{unfooted}", "*(σ{unstressed} …)", "*Ft#", "*σ{unstressed heavy}", "*σ́σ́"]
    texts += ["*ˈFt … Ft", "*[+contour]{light}", "*[V -Tone]", "*V]Morph", "*C{affix final}"]
    assert missing(texts, words, 4) == []
    assert missing(texts, words, 4, levels=(), properties=()) == texts[:7] + texts[8:]


def test_gradient_alignment_is_there():
    words = ["(ˈpa.ta)(ˌki.na)(ˌmu.lo)", "pa(ˈta.ki)", "(ˈpa)ta(ˌki)", "(ˈpa.ta)ki", "pa.ta(ˈki)"]
    words += ["pa(ˈta)(ˌki)(ˌna)", "pa.ta.ki(ˈna)(ˌmu)", "(ˌpa)(ˌta)(ˌki)(ˌna)(ˈmu)"]
    assert missing(["*σ … Ft per pair", "*Ft … σ per pair"], words, 4) == []


def test_faithfulness_is_there_if_words_have_inputs():
    rng = random.Random(1)
    words = [random_candidate(rng, rng.randint(2, 5)) for _ in range(80)]
    texts = ["Max", "Max-V", "Dep-C", "Ident(voice)", "Ident(Place){onset}", "Linearity", "*C→V"]
    assert missing(texts, words, 3) == []


def test_what_makes_no_difference_to_the_words_adds_nothing():
    words = ["ˈ" + "".join(each) for each in itertools.product("pbtd", "aiu", "pbtd")]
    assert trees_of(words, 4) == trees_of(words, 4, levels=(), properties=())


def test_a_further_level_is_there():
    phrase = Level("Phrase", "φ", "phi", "|", ("PrWd",))
    chart = IPA.with_hierarchy(Hierarchy((phrase, *Hierarchy().levels)))
    words = ["pat#ka", "pat.ka", "pa#kat", "pa#ta", "tap#kat#a", "tap.kat#a", "pat"]
    assert missing(["*C]ω", "*[ω σ]ω"], words, 4, chart) == []
    assert parse("*ω", chart) in trees_of(words, 1, chart)


def stress(rng, syllables):
    at = rng.randrange(len(syllables))
    return ".".join("ˈ" * (n == at) + s for n, s in enumerate(syllables)), at == len(syllables) - 2


def weight(rng, syllables):
    at, ends = rng.randrange(len(syllables)), rng.choices(["", "", "n", "ː"], k=len(syllables))
    return ".".join("ˈ" * (n == at) + s + ends[n] for n, s in enumerate(syllables)), bool(ends[at])


def tone(rng, syllables):
    tones = "".join(rng.choices("\u0301\u0300", k=len(syllables)))
    return "".join(map(str.__add__, syllables, tones)), "\u0301\u0301" not in tones


def morpheme_edge(rng, syllables):
    at = rng.randrange(1, len(syllables))
    return "".join(syllables[:at]) + "+" + "".join(syllables[at:]), syllables[at][0] in "bdm"


@pytest.mark.parametrize("pattern", [stress, weight, tone, morpheme_edge])
def test_the_learner_carries_a_pattern_to_new_words(pattern, tmp_path):
    rng, words = random.Random(0), {}
    while len(words) < 300:
        syllables = [rng.choice("ptkbdm") + rng.choice("aiu") for _ in range(rng.randint(3, 4))]
        words.update([pattern(rng, syllables)])
    rows = [
        (word, "winner" if wins else "loser", "training" if at % 3 else "test")
        for at, (word, wins) in enumerate(words.items())
    ]
    write_table(tmp_path / "words.csv", ["word", "label", "phase"], rows)
    experiment = breeder.load(tmp_path / "words.csv", {"learner": "maxent"})
    assert json.loads(simulate(experiment, 1)["result.json"])["test"] > 0.9
