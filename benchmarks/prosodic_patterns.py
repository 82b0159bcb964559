"""Artificial languages with patterns of stress, weight, feet, tone and morphemes."""

from collections.abc import Callable
from itertools import pairwise
from random import Random

from benchmarks.patterns import (
    CONSONANTS,
    NASALS,
    VOICED,
    VOICELESS,
    VOWELS,
    Judged,
    open_syllables,
)

HIGH, LOW, RISE, FALL = "\u0301", "\u0300", "\u030c", "\u0302"


def _weighted(rng: Random, count: int, share: float = 0.4) -> tuple[list[str], list[bool]]:
    """Syllables, some of them heavy by a long vowel or a coda."""
    heavy = [rng.random() < share for _ in range(count)]
    ends = [rng.choice(["ː", rng.choice("mnlrs")]) * is_heavy for is_heavy in heavy]
    return [s + end for s, end in zip(open_syllables(rng, count), ends, strict=True)], heavy


def _with_stress(syllables: list[str], main: int, others: list[int]) -> str:
    marks = ["ˈ" if at == main else "ˌ" * (at in others) for at in range(len(syllables))]
    return ".".join(mark + syllable for mark, syllable in zip(marks, syllables, strict=True))


def _one_stress(rng: Random, right: Callable[[list[bool]], int], fewest: int = 2) -> Judged:
    syllables, heavy = _weighted(rng, rng.randint(fewest, 5))
    at = rng.randrange(len(syllables))
    return _with_stress(syllables, at, []), at == right(heavy)


def _rhythm(rng: Random, right: Callable[[int], range]) -> Judged:
    """The first of the right stresses is the main one. A loser has one syllable altered."""
    syllables = open_syllables(rng, rng.randint(3, 7))
    main, *others = right(len(syllables))
    altered = rng.choice([main, rng.randrange(len(syllables))])
    return _with_stress(syllables, main, list({*others} ^ {altered})), altered == main


def _footed(rng: Random, shapes: list[str], count: int) -> tuple[list[str], int]:
    """Units such as "Sw" or the stray "-", with at least one foot, and which is the head."""
    while True:
        units = rng.choices(shapes, k=count)
        if feet := [at for at, unit in enumerate(units) if unit != "-"]:
            return units, rng.choice(feet)


def _with_feet(units: list[str], main: int, syllables: list[str]) -> str:
    rest, pieces = iter(syllables), []
    for at, unit in enumerate(units):
        text = ".".join(("ˈ" if at == main else "ˌ") * (part == "S") + next(rest) for part in unit)
        pieces.append(text if unit == "-" else f"({text})")
    return ".".join(pieces)


def _feet(rng: Random, shapes: list[str], is_right: Callable[[list[str], int], bool]) -> Judged:
    units, main = _footed(rng, shapes, rng.randint(2, 3))
    return _with_feet(units, main, open_syllables(rng, 6)), is_right(units, main)


def _with_tones(syllables: list[str], tones: list[str]) -> str:
    return ".".join(s[:2] + tone + s[2:] for s, tone in zip(syllables, tones, strict=True))


def _melody(rng: Random, tones: list[str], is_right: Callable[[list[str]], bool]) -> Judged:
    melody = rng.choices(tones, k=rng.randint(2, 4))
    return _with_tones(open_syllables(rng, len(melody)), melody), is_right(melody)


def latin_stress(rng: Random) -> Judged:
    return _one_stress(rng, lambda heavy: len(heavy) - (2 if heavy[-2] else 3), fewest=3)


def leftmost_heavy_else_first(rng: Random) -> Judged:
    return _one_stress(rng, lambda heavy: heavy.index(True) if any(heavy) else 0)


def rightmost_heavy_else_first(rng: Random) -> Judged:
    return _one_stress(rng, lambda heavy: max(at * is_heavy for at, is_heavy in enumerate(heavy)))


def no_low_between_highs(rng: Random) -> Judged:
    melody = rng.choices([HIGH, LOW], k=rng.randint(3, 5))
    return _with_tones(open_syllables(rng, len(melody)), melody), LOW not in "".join(melody).strip(
        LOW
    )


def no_uneven_trochee(rng: Random) -> Judged:
    units, main = _footed(rng, ["Sw", "Sw", "-"], rng.randint(1, 3))
    syllables, heavy = _weighted(rng, 6)
    parts = "".join(units)
    wins = all(heavy[at] == heavy[at + 1] for at, part in enumerate(parts) if part == "S")
    return _with_feet(units, main, syllables), wins


def affixes_agree_with_the_root(rng: Random) -> Judged:
    root, suffix = open_syllables(rng, 2, vowels="ieuo"), open_syllables(rng, 1, vowels="ieuo")
    return f"{''.join(root)}+{suffix[0]}", (root[1][1] in "ie") == (suffix[0][1] in "ie")


def alternating_from_the_left(rng: Random) -> Judged:
    return _rhythm(rng, lambda length: range(0, length, 2))


def weight_to_stress(rng: Random) -> Judged:
    syllables, heavy = _weighted(rng, rng.randint(2, 4))
    main, *others = rng.sample(range(len(heavy)), rng.randint(1, len(heavy)))
    wins = all(at in (main, *others) for at, is_heavy in enumerate(heavy) if is_heavy)
    return _with_stress(syllables, main, others), wins


def two_moras_at_least(rng: Random) -> Judged:
    onset, (syllables, heavy) = rng.choice(["", "s"]), _weighted(rng, rng.choice([1, 1, 1, 2, 3]))
    return onset + ".".join(syllables), heavy != [False]


def iambs(rng: Random) -> Judged:
    return _feet(rng, ["wS", "wS", "Sw", "S", "-"], lambda units, _: "Sw" not in units)


def feet_at_the_right(rng: Random) -> Judged:
    return _feet(rng, ["Sw", "Sw", "-"], lambda units, _: units == sorted(units))


def binary_feet(rng: Random) -> Judged:
    units, main = _footed(rng, ["Sw", "S", "S", "-"], rng.randint(1, 3))
    syllables, heavy = _weighted(rng, 6)
    parts = [unit for unit in units for _ in unit]
    wins = all(is_heavy for unit, is_heavy in zip(parts, heavy, strict=False) if unit == "S")
    return _with_feet(units, main, syllables), wins


def no_adjacent_highs(rng: Random) -> Judged:
    return _melody(rng, [HIGH, LOW], lambda melody: (HIGH, HIGH) not in pairwise(melody))


def contours_on_heavy_syllables(rng: Random) -> Judged:
    syllables, heavy = _weighted(rng, rng.randint(1, 3), 0.5)
    tones = rng.choices([HIGH, LOW, RISE, FALL], k=len(heavy))
    wins = all(h or tone in (HIGH, LOW) for h, tone in zip(heavy, tones, strict=True))
    return _with_tones(syllables, tones), wins


def one_high_at_most(rng: Random) -> Judged:
    return _melody(rng, [HIGH, "", ""], lambda melody: melody.count(HIGH) < 2)


def nasal_voiceless_across_a_boundary(rng: Random) -> Judged:
    syllables = open_syllables(rng, 3, VOICELESS + VOICED)
    codas, boundary = rng.choices(["n", "m", "n", "l", ""], k=2), rng.randrange(2)
    joints = [coda + (".+" if at == boundary else ".") for at, coda in enumerate(codas)]
    loses = codas[boundary] in list(NASALS) and syllables[boundary + 1][0] in VOICELESS
    return "".join(s + joint for s, joint in zip(syllables, [*joints, ""], strict=True)), not loses


def lymans_law(rng: Random) -> Judged:
    stems = [open_syllables(rng, rng.randint(2, 3), "bdgzbdgzptksmn") for _ in range(2)]
    wins = all(sum(syllable[0] in VOICED for syllable in stem) < 2 for stem in stems)
    return "+".join("√" + "".join(stem) for stem in stems), wins


def no_mid_vowels_in_affixes(rng: Random) -> Judged:
    root, (affix,) = "√" + "".join(open_syllables(rng, rng.randint(1, 3))), open_syllables(rng, 1)
    return "+".join(rng.sample([root, affix], 2)), affix[1] not in "eo"


def final_if_heavy_else_penult(rng: Random) -> Judged:
    return _one_stress(rng, lambda heavy: len(heavy) - (1 if heavy[-1] else 2))


def second_unless_the_first_is_heavy(rng: Random) -> Judged:
    return _one_stress(rng, lambda heavy: 0 if heavy[0] else 1)


def antepenultimate_stress(rng: Random) -> Judged:
    return _one_stress(rng, lambda heavy: max(len(heavy) - 3, 0))


def alternating_from_the_penult(rng: Random) -> Judged:
    return _rhythm(rng, lambda length: range(length - 2, -1, -2))


def no_clash(rng: Random) -> Judged:
    syllables = open_syllables(rng, rng.randint(3, 6))
    main, *others = places = rng.sample(range(len(syllables)), rng.randint(2, 3))
    return _with_stress(syllables, main, others), not any(at + 1 in places for at in places)


def stress_to_weight(rng: Random) -> Judged:
    syllables, heavy = _weighted(rng, rng.randint(2, 4), 0.6)
    main, *others = places = rng.sample(range(len(heavy)), rng.randint(1, 2))
    return _with_stress(syllables, main, others), all(heavy[at] for at in places)


def no_final_foot(rng: Random) -> Judged:
    return _feet(rng, ["Sw", "wS", "S", "-", "-"], lambda units, _: units[-1] == "-")


def head_foot_rightmost(rng: Random) -> Judged:
    return _feet(rng, ["Sw", "Sw", "wS", "-"], lambda units, main: set(units[main + 1 :]) <= {"-"})


def no_two_stray_syllables(rng: Random) -> Judged:
    units, main = _footed(rng, ["Sw", "wS", "-", "-"], rng.randint(3, 4))
    return _with_feet(units, main, open_syllables(rng, 8)), ("-", "-") not in pairwise(units)


def contours_only_finally(rng: Random) -> Judged:
    tones = [HIGH, LOW, HIGH, LOW, RISE, FALL]
    return _melody(rng, tones, lambda melody: set(melody[:-1]) <= {HIGH, LOW})


def an_obligatory_high(rng: Random) -> Judged:
    return _melody(rng, [HIGH, LOW, LOW, LOW], lambda melody: HIGH in melody)


def no_high_after_a_voiced_obstruent(rng: Random) -> Judged:
    syllables = open_syllables(rng, rng.randint(1, 3))
    tones = rng.choices(["˥", "˧", "˩"], k=len(syllables))
    pairs = list(zip(syllables, tones, strict=True))
    return "".join(map("".join, pairs)), not any(s[0] in VOICED and t == "˥" for s, t in pairs)


def hiatus_only_across_a_boundary(rng: Random) -> Judged:
    syllables = [s[rng.random() < 0.4 :] for s in open_syllables(rng, rng.randint(3, 4))]
    cut = rng.randrange(1, len(syllables))
    wins = all(s[0] not in VOWELS for at, s in enumerate(syllables) if at not in (0, cut))
    return ".".join(syllables[:cut]) + "+." + ".".join(syllables[cut:]), wins


def harmony_within_the_root(rng: Random) -> Judged:
    root, suffix = open_syllables(rng, 2, vowels="ieuo"), open_syllables(rng, 1, vowels="ieuo")
    return f"√{''.join(root)}+{suffix[0]}", (root[0][1] in "ie") == (root[1][1] in "ie")


def roots_end_in_a_consonant(rng: Random) -> Judged:
    root = "".join(open_syllables(rng, rng.randint(1, 2))) + rng.choice(
        ["", rng.choice(CONSONANTS)]
    )
    suffix = open_syllables(rng, 1)[0][rng.randrange(2) :] + rng.choice(["", "n", "s"])
    return f"√{root}+{suffix}", root[-1] not in VOWELS


def third_syllable_stress(rng: Random) -> Judged:
    return _one_stress(rng, lambda heavy: min(2, len(heavy) - 1))


def no_lapse(rng: Random) -> Judged:
    syllables = open_syllables(rng, rng.randint(3, 6))
    main, *others = places = rng.sample(range(len(syllables)), rng.randint(1, 3))
    wins = all(at in places or at + 1 in places for at in range(len(syllables) - 1))
    return _with_stress(syllables, main, others), wins


def main_stress_rightmost(rng: Random) -> Judged:
    syllables = open_syllables(rng, rng.randint(4, 6))
    main, *others = rng.sample(range(len(syllables)), rng.randint(2, 3))
    return _with_stress(syllables, main, others), main > max(others)


def rightmost_heavy_else_last(rng: Random) -> Judged:
    return _one_stress(rng, lambda heavy: max(range(len(heavy)), key=lambda at: (heavy[at], at)))


def first_unless_only_the_second_is_heavy(rng: Random) -> Judged:
    return _one_stress(rng, lambda heavy: int(heavy[1] and not heavy[0]))


def no_adjacent_heavies(rng: Random) -> Judged:
    syllables, heavy = _weighted(rng, rng.randint(2, 4), 0.5)
    return ".".join(syllables), (True, True) not in pairwise(heavy)


def a_foot_at_the_left(rng: Random) -> Judged:
    return _feet(rng, ["Sw", "wS", "S", "-", "-"], lambda units, _: units[0] != "-")


def only_the_head_foot_may_be_degenerate(rng: Random) -> Judged:
    return _feet(
        rng, ["Sw", "S", "-"], lambda units, main: "S" not in units[:main] + units[main + 1 :]
    )


def no_heavy_syllable_unfooted(rng: Random) -> Judged:
    units, main = _footed(rng, ["Sw", "wS", "-", "-"], rng.randint(2, 3))
    syllables, heavy = _weighted(rng, 6)
    wins = not any(heavy[at] for at, part in enumerate("".join(units)) if part == "-")
    return _with_feet(units, main, syllables), wins


def no_final_high(rng: Random) -> Judged:
    return _melody(rng, [HIGH, LOW, ""], lambda melody: melody[-1] != HIGH)


def no_high_after_a_low(rng: Random) -> Judged:
    return _melody(rng, [HIGH, LOW], lambda melody: (LOW, HIGH) not in pairwise(melody))


def stressed_syllables_are_high(rng: Random) -> Judged:
    syllables = open_syllables(rng, rng.randint(2, 4))
    tones, main = rng.choices([HIGH, LOW], k=len(syllables)), rng.randrange(len(syllables))
    toned = [syllable + tone for syllable, tone in zip(syllables, tones, strict=True)]
    return _with_stress(toned, main, []), tones[main] == HIGH


def no_voiced_obstruent_before_a_boundary(rng: Random) -> Judged:
    root = "".join(open_syllables(rng, rng.randint(1, 2))) + rng.choice(VOICED + CONSONANTS)
    return f"√{root}+{rng.choice(VOWELS)}{rng.choice(CONSONANTS)}", root[-1] not in VOICED


def stress_on_the_root(rng: Random) -> Judged:
    morphemes = [open_syllables(rng, rng.randint(1, 2)) for _ in range(3)]
    root, stressed = rng.randrange(3), rng.randrange(3)
    at = rng.randrange(len(morphemes[stressed]))
    morphemes[stressed][at] = "ˈ" + morphemes[stressed][at]
    texts = ("√" * (place == root) + ".".join(each) for place, each in enumerate(morphemes))
    return "+".join(texts), stressed == root


def voicing_agrees_across_a_boundary(rng: Random) -> Judged:
    syllables = open_syllables(rng, 3, VOICELESS + VOICED)
    inner, last = rng.choices(VOICELESS + VOICED, k=2)
    word = f"√{syllables[0]}{inner}.{syllables[1]}{last}.+{syllables[2]}"
    return word, (last in VOICED) == (syllables[2][0] in VOICED)


# The preset was chosen on the first list. The second was written afterwards.
CHOSEN_ON = [
    *(latin_stress, leftmost_heavy_else_first, alternating_from_the_left),
    *(weight_to_stress, two_moras_at_least, iambs, feet_at_the_right, binary_feet),
    *(no_adjacent_highs, contours_on_heavy_syllables, one_high_at_most),
    *(nasal_voiceless_across_a_boundary, lymans_law, no_mid_vowels_in_affixes),
    *(rightmost_heavy_else_first, no_low_between_highs, no_uneven_trochee),
    affixes_agree_with_the_root,
    *(final_if_heavy_else_penult, second_unless_the_first_is_heavy, antepenultimate_stress),
    *(alternating_from_the_penult, no_clash, stress_to_weight),
    *(no_final_foot, head_foot_rightmost, no_two_stray_syllables),
    *(contours_only_finally, an_obligatory_high, no_high_after_a_voiced_obstruent),
    *(hiatus_only_across_a_boundary, harmony_within_the_root, roots_end_in_a_consonant),
]
HELD_OUT = [
    *(third_syllable_stress, no_lapse, main_stress_rightmost),
    *(rightmost_heavy_else_last, first_unless_only_the_second_is_heavy, no_adjacent_heavies),
    *(a_foot_at_the_left, only_the_head_foot_may_be_degenerate, no_heavy_syllable_unfooted),
    *(no_final_high, no_high_after_a_low, stressed_syllables_are_high),
    *(no_voiced_obstruent_before_a_boundary, stress_on_the_root, voicing_agrees_across_a_boundary),
]
