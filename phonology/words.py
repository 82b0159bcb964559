"""From typed text to a word: its segments, and their places in syllables, feet and morphemes."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from phonology import roles as r
from phonology.errors import InputError
from phonology.features import tone
from phonology.features.chart import NOT_A_SEGMENT, VOWEL, Chart
from phonology.features.ipa import IPA
from phonology.features.unknown import UnknownSymbol
from phonology.hierarchy import FOOT, HIERARCHY, MORPHEME, SYLLABLE, WORD, Hierarchy
from phonology.matching.faithfulness import NONE, origins_of, positions_of

Roles = tuple[int, ...]

# A skeleton has the sonority of each segment, with these marks among them. BREAK is a syllable
# boundary that, unlike a dot, says nothing of the rest of the word, and JOIN is the lack of one.
DOT, PRIMARY, SECONDARY, BREAK, JOIN, PLUS, RADICAL = range(-1, -8, -1)
# For a level above the syllable: this less 3 times its kind.
_OPENS, _CLOSES, _SEPARATES = -8, -9, -10

_APOSTROPHES = ("'", "’", "‘")
_STRESSES = {"ˈ": PRIMARY, "ˌ": SECONDARY} | dict.fromkeys(_APOSTROPHES, PRIMARY)
_MAX_TEXT = 100 * r.MAX_WORD  # characters


class Word(NamedTuple):
    """A surface form, and the input that it came from if it is a candidate in an alternation.

    Parameters
    ----------
    text : str
        The word as it was typed.
    segments : tuple of str
        Symbols of a chart, each with any tone that it bears.
    roles : tuple of int
        For each segment, the bits of `phonology.roles`.
    source, source_roles : tuple, optional
        The same for the input, of whose roles only the morphemes matter.
    origins : tuple of int, optional
        For each segment its place in the input, or -1. By default the fewest edits decide.

    >>> word = read_word("(ˈpa.t+a)ki")
    >>> word.feet(), word.morphemes()
    ([range(0, 4)], [range(0, 3), range(3, 6)])
    """

    text: str
    segments: tuple[str, ...]
    roles: Roles
    source: tuple[str, ...] | None = None
    source_roles: Roles = ()
    origins: tuple[int, ...] | None = None

    def syllables(self) -> list[range]:
        """The positions that each syllable covers."""
        return _stretches(self.roles, r.STARTS_SYLLABLE)

    def morphemes(self) -> list[range]:
        """The positions that each morpheme covers."""
        return _stretches(self.roles, r.STARTS_MORPHEME)

    def feet(self) -> list[range]:
        """The positions that each foot covers."""
        return _stretches(self.roles, r.STARTS_FOOT, r.IN_FOOT)

    def constituents(self, kind: int, hierarchy: Hierarchy = HIERARCHY) -> list[range]:
        """The positions that each constituent of a level covers."""
        inside = 0 if hierarchy.by_kind[kind].is_separated else r.inside(kind)
        return _stretches(self.roles, r.starts(kind) if kind != WORD else 0, inside)

    def aligned(self, chart: Chart) -> tuple[Sequence[str], Sequence[str], Sequence[int]]:
        """The input and the output in step, with "" for a missing segment, and the roles there."""
        if not self.source or (self.origins is None and self.source == self.segments):
            return self.segments, self.segments, self.roles
        origins = self.origins or origins_of(self.source, self.segments, chart)
        positions = positions_of(origins, len(self.source))
        if len(positions) > r.MAX_WORD:
            raise InputError(
                f"{self.text or self.transcription()!r} has more than {r.MAX_WORD} segments, "
                "counting those that it deletes, which is the limit."
            )
        given = self.source_roles or [0] * len(self.source)
        roles, is_started, done = [], False, 0
        for i, j in positions:
            if j == NONE:
                # A deleted segment keeps its start of a morpheme, if the output has one there.
                coming = self.roles[done] if 0 < done < len(origins) else r.STARTS_MORPHEME
                roles.append(given[i] & (r.IS_AFFIX | coming & r.STARTS_MORPHEME))
                is_started |= bool(roles[-1] & r.STARTS_MORPHEME)
                continue
            done = j + 1
            is_moved = any(NONE < origin < i for origin in origins[done:])
            roles.append(self.roles[j] | r.IS_MOVED if is_moved else self.roles[j])
            if is_started and not (i != NONE and given[i] & r.STARTS_MORPHEME):
                roles[-1] &= ~r.STARTS_MORPHEME
            is_started = False
        inputs, outputs = (*self.source, ""), (*self.segments, "")
        return [inputs[i] for i, _ in positions], [outputs[j] for _, j in positions], roles

    def marked(self, chart: Chart | None = None) -> list[tuple[str, int | None]]:
        """The pieces of the transcription, each segment with its position."""
        return [piece for piece in _transcribe(self, chart) if piece[0]]

    def transcription(self, space: str = "", chart: Chart | None = None) -> str:
        """The surface form with its syllables, stress, feet and morphemes shown.

        The chart is needed for levels of its own, and to tell the tone of a35 from the symbol AA1.
        """
        return space.join(piece for piece, _ in self.marked(chart))


def _stretches(roles: Sequence[int], starts: int, inside: int = 0) -> list[range]:
    edges = [
        at
        for at, role in enumerate(roles)
        if not at or role & starts or (role ^ roles[at - 1]) & inside
    ]
    whole = [range(*pair) for pair in pairwise([*edges, len(roles)])]
    return [each for each in whole if roles[each.start] & inside == inside]


def _tone_letters(symbol: str, chart: Chart | None) -> str:
    """The end of a symbol, if it is a tone that is written after the syllable."""
    marks = chart.split_tone(symbol)[1] if chart else tone.split_tone(symbol)[1]
    is_written_after = all(mark in tone.LETTERS and mark not in tone.STEPS for mark in marks)
    return marks if is_written_after and (chart or not marks.isascii()) else ""


def _transcribe(word: Word, chart: Chart | None) -> Iterator[tuple[str, int | None]]:
    hierarchy = chart.hierarchy if chart else HIERARCHY
    roles, morphemes, levels = word.roles, word.morphemes(), hierarchy.by_kind
    opening, closing, between = ([""] * (len(roles) + 1) for _ in range(3))
    for kind in range(WORD + 1, SYLLABLE):
        for each in word.constituents(kind, hierarchy) if kind in levels else ():
            signs = levels[kind].brackets
            if len(signs) == 2:
                opening[each.start] += signs[0]
                closing[each.stop] = signs[1] + closing[each.stop]
            elif each.start:
                between[each.start] += signs
    roots = [each for each in morphemes if not roles[each.start] & r.IS_AFFIX]
    radicals = [] if roots == [max(morphemes, key=len)] else [each.start for each in roots]
    plus = levels[MORPHEME].brackets if MORPHEME in levels else ""
    for syllable in word.syllables():
        letters = ""
        for at in syllable:
            role, is_first = roles[at], at == syllable.start
            yield between[at], None
            if at and role & r.STARTS_MORPHEME:
                yield plus, None
            if is_first:
                is_shown = not at or closing[at] or between[at] or opening[at]
                yield opening[at] if is_shown else levels[SYLLABLE].brackets, None
                if role & r.STRESS:
                    yield "ˈ" if role & r.IS_STRESSED else "ˌ", None
            if at in radicals:
                yield "√", None
            symbol, later = word.segments[at], word.segments[at + 1 : syllable.stop]
            # Tone letters follow the syllable, unless they would then seem to be another segment's.
            if role & r.IS_NUCLEUS and not any(tone.split_tone(each)[1] for each in later):
                letters = _tone_letters(symbol, chart)
            yield symbol.removesuffix(letters), at
        yield letters, None
        yield closing[syllable.stop], None


def read_word(text: str | Word, chart: Chart = IPA) -> Word:
    """Split a word into segments, syllables, feet and morphemes.

    Parameters
    ----------
    text : str or Word
        As docs/notation.md describes. `input → output` gives a candidate. A `Word` stays as it is.
    chart : Chart
        The segments, and the hierarchy.

    >>> read_word("ˈplant͡ʃaː").transcription()
    'ˈplan.t͡ʃaː'
    """
    if not isinstance(text, str):
        return text
    *source, surface = text.replace("->", "→").split("→")
    try:
        if len(text) > _MAX_TEXT:
            raise InputError(f"it is too long. The limit is {r.MAX_WORD} segments.")
        if len(source) > 1:
            raise InputError("it has more than one arrow.")
        segments, skeleton = _segments(surface, chart)
        word = Word(text, segments, syllabify(skeleton))
        if chart.hierarchy is not HIERARCHY:
            _check_layering(word.roles, chart.hierarchy)
        return _with_input(word, source[0], RADICAL in skeleton, chart) if source else word
    except InputError as error:
        shown = text if len(text) <= 80 else text[:77] + "..."
        raise InputError(f"Cannot read the word {shown!r}: {error}") from error


def listed_words(words: Iterable[Word | str]) -> list[Word | str]:
    """A lone word is a list of one. A data frame is refused, since it lists its column names."""
    if hasattr(words, "columns"):
        raise InputError("Give the words themselves, as in frame['word'], and not a whole table.")
    return [words] if isinstance(words, str | Word) else list(words)


def _with_input(word: Word, text: str, has_own_roots: bool, chart: Chart) -> Word:
    """A candidate. What the output does not say of its morphemes, it inherits."""
    source, skeleton = _segments(text, chart)
    given = morphology(skeleton)
    if not any(given):
        return word._replace(source=source)
    ours, theirs = (
        list(accumulate(bool(role & r.STARTS_MORPHEME) for role in side))
        for side in (given, word.roles)
    )
    agree = ours[-1] == theirs[-1]
    origins = origins_of(
        source,
        word.segments,
        chart,
        (ours, theirs) if agree and chart.hierarchy.metathesis else None,
    )
    if not theirs[-1]:
        # An inserted segment joins the morpheme before it.
        latest = list(accumulate(origins, max))
        first = next((origin for origin in latest if origin != NONE), 0)
        theirs = [ours[max(origin, first)] for origin in latest]
    elif has_own_roots or not agree:
        return word._replace(source=source, source_roles=given, origins=origins)
    roles = tuple(
        role & ~r.MORPHOLOGY
        | given[ours.index(morpheme)] & r.IS_AFFIX
        | (r.STARTS_MORPHEME if morpheme != before else 0)
        for role, morpheme, before in zip(word.roles, theirs, [theirs[0], *theirs], strict=False)
    )
    return Word(word.text, word.segments, roles, source, given, origins)


def _segments(text: str, chart: Chart) -> tuple[tuple[str, ...], tuple[int, ...]]:
    """The segments, and the skeleton that `syllabify` takes."""
    pieces = tuple(chart.pieces(text))
    segments, skeleton = pieces, tuple(map(chart.sonority, pieces))
    if NOT_A_SEGMENT in skeleton:
        segments, skeleton = _with_marks(pieces, skeleton, chart)
    if len(segments) > r.MAX_WORD:
        raise InputError(f"it has more than {r.MAX_WORD} segments, which is the limit.")
    if not segments:
        raise InputError("it has no segments.")
    return segments, skeleton


@lru_cache(maxsize=8)
def signs_of(hierarchy: Hierarchy) -> dict[str, int]:
    """The mark in a skeleton that each sign of a transcription stands for."""
    signs = dict(_STRESSES)
    for kind, level in hierarchy.by_kind.items():
        if kind == SYLLABLE:
            signs[level.brackets] = DOT
        elif kind == MORPHEME:
            signs |= {level.brackets: PLUS, "√": RADICAL}
        elif kind != WORD:
            marks = [_SEPARATES] if level.is_separated else [_OPENS, _CLOSES]
            signs |= {s: mark - 3 * kind for s, mark in zip(level.brackets, marks, strict=True)}
    return signs


def _with_marks(
    pieces: Sequence[str], sonorities: Sequence[int], chart: Chart
) -> tuple[tuple[str, ...], tuple[int, ...]]:
    """Account for the pieces that are not segments."""
    segments: list[str] = []
    skeleton: list[int] = []
    signs, bearer = signs_of(chart.hierarchy), NONE
    for at, piece in enumerate(pieces):
        if sonorities[at] != NOT_A_SEGMENT:
            segments.append(piece)
            skeleton.append(sonorities[at])
            bearer = NONE
        elif piece in _APOSTROPHES and skeleton[-1:] == [0]:
            raise InputError(
                f"the apostrophe after {segments[-1]} is ambiguous. "
                "Write ʼ (U+02BC) for an ejective, and ˈ or .' for stress."
            )
        elif piece in signs:
            skeleton.append(signs[piece])
        elif piece in tone.STEPS and not segments:
            continue  # there is no tone to step from
        elif piece in tone.MARKS and chart.geometry.tone and segments:
            if bearer == NONE:
                bearer = _bearer(piece, segments, skeleton, VOWEL in sonorities[at:])
            base, marks = tone.split_tone(segments[bearer])
            segments[bearer] = tone.with_tone(base, marks + piece)
        elif piece == "⁻" and bearer != NONE:  # in ²¹⁴⁻³⁵, sandhi gives the second tone
            segments[bearer] = tone.split_tone(segments[bearer])[0]
        elif piece not in "+⁰" and not (piece == "-" and at in (0, len(pieces) - 1)):
            raise UnknownSymbol(piece)
    return tuple(segments), tuple(skeleton)


def _bearer(mark: str, segments: list[str], skeleton: list[int], more_vowels: bool) -> int:
    """The segment that a tone mark belongs to. A tone letter also shows where its syllable ends."""
    places = [at for at, item in enumerate(skeleton) if item >= 0]
    sonorities = [skeleton[at] for at in places]
    last = len(segments) - 1
    if mark in tone.ACCENTS:
        # On most consonants an accent is spelling, as in š and ř.
        if sonorities[last] == 0 or (mark == "\u030c" and sonorities[last] not in (1, VOWEL)):
            raise UnknownSymbol(mark)
        return last
    first = last
    while first and {*skeleton[places[first - 1] + 1 : places[first]]} <= {PLUS, RADICAL, JOIN}:
        if mark not in tone.STEPS and tone.split_tone(segments[first - 1])[1]:
            break
        first -= 1
    most = max(sonorities[first:])
    if most == 0:
        raise InputError(f"the tone {mark} follows no vowel or sonorant that could bear it.")
    bearer = max(at for at in range(first, last + 1) if sonorities[at] == most)
    if mark in tone.STEPS:
        return bearer
    while bearer > first and sonorities[bearer - 1] == VOWEL:
        skeleton.insert(places[bearer], JOIN)
        bearer -= 1
    if more_vowels and (bearer < last or most < VOWEL):
        skeleton.append(BREAK)
    return bearer


def morphology(skeleton: Sequence[int]) -> Roles:
    """Each segment's part in the morphemes. With no root marked, the longest morpheme is one."""
    roles: list[int] = []
    radicals, starts = set(), False
    for item in skeleton:
        if item >= 0:
            roles.append(r.STARTS_MORPHEME if starts else 0)
        elif item == RADICAL:
            radicals.add(len(roles))
        starts = bool(roles) and item < 0 and (starts or item in (PLUS, RADICAL))
    morphemes = _stretches(roles, r.STARTS_MORPHEME)
    roots = [each for each in morphemes if each.start in radicals] or [max(morphemes, key=len)]
    in_roots = {at for root in roots for at in root}
    return tuple(role if at in in_roots else role | r.IS_AFFIX for at, role in enumerate(roles))


@lru_cache(maxsize=1 << 16)
def syllabify(skeleton: tuple[int, ...]) -> Roles:
    """The role of each segment, from their sonorities with any marks among them.

    In a word with dots or brackets, vowels with no boundary between them share a syllable.
    """
    has_morphemes = PLUS in skeleton or RADICAL in skeleton
    items = [i for i in skeleton if i not in (PLUS, RADICAL)] if has_morphemes else skeleton
    may_glide = r.IS_OFFGLIDE if DOT in items or min(items) <= _OPENS else 0
    sonorities: list[int] = []
    roles: list[int] = []
    coming = inside = 0  # what the next segment's role will be
    start = done = 0  # the latest boundary among the segments, and the next item
    for at in [at for at, item in enumerate(items) if item < 0] + [len(items)]:
        if segments := items[done:at]:
            roles += [inside | may_glide] * len(segments)
            roles[len(sonorities)] |= coming
            sonorities += segments
            coming = 0
        if at == len(items):
            break
        item, done = items[at], at + 1
        if item == JOIN:
            coming |= r.IS_OFFGLIDE
            continue
        if item in (PRIMARY, SECONDARY):
            coming |= r.IS_STRESSED if item == PRIMARY else r.IS_SECONDARY
            # A stress mark between an onset and its vowel, as in bənˈænə, opens no new syllable.
            is_in_onset = VOWEL in items[done : done + 1] and VOWEL not in segments[-1:]
            if is_in_onset or VOWEL not in sonorities[start:]:
                continue
        elif item <= _OPENS:
            coming, inside = _bracket(item, coming, inside)
        coming, start = coming | r.STARTS_SYLLABLE, len(sonorities)
    if inside:
        raise InputError("a bracket is not closed.")
    if coming & r.IS_STRESSED:
        raise InputError("a stress mark goes before its syllable. Write ʼ for an ejective.")
    r.syllabify_in_place(sonorities, roles)
    if has_morphemes:
        roles = [a | b for a, b in zip(roles, morphology(skeleton), strict=True)]
    if _OPENS - 3 * FOOT in items:
        _check_feet(roles)
    return tuple(roles)


def _bracket(item: int, coming: int, inside: int) -> tuple[int, int]:
    """What a sign of a level above the syllable does to the roles of the segments after it."""
    kind, sign = divmod(_OPENS - item, 3)
    starts, own = r.starts(kind), r.inside(kind)
    is_open, closes = bool(inside & own), _OPENS - sign == _CLOSES
    if inside & starts - 1 or is_open != closes or (closes and coming & starts):
        raise InputError("its brackets are empty, unpaired or not properly nested.")
    coming |= sum(r.starts(lower) for lower in range(kind + 1, SYLLABLE))
    if closes:
        return coming, inside & ~own
    return coming | starts, inside if _OPENS - sign == _SEPARATES else inside | own


def _check_feet(roles: Sequence[int]) -> None:
    """Parentheses round an optional segment, as in ˈbɒt(ə)l, must not be taken for a foot."""
    for foot in _stretches(roles, r.STARTS_FOOT, r.IN_FOOT):
        for needed in (r.IS_NUCLEUS, r.STRESS):
            if any(role & needed for role in roles) and not any(roles[at] & needed for at in foot):
                lack = "vowel" if needed == r.IS_NUCLEUS else "stressed syllable"
                raise InputError(
                    f"parentheses enclose a foot, but one has no {lack}. Nothing is optional."
                )


def _check_layering(roles: Roles, hierarchy: Hierarchy) -> None:
    """A level with brackets may be passed over only if the table lets the next hang higher up."""
    for kind, level in hierarchy.by_kind.items():
        if level.is_separated:
            continue
        below = hierarchy.labels[kind + 1]
        higher = [other for above, other in hierarchy.by_kind.items() if above < kind]
        is_optional = any(below in other.dependents for other in higher)
        if not is_optional and not all(role & r.inside(kind) for role in roles):
            raise InputError(f"every {below} must be inside a {level.label}: {level.brackets}")
