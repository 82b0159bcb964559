"""The compiled matcher against the oracle."""

import random

import numpy as np
import pytest
from support.oracle import oracle_marks, oracle_matches
from support.random_trees import random_candidate, random_tree, random_word, rich_tree, rich_word

from phonology import IPA, Chart, Hierarchy, mark_table, marks, matches, parse, read_word
from phonology.matching.corpus import BLANK, Inventory
from phonology.matching.marking import count
from phonology.roles import STARTS_SYLLABLE


def assert_agrees_with_oracle(trees, words):
    table = mark_table(trees, words)
    for tree, row in zip(trees, table.tolist(), strict=True):
        assert row == [oracle_marks(tree, word) for word in words], (tree, words)
    assert 0.1 < (table > 0).mean() < 0.9


@pytest.mark.parametrize("variables", [0, 1])
def test_short_words_that_share_blocks(variables):
    rng = random.Random(variables)
    words = [random_word(rng, rng.randint(1, 10)) for _ in range(16)]
    assert_agrees_with_oracle([random_tree(rng, variables=variables) for _ in range(120)], words)


@pytest.mark.parametrize("codas", ["all", "sonorant", "none"])
def test_feet_weight_tone_and_morphemes(codas):
    rng, chart = random.Random(codas), IPA.with_hierarchy(Hierarchy(moraic_codas=codas))
    words = [rich_word(rng, rng.randint(1, 16)) for _ in range(14)]
    assert_agrees_with_oracle([rich_tree(rng, chart) for _ in range(150)], words)


def test_candidates_aligned_with_their_inputs():
    rng = random.Random(7)
    words = [random_candidate(rng, rng.randint(2, 12)) for _ in range(24)]
    assert_agrees_with_oracle([rich_tree(rng, faithful=0.7) for _ in range(300)], words)


def test_markedness_sees_the_output_alone():
    rng = random.Random(8)
    words = [read_word(random_candidate(rng, rng.randint(1, 12))) for _ in range(200)]
    trees = [rich_tree(rng) for _ in range(600)]
    outputs = [word._replace(source=None) for word in words]
    assert (mark_table(trees, words) == mark_table(trees, outputs)).all()


def test_words_that_fill_a_block():
    rng = random.Random(2)
    words = [random_word(rng, length) for length in (64, 63, 1, 32, 32)]
    assert_agrees_with_oracle([random_tree(rng, width=2) for _ in range(30)], words)


def test_flat_chart_with_more_planes_than_one_integer_holds():
    rng = random.Random(3)
    table = {
        symbol: {f"f{n}": rng.choice("+-0") for n in range(61)} | {"syll": "+-"[symbol in "ptk"]}
        for symbol in "ptkai"
    }
    trees = [random_tree(rng, Chart(table), list(table)) for _ in range(40)]
    assert_agrees_with_oracle(trees, [random_word(rng, 7, "ptk", "ai") for _ in range(10)])


@pytest.mark.parametrize(
    "constraint",
    [
        "*X₁ … X₂ … X₁ … X₂",
        "*X₁ X≠₁ … X≠₁",
        "*X≠₁ … X₁ … X≠₁",
        "*σ₁ … σ≠₁ … σ₁",
        "*[σ X₂ … ]σ₁ … [σ X₂ … ]σ≠₁",
        "*σ₁ σ₁ on tier V",
        "*[Place₁ Lar₂] … [Place≠₁ Lar₂]",
        "*[Dor₁] [Dor≠₁] on tier V",
        "*[αvoice -αcont βnas] … [αnas βson]",
        "*[σ ∅ ]σ on tier V",
        "*σ [σ ∅ ]σ # on tier [+nas]",
        "*# ∅ # on tier [+long]",
    ],
)
def test_variables_and_empty_runs(constraint):
    rng, tree = random.Random(4), parse(constraint)
    words = [random_word(rng, rng.randint(2, 11)) for _ in range(30)]
    expected = [oracle_marks(tree, word) for word in words]
    assert mark_table([tree], words)[0].tolist() == expected
    assert len(set(expected)) > 1


def test_blanks_change_no_marks():
    rng = random.Random(5)
    words = [read_word(random_word(rng, rng.randint(1, 14))) for _ in range(60)]
    inventory = Inventory(sorted({symbol for word in words for symbol in word.segments}), IPA)
    segments, roles, lengths = [], [], []
    for word in words:
        before = len(segments)
        for syllable in word.syllables():
            slots = [(inventory.number[word.segments[at]], word.roles[at]) for at in syllable]
            for _ in range(rng.randint(0, 2)):
                slots.insert(rng.randint(0, len(slots)), (BLANK, 0))
            for at, (segment, role) in enumerate(slots):
                segments.append(segment)
                roles.append(role & ~STARTS_SYLLABLE | (at == 0) * STARTS_SYLLABLE)
        lengths.append(len(segments) - before)
    corpus = inventory.corpus(np.array(segments), np.array(roles), np.array(lengths))
    trees = [random_tree(rng) for _ in range(400)]
    assert (count([tree.genome for tree in trees], corpus) == mark_table(trees, words)).all()


def test_matches_lists_a_real_match_for_each_mark():
    rng, seen = random.Random(6), 0
    for _ in range(150):
        tree, word = random_tree(rng), random_word(rng, rng.randint(3, 9))
        possible = oracle_matches(tree, word)
        found = matches(tree, word)
        assert len(found) == len({match[-1] for match in possible})
        for positions in found:
            assert positions in [covered(match) for match in possible] or len(possible[0]) == 1
            seen += 1
    assert seen > 100


def covered(match):
    """The Roots of a match, and all of each syllable in which it has none."""
    roots = {image for image in match if isinstance(image, int)}
    syllables = [image for image in match[1:] if isinstance(image, tuple)]
    return sorted(roots.union(*(s for s in syllables if roots.isdisjoint(s))))


def test_matches_are_the_shortest():
    assert matches(parse("*s…ʃ"), "sasaʃaʃ") == [[2, 4], [2, 6]]
    assert matches(parse("*C]σ σ"), "ak.ta") == [[1, 2, 3]]
    assert matches(parse("*X₁ … X₁ … h"), "patapah") == [[3, 5, 6]]
    assert matches(parse("*X₁ … X₁ … h"), "pataph") == [[1, 3, 5]]
    assert matches(parse("*ω"), "pa") == [[0, 1]]


def test_one_word_is_not_taken_for_a_list_of_letters():
    assert mark_table("*V", "pata").tolist() == [[2]]


def test_nothing_to_mark():
    assert mark_table([], ["pa"]).shape == (0, 1)
    assert mark_table(["*V", "Max"], []).shape == (2, 0)


def test_every_position_of_the_longest_word_can_be_marked():
    assert marks("*X", "a" * 64) == marks("*σ", "a" * 64) == 64
