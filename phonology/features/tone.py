"""Tone: its marks, and the features that they give to the segment that bears them."""

import unicodedata
from functools import lru_cache
from itertools import groupby, pairwise

# A tone starts and ends high, low or neither, and X is the top or the bottom of the range.
TONE = "Tone"
FEATURES = [
    *("startH", "startL", "endH", "endL", "contour", "rise", "fall"),
    *("startX", "endX", "convex", "upstep"),
]
COVER_SYMBOLS = {
    "T": "+Tone",
    "H": "+startH +endH",
    "M": "-startH -startL -endH -endL",
    "L": "+startL +endL",
}

# Each mark as Chao's pitch levels, from 1 (low) to 5 (high).
ACCENTS = {
    "\u030b": "5",
    "\u0301": "4",
    "\u0304": "3",
    "\u0300": "2",
    "\u030f": "1",
    "\u030c": "24",
    "\u0302": "42",
    "\u1dc4": "34",
    "\u1dc5": "23",
    "\u1dc6": "32",
    "\u1dc7": "43",
    "\u1dc8": "242",
    "\u1dc9": "424",
}
USUAL_ACCENTS = list(ACCENTS)[:7]  # the level tones, the rise and the fall
TONE_LETTERS = "˩˨˧˦˥"
STEPS = {"ꜜ": "-", "ꜛ": "+"}
# These follow a syllable, where an accent sits on its bearer.
LETTERS = {
    mark: str(pitch)
    for marks in (TONE_LETTERS, "12345", "¹²³⁴⁵")
    for pitch, mark in enumerate(marks, 1)
} | dict.fromkeys(STEPS, "")
MARKS = ACCENTS | LETTERS


@lru_cache(maxsize=1 << 12)
def split_tone(symbol: str) -> tuple[str, str]:
    """A segment's symbol without its tone, and the marks of the tone.

    >>> split_tone("aː˧˥"), split_tone("é")[0]
    (('aː', '˧˥'), 'e')
    """
    characters = unicodedata.normalize("NFD", symbol)
    base = "".join(each for each in characters if each not in MARKS)
    marks = "".join(each for each in characters if each in MARKS)
    return (unicodedata.normalize("NFC", base), marks) if base and marks else (symbol, "")


def with_tone(base: str, marks: str) -> str:
    """One symbol for a segment and its tone. Accents go on the letter, before any length mark.

    >>> with_tone("aː", "\u0301"), with_tone("a", "35")
    ('áː', 'a35')
    """
    letter = unicodedata.normalize("NFD", base).rstrip("ːˑ:˞ˤˁˀ")
    rest = unicodedata.normalize("NFD", base)[len(letter) :]
    accents = "".join(mark for mark in marks if mark in ACCENTS)
    letters = "".join(mark for mark in marks if mark not in ACCENTS)
    return unicodedata.normalize("NFC", letter + accents + rest + letters)


def tone_values(marks: str) -> dict[str, str]:
    """The features of a tone.

    >>> [name for name, value in tone_values("˧˥").items() if value == "+"]
    ['endH', 'contour', 'rise', 'endX']
    """
    steps = [STEPS[mark] for mark in marks if mark in STEPS]
    values = {"upstep": steps[-1]} if steps else {}
    pitches = [int(pitch) for pitch, _ in groupby("".join(MARKS[mark] for mark in marks))]
    if not pitches:
        return values
    rises = [after > before for before, after in pairwise(pitches)]
    start, end = pitches[0], pitches[-1]
    facts = {
        "startH": start > 3,
        "startL": start < 3,
        "endH": end > 3,
        "endL": end < 3,
        "contour": bool(rises),
        "rise": any(rises),
        "fall": not all(rises),
        "startX": start in (1, 5),
        "endX": end in (1, 5),
        "convex": rises[:1] == [True] and not rises[-1],
    }
    return {name: "+" if fact else "-" for name, fact in facts.items()} | values
