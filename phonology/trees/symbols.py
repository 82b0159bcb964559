"""What a Root stands for: a class of segments, or one whole segment with its symbol."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations, product

from phonology.features import tone
from phonology.features.chart import VOWEL, Chart
from phonology.features.ipa import DIACRITICS, signed
from phonology.trees import genome as g

FEW_NODES = 4  # a bundle this small reads as a class, even if some segment has no more
_NEAREST_LETTERS, _MOST_DIACRITICS = 12, 3
_USUAL_DIACRITICS = "\u0325\u0329\u032f\u0303\u032aʷʲˤˠʰʼ˞ː"  # in the order they are written
_ON_VOWELS = "\u0325\u0324\u0330\u0303\u0329\u032aʷʲˤˠ˞ː"  # breathy and creaky, for ʰ and ʼ


def members(row: Sequence[int], chart: Chart, among: Sequence[str]) -> list[str]:
    """The segments that a Root, or the top row's tier, can match. A variable takes either value."""
    variables, flags = g.variables(list(row)), row[g.FLAGS]
    unvalued = variables & chart.geometry.binary
    return [
        symbol
        for symbol in chart.natural_class(
            row[g.PRESENT] & ~unvalued, row[g.PLUS] & ~variables, among
        )
        if not unvalued & ~chart.masks(symbol)[0]
        and not flags & (g.ONSET | g.CODA if chart.sonority(symbol) == VOWEL else g.HEAD)
    ]


def tone_of(row: Sequence[int], chart: Chart) -> str | None:
    """The marks for a Root that has exactly the features of one tone."""
    tonal = chart.geometry.tone
    if not row[g.PRESENT] & tonal or g.variables(list(row)) & tonal:
        return None
    return _tones(chart).get((row[g.PRESENT] & tonal | 1, row[g.PLUS] & tonal))


def segment_of(row: Sequence[int], chart: Chart) -> str | None:
    """The symbol for a Root that has exactly the features of one segment."""
    present, plus, tonal = row[g.PRESENT], row[g.PLUS] & ~1, chart.geometry.tone
    if g.variables(list(row)) & ~1 or present & ~tonal <= 1 or plus & ~chart.geometry.binary:
        return None
    symbol = _symbol(present & ~tonal, plus & ~tonal, chart)
    if not symbol or not present & tonal:
        return symbol
    marks = tone_of(row, chart)
    return marks and tone.with_tone(symbol, marks)


@lru_cache(maxsize=8)
def _tones(chart: Chart) -> dict[tuple[int, int], str]:
    """The marks for each tone: an accent if there is one, or else the fewest tone letters."""
    letters = ["".join(each) for n in (1, 2, 3) for each in product(tone.TONE_LETTERS, repeat=n)]
    every = [*tone.USUAL_ACCENTS, *letters]
    return {chart.hang(tone.tone_values(marks)): marks for marks in reversed(every)}


@lru_cache(maxsize=8)
def _letters(chart: Chart) -> tuple[dict[tuple[int, int], str], int]:
    """The first symbol for each set of features, and the nodes that all of them have."""
    letters: dict[tuple[int, int], str] = {}
    shared = -1
    for symbol in chart.table:
        letters.setdefault(chart.masks(symbol), symbol)
        shared &= chart.masks(symbol)[0]
    return letters, shared


@lru_cache(maxsize=1 << 12)
def _symbol(present: int, plus: int, chart: Chart) -> str | None:
    letters, shared = _letters(chart)
    if symbol := letters.get((present, plus)):
        if present.bit_count() > FEW_NODES or chart.natural_class(present, plus) == [symbol]:
            return symbol
        return None
    if shared & ~present:
        return None

    marks, settled = [], -1  # `settled` are the nodes that none of the marks could change
    is_vowel = plus & chart.hang(signed("+syll"))[1]
    for mark in _ON_VOWELS if is_vowel else _USUAL_DIACRITICS:
        needed, needed_plus = chart.hang(signed(DIACRITICS[mark]))
        if not needed & (~present | (needed_plus ^ plus) & chart.geometry.binary):
            marks.append(mark)
            settled &= ~needed

    def distance(masks: tuple[int, int]) -> tuple[int, int]:
        differing = masks[0] ^ present | masks[1] ^ plus
        return (differing & settled).bit_count(), differing.bit_count()

    nearest = [letters[masks] for masks in sorted(letters, key=distance)[:_NEAREST_LETTERS]]
    nearest.sort(key=len)  # kʷ, not k͡pʷ
    for count in range(1, _MOST_DIACRITICS + 1):
        for letter in nearest:
            for chosen in combinations(marks, count):
                symbol = chart.symbol(letter + "".join(chosen))
                if symbol and chart.masks(symbol) == (present, plus):
                    return symbol
    return None
