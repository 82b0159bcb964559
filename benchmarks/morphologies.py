"""Invented paradigms for `breeder solve` that are more than a prefix, a stem and a suffix."""

import re
from collections.abc import Callable, Sequence
from random import Random

from benchmarks.problems import FOLDS, Row

V, C = "[aeiou]", "[^aeiouˈ]"
_SOUNDS = {"C": "ptkbdɡsmnlr", "V": "aeiou", "T": "ptk", "L": "lr"}

Paradigm = Callable[[str, Random], Sequence[str]]  # from a stem, which may have quirks of its own


def _syllables(stem: str) -> int:
    return len(re.findall(V, stem))


def _devoiced(word: str) -> str:
    return re.sub("[bdɡ]$", lambda found: "ptk"["bdɡ".index(found[0])], word)


def _infixed(stem: str, infix: str) -> str:
    return re.sub(f"^{C}*", rf"\g<0>{infix}", stem)


def _stressed(word: str, syllable: int) -> str:
    onsets = [found.start() for found in re.finditer(f"{C}?{V}", word)]
    return f"{word[: onsets[syllable]]}ˈ{word[onsets[syllable] :]}"


def _first(pattern: str, stem: str) -> str:
    return re.findall(pattern, stem)[0]


def _lexical_stress(stem: str, rng: Random) -> list[str]:
    at = rng.randrange(_syllables(stem))
    return [_stressed(word, at) for word in (_devoiced(stem), stem + "a", stem + "omi")]


def _mobile_stress(stem: str, rng: Random) -> list[str]:
    is_accented = rng.random() < 0.6
    words = [stem + suffix for suffix in ("a", "u", "em", "ik")]
    return [_stressed(word, 0 if is_accented else -1) for word in words]


def _declensions(stem: str, rng: Random) -> list[str]:
    endings = rng.choice([("a", "am", "e", "is"), ("us", "um", "i", "os"), ("", "en", "es", "ibu")])
    return [_devoiced(stem + ending) for ending in endings]


def _noun_classes(stem: str, rng: Random) -> list[str]:
    one, many = rng.choice([("mu", "ba"), ("ki", "bi"), ("lu", "ma")])
    return [one + stem, many + stem, f"{one}{stem}ni", f"{many}{stem}ni"]


# The first half was in view while `solve` was designed. Each has the shapes of its stems.
SEEN: dict[str, tuple[str, Paradigm]] = {
    "infix after the onset": (
        "CVCV TLVCV CVCVCVC VCVC",
        lambda s, _: [s, _infixed(s, "um"), s + "an"],
    ),
    "CV copy, with an infix": (
        "CVCV CVCVC CVCVCV",
        lambda s, _: [s, s[:2] + s, _infixed(s, "in"), _infixed(s[:2] + s, "in")],
    ),
    "final foot copied": ("CVCV CVCVCV CVCVCVCV", lambda s, _: [s, s + s[-4:], "ma" + s]),
    "suffix by length": (
        "CVC CVCVC CVCVCVC",
        lambda s, _: [_devoiced(s), s + ("ek" if _syllables(s) == 1 else "ani"), s + "u"],
    ),
    "three declensions": ("CVC CVCVC", _declensions),
    "stress in the stem": ("CVCVC CVCVCVC", _lexical_stress),
}
UNSEEN: dict[str, tuple[str, Paradigm]] = {
    "infix before the last consonant": (
        "CVC CVCVC CVCVCVC",
        lambda s, _: [s, f"{s[:-1]}li{s[-1]}", "ta" + s],
    ),
    "infix after the first vowel": (
        "CVCV TLVCVC CVCVCV",
        lambda s, _: [s, re.sub(V, r"\g<0>ka", s, count=1), re.sub(V, r"\g<0>ni", s, count=1)],
    ),
    "whole copy, with devoicing": (
        "CVC CVCV CVCVC",
        lambda s, _: [_devoiced(w) for w in (s, s + s, s + "e")],
    ),
    "onset copied, with a fixed vowel": (
        "CVCV CVCVC CVC",
        lambda s, _: [s, f"{s[0]}e{s}", f"pa{s[0]}e{s}"],
    ),
    "suffix by the last sound": (
        "CVCV CVC CVCVC CV",
        lambda s, _: [s, *(s + pair[s[-1] in "aeiou"] for pair in (("i", "ɡa"), ("ul", "ne")))],
    ),
    "prefix by the first vowel": (
        "CVCV CVCVC",
        lambda s, _: [s, ("nu" if _first(V, s) in "ie" else "sak") + s, s + "to"],
    ),
    "noun classes": ("CVCV CVC", _noun_classes),
    "accented and unaccented stems": ("CVC CVCVC", _mobile_stress),
}


def morphology(name: str, stems: int = 40) -> list[Row]:
    """A language's words, each with its stem, cell and fold."""
    (shapes, paradigm), rng, rows = (SEEN | UNSEEN)[name], Random(name), []
    roots: dict[str, None] = {}
    while len(roots) < stems:
        roots["".join(rng.choice(_SOUNDS[kind]) for kind in rng.choice(shapes.split()))] = None
    for number, root in enumerate(roots):
        folds = rng.sample(range(1, FOLDS + 1), FOLDS)
        rows += [
            {"stem": f"s{number}", "cell": f"c{cell}", "word": word, "cell_fold": str(fold)}
            for cell, (word, fold) in enumerate(zip(paradigm(root, rng), folds, strict=False))
        ]
    return rows


def lexicon(stems: int, cells: int) -> list[Row]:
    """Three classes with devoicing, and a few irregular words. A stem has at most six cells."""
    rng, rows = Random(stems), []

    def sounds(shape: str) -> str:
        return "".join(rng.choice(_SOUNDS[kind]) for kind in shape)

    endings = [
        ["", *(sounds(rng.choice(["V", "VC", "VCV"])) for _ in range(cells - 1))] for _ in range(3)
    ]
    for number in range(stems):
        root = sounds(rng.choice(["CVCVC", "CVCVCVC", "TLVCVC"]))
        own = endings[0 if root[-1] in "ptkbdɡ" and rng.random() < 0.8 else rng.randrange(3)]
        for cell in rng.sample(range(cells), min(cells, 6)):
            word = sounds("CVCV") if rng.random() < 0.002 else _devoiced(root + own[cell])
            fold = str(rng.randint(1, FOLDS)) if cell else "0"
            rows.append({"stem": f"s{number}", "cell": f"c{cell}", "word": word, "cell_fold": fold})
    return rows


def long_words(syllables: int, words: int = 40) -> list[Row]:
    """Trochees from the left, in words of up to so many syllables."""
    rng, rows = Random(syllables), []
    for number in range(words):
        parts = [rng.choice("ptkmns") + rng.choice("aiu") for _ in range(syllables - number % 4)]
        marks = [
            "ˈ",
            *("" if at % 2 or at == len(parts) - 1 else "ˌ" for at in range(1, len(parts))),
        ]
        word = ".".join(map(str.__add__, marks, parts))
        rows.append({"input": ".".join(parts), "word": word, "stem_fold": str(number % FOLDS + 1)})
    return rows
