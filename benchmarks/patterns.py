"""Artificial languages, as stimulus tables whose test words are never trained on.

A pattern is a function that makes up a word and says whether it is a winner.
"""

from collections.abc import Callable
from pathlib import Path
from random import Random

from phonology.tables import write_table

Judged = tuple[str, bool]

VOWELS, VOICELESS, VOICED, NASALS = "aeiou", "ptkfs", "bdgvz", "mn"
CONSONANTS = VOICELESS + VOICED + NASALS + "lr"


def open_syllables(
    rng: Random, count: int, consonants: str = CONSONANTS, vowels: str = VOWELS
) -> list[str]:
    return [rng.choice(consonants) + rng.choice(vowels) for _ in range(count)]


def _some_codas(rng: Random, count: int, share: float = 0.3) -> list[str]:
    return [s + rng.choice(CONSONANTS) * (rng.random() < share) for s in open_syllables(rng, count)]


def final_devoicing(rng: Random) -> Judged:
    last = rng.choice(CONSONANTS)
    return ".".join(open_syllables(rng, rng.randint(1, 3))) + last, last not in VOICED


def no_coda(rng: Random) -> Judged:
    syllables = _some_codas(rng, rng.randint(1, 4))
    return ".".join(syllables), all(len(syllable) == 2 for syllable in syllables)


def minimal_word(rng: Random) -> Judged:
    syllables = _some_codas(rng, rng.choice([1, 1, 1, 2, 3, 4]), 0.5)
    return ".".join(syllables), len(syllables) > 1


def nasal_voiceless(rng: Random) -> Judged:
    syllables = open_syllables(rng, rng.randint(2, 3), VOICELESS + VOICED + NASALS)
    at, coda = rng.randrange(1, len(syllables)), rng.choice(NASALS * 2 + "lrs")
    syllables[at - 1] += coda
    return ".".join(syllables), not (coda in NASALS and syllables[at][0] in VOICELESS)


def _stressed(rng: Random, right: Callable[[int], int]) -> Judged:
    syllables = open_syllables(rng, rng.randint(2, 5))
    at = rng.randrange(len(syllables))
    syllables[at] = "ˈ" + syllables[at]
    return ".".join(syllables), at == right(len(syllables))


def penultimate_stress(rng: Random) -> Judged:
    return _stressed(rng, lambda length: length - 2)


def _harmony(rng: Random, vowels: str, kind: str) -> Judged:
    syllables = open_syllables(rng, rng.randint(2, 3), vowels=vowels)
    return ".".join(syllables), len({syllable[1] in kind for syllable in syllables}) == 1


def height_harmony(rng: Random) -> Judged:
    return _harmony(rng, "ieou", "iu")


def _at_a_distance(rng: Random, pair: list[str], others: str) -> str:
    syllables = open_syllables(rng, rng.randint(2, 5), others)
    for at, consonant in zip(sorted(rng.sample(range(len(syllables)), 2)), pair, strict=True):
        syllables[at] = consonant + syllables[at][1]
    return ".".join(syllables)


def sibilant_harmony(rng: Random) -> Judged:
    pair = rng.choices("szʃʒ", k=2)
    return _at_a_distance(rng, pair, "ptkbdgmnl"), (pair[0] in "sz") == (pair[1] in "sz")


def reduplication(rng: Random) -> Judged:
    first, second = open_syllables(rng, 2, CONSONANTS + "ʃxjw", VOWELS + "ɛɔy")
    second = rng.choice([first, first, first, second, first[0] + second[1], second[0] + first[1]])
    return f"{first}.{second}", first == second


def onset(rng: Random) -> Judged:
    syllables = [s[rng.random() < 0.25 :] for s in _some_codas(rng, rng.randint(2, 3), 0.15)]
    return ".".join(syllables), all(syllable[0] not in VOWELS for syllable in syllables)


def initial_stress(rng: Random) -> Judged:
    return _stressed(rng, lambda length: 0)


def backness_harmony(rng: Random) -> Judged:
    return _harmony(rng, "ieyøuoɯɑ", "uoɯɑ")


def voicing_agreement(rng: Random) -> Judged:
    first, second = open_syllables(rng, 2, VOICELESS + VOICED)
    coda = rng.choice(VOICELESS + VOICED)
    return f"{first}{coda}.{second}", (coda in VOICED) == (second[0] in VOICED)


def place_assimilation(rng: Random) -> Judged:
    (first, second), nasal, stop = open_syllables(rng, 2), rng.choice("mnŋ"), rng.choice("pbtdkg")
    return f"{first}{nasal}.{stop}{second[1]}", "mnŋ".index(nasal) == "pbtdkg".index(stop) // 2


def palatalisation(rng: Random) -> Judged:
    syllables = open_syllables(rng, rng.randint(2, 3), "kgkgptbdmn")
    return ".".join(syllables), not {"ki", "ke", "gi", "ge"} & set(syllables)


def liquid_dissimilation(rng: Random) -> Judged:
    pair = rng.choices("lr", k=2)
    return _at_a_distance(rng, pair, "ptkbdgmns"), pair[0] != pair[1]


def intervocalic_voicing(rng: Random) -> Judged:
    syllables = open_syllables(rng, rng.randint(2, 3), VOICELESS + VOICED + NASALS)
    return ".".join(syllables), all(syllable[0] not in VOICELESS for syllable in syllables[1:])


# The MaxEnt learner's defaults were chosen on the first list, and the preset on both.
CHOSEN_ON = [
    *(final_devoicing, no_coda, minimal_word, nasal_voiceless),
    *(penultimate_stress, height_harmony, sibilant_harmony, reduplication),
]
HELD_OUT = [
    *(onset, initial_stress, backness_harmony, voicing_agreement),
    *(place_assimilation, palatalisation, liquid_dissimilation, intervocalic_voicing),
]


def write_language(pattern: Callable[[Random], Judged], path: Path, size: int, seed: int) -> Path:
    """`size` winners and as many losers to train on, and half as many of each to test on."""
    rng = Random(seed)
    words: dict[bool, dict[str, None]] = {True: {}, False: {}}
    while min(len(words[True]), len(words[False])) < size * 3 // 2:
        word, wins = pattern(rng)
        words[wins][word] = None
    rows = [
        (word, label, "training" if at % 3 else "test")
        for wins, label in ((True, "winner"), (False, "loser"))
        for at, word in enumerate(list(words[wins])[: size * 3 // 2])
    ]
    write_table(path, ["word", "label", "phase"], rows)
    return path
