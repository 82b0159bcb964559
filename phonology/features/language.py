"""A chart for one language, from its words: what their spellings mean, and what contrasts."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import chain

from phonology.errors import InputError
from phonology.features.chart import Chart, spelling
from phonology.features.ipa import (
    AFFRICATES,
    DIACRITIC_NAMES,
    DIPHTHONGS,
    IPA,
    LIGATURES,
    USUAL_SPELLINGS,
    VOICELESS,
    IpaChart,
    letters_and_marks,
)
from phonology.features.orthography import (
    ALPHABETS,
    GLIDE,
    PLAIN_DIGITS,
    STRESS_DIGITS,
    TIE,
    TONE_ACCENTS,
    VOWEL_LETTERS,
    alphabet_name,
)
from phonology.features.tone import tone_values

STRAY = 0.05  # a spelling with less than this share of the cases is a slip, not a convention

Spellings = Mapping[str, str]

# Written without a tie, these are one segment in some languages and two in others.
_DOUBTFUL = ("ts", "dz", "pf", "tɬ", "kp", "ɡb")
# Further features each halve all the sets that are left, so that a geometry keeps room for tone.
_MOST_NAMED = 12
_UMLAUTS = {"a": "æ", "o": "øœ", "u": "y"}
_GLIDES = {"ɪ": ("i", "j"), "ʏ": ("y", "ɥ"), "ʊ": ("u", "w")}
_CONSONANT_PAIR = re.compile(f"([ptdʈɖkɡ])([{TIE} ]?)(?=([szʃʒɕʑʂʐfɬpb]))")
_VOWEL_PAIR = re.compile(
    f"([{VOWEL_LETTERS}])[{TONE_ACCENTS}]*([{TIE} ]?)"
    f"(?=([{VOWEL_LETTERS}jwɥ])({GLIDE}|(?![\u0300-\u036fːˑ])))"
)


def chart_for(
    texts: Iterable[str],
    chart: Chart,
    alphabet: str | None = None,
    spellings: Spellings | None = None,
    *,
    attested: bool = False,
) -> Chart:
    """A chart that reads these words as their writer meant them, and new words likewise.

    Parameters
    ----------
    texts : iterable of str
        Words as they were typed.
    chart : Chart
        The chart to start from. One that was saved with a word list keeps its own spellings.
    alphabet : str, optional
        "IPA", "ARPAbet" or "X-SAMPA".
    spellings : dict, optional
        What is typed and the segments that it stands for, as in `{"sz": "ʂ", "ts": "t s"}`. These
        overrule what the words suggest.
    attested : bool
        Whether these are real words, whose gaps show something, and not stimuli or candidates.

    >>> chart_for(["t͡saj", "t͡san"], IPA).pieces("tsaɪ")
    ['t͡s', 'a', 'j']
    """
    if not chart.orthography:
        return chart
    name = alphabet_name(alphabet) if alphabet else chart.orthography.alphabet
    given = {typed.strip(): meant for typed, meant in (spellings or {}).items()}
    if "" in given:
        raise InputError("A spelling is written TYPED=MEANT, as in sz=ʂ.")
    found = chart.orthography.spellings
    if isinstance(chart, IpaChart) and found == USUAL_SPELLINGS and chart.inventory is None:
        found = _conventions(list(map(ALPHABETS[name], texts)), attested)
    # "a ɪ" must not be made a diphthong when the user has said that aɪ is none.
    overruled = set(map(spelling, given))
    kept = {k: v for k, v in found.items() if spelling(k).replace(" ", "") not in overruled}
    if (name, kept | given) == (chart.orthography.alphabet, chart.orthography.spellings):
        return chart
    return chart.changed(orthography={"alphabet": name, "spellings": kept | given})


def alphabet_of(words: Collection[str], chart: Chart) -> str | None:
    """`STRESS_DIGITS` if nearly every word with digits has just one 1, as no tone would.

    >>> alphabet_of(["mi1ma", "pu0ka1"], IPA), alphabet_of(["mi1ma2", "pu2ka2"], IPA)
    ('IPA-stress-digits', None)
    """
    if chart.orthography != IPA.orthography or not isinstance(chart, IpaChart):
        return None
    numbered = (word.translate(PLAIN_DIGITS) for word in words if re.search(".[0-9¹²³⁴⁵]", word))
    marked = [re.findall("[0-9]", word) for word in numbered]
    stressed = sum(digits.count("1") == 1 and max(digits) < "3" for digits in marked)
    is_stress = stressed > max(len(words) / 2, (1 - STRAY) * len(marked))
    return STRESS_DIGITS if is_stress else None


def is_spaced(texts: Sequence[str]) -> bool:
    """Whether most words have spaces between their segments."""
    return 2 * sum(" " in text and text[0] not in "/[" for text in texts) > len(texts)


def _conventions(texts: Sequence[str], attested: bool) -> dict[str, str]:
    text = unicodedata.normalize("NFD", "\n".join(["", *texts, ""]))
    for typed, letters in (LIGATURES | {"g": "ɡ", ":": "ː"}).items():  # faster than `translate`
        text = text.replace(typed, letters)
    # In a list with spaces, letters that share a token are as good as tied.
    joint = {"": TIE if is_spaced(texts) else "", " ": " ", TIE: TIE}
    consonants: Counter[tuple[str, str]] = Counter()
    for (first, between, second), n in Counter(_CONSONANT_PAIR.findall(text)).items():
        consonants[first + second, joint[between]] += n
    vowels: Counter[tuple[str, str]] = Counter()
    for (first, between, second, mark), n in Counter(_VOWEL_PAIR.findall(text)).items():
        vowels[first + second, mark or joint[between]] += n
    found = _affricates(consonants, text, attested), _diphthongs(vowels, text), _umlauts(text)
    english = _english_vowels(text) if attested else ()
    return dict(chain(*found, english, _apostrophes(text), _word_accents(text)))


def _affricates(
    written: Counter[tuple[str, str]], text: str, attested: bool
) -> Iterator[tuple[str, str]]:
    may_be_untied = attested and all(between != TIE for _, between in written)
    for pair in [*AFFRICATES, *_DOUBTFUL]:
        tied, bare, apart = (written[pair, between] for between in (TIE, "", " "))
        if tied:
            is_one = tied > apart and bare <= (STRAY * tied if pair in AFFRICATES else 0)
        elif apart:
            is_one = False
            if pair in AFFRICATES:
                yield from ((typed, " ".join(pair)) for typed in (pair, TIE.join(pair)))
        else:
            is_one = pair in AFFRICATES or (may_be_untied and _is_a_lone_onset(pair, bare, text))
        if is_one:
            yield pair, TIE.join(pair)


def _is_a_lone_onset(pair: str, occurrences: int, text: str) -> bool:
    """A language with initial ts, but no ps or ks, has an affricate rather than clusters."""
    firsts = Counter(re.findall(f"\n[/[ˈ']*([pbtdkɡ]){pair[1]}", text))
    return firsts[pair[0]] > STRAY * occurrences and firsts[pair[0]] > (1 - STRAY) * firsts.total()


def _diphthongs(written: Counter[tuple[str, str]], text: str) -> Iterator[tuple[str, str]]:
    def seen(pair: str, *ways: str) -> int:
        return sum(written[pair, way] for way in ways or (GLIDE, TIE, "", " "))

    # Unmarked, aɪ is hiatus in a list that marks other glides, or in which all such pairs are rare.
    marked = sum(n for (_, way), n in written.items() if way in (GLIDE, TIE))
    is_unmarked = marked <= STRAY * sum(map(seen, DIPHTHONGS)) and any(
        seen(pair) > STRAY * text.count(pair[0]) for pair in DIPHTHONGS
    )
    for pair in sorted({pair for pair, _ in written if pair[1] in VOWEL_LETTERS}):
        if (
            pair not in DIPHTHONGS
            and not seen(pair, "")
            and seen(pair, GLIDE, TIE) > seen(pair, " ")
        ):
            token = pair + GLIDE if seen(pair, GLIDE) else pair
            yield pair, " ".join(IPA.pieces(f"{token} .")[:-1])
    has_glides = seen("aj") and seen("aw") and "ɪ" in text and "ʊ" in text
    for pair in DIPHTHONGS:
        vowel, (tense, glide) = pair[0], _GLIDES[pair[1]]
        if seen(pair):
            if is_unmarked or seen(pair, "") <= STRAY * seen(pair, GLIDE, TIE):
                yield pair, USUAL_SPELLINGS[pair]
            if is_unmarked and seen(pair, " "):
                yield " ".join(pair), USUAL_SPELLINGS[pair]
            continue
        # The list has no aɪ, so whoever types one means the list's own ai̯ or aj.
        if seen(vowel + tense, GLIDE, TIE):
            own = f"{vowel} {tense}{GLIDE}"
        elif seen(vowel + glide):
            own = f"{vowel} {glide}"
        elif has_glides and pair in ("eɪ", "oʊ") and re.search(f"{vowel}(?!ː)", text):
            own = vowel
        else:
            yield pair, USUAL_SPELLINGS[pair]
            continue
        yield from ((typed, own) for typed in (pair, pair + GLIDE, TIE.join(pair)))


def _english_vowels(text: str) -> Iterator[tuple[str, str]]:
    """Where a, e and o stand only in diphthongs, those are spelled with the list's other segments.

    A segment that is only ever half of a diphthong would take many constraints to keep in place.
    """
    alone = len(re.findall(f"[aeo](?!{TIE}?[ɪʊ])", text))
    if not all(letter in text for letter in "aeoɑjw") or alone > STRAY * text.count("a"):
        return
    for pair, own in {"eɪ": "e", "oʊ": "o", "aɪ": "ɑ j", "aʊ": "ɑ w", "ɔɪ": "ɔ j"}.items():
        yield from ((typed, own) for typed in (pair, pair + GLIDE, TIE.join(pair)))
    if "ɚ" in text and "ɝ" in text:  # they differ only in stress
        yield "ɝ", "ɚ"


def _umlauts(text: str) -> Iterator[tuple[str, str]]:
    """Beside a, and with no æ, ä is the front vowel of a spelling and not the IPA's central one."""
    for letter, front in _UMLAUTS.items():
        marked = text.count(f"{letter}\u0308")
        is_common = STRAY * text.count(letter) < marked < (1 - STRAY) * text.count(letter)
        if is_common and not any(symbol in text for symbol in front):
            yield unicodedata.normalize("NFC", f"{letter}\u0308"), front[0]


def _apostrophes(text: str) -> Iterator[tuple[str, str]]:
    """An apostrophe that follows only voiceless obstruents marks ejectives. One a word, wherever
    it falls, marks stress."""
    for mark in "'’":
        if total := text.count(mark):
            if len(re.findall(f"(?<![{VOICELESS}ʷʲ\u032a]){mark}", text)) <= STRAY * total:
                yield mark, "ʼ"
            elif "ˈ" not in text and len(re.findall(f"{mark}.*{mark}", text)) <= STRAY * total:
                yield mark, "ˈ"


def _word_accents(text: str) -> Iterator[tuple[str, str]]:
    """The ¹ and ² that stand before a Swedish or Norwegian word are no tones of its vowels."""
    if re.search("\n[/[ˈ ]*[¹²]", text) and not re.search("[³⁴⁵]", text):
        yield from (("¹", ""), ("²", ""))


def look_alikes(chart: Chart, symbols: Iterable[str]) -> list[list[str]]:
    """The sets of these segments that have the very same features."""
    groups = defaultdict(list)
    for symbol in symbols:
        groups[chart.masks(symbol)].append(symbol)
    return [group for group in groups.values() if len(group) > 1]


def with_distinctions(chart: Chart, symbols: Iterable[str]) -> Chart:
    """An IPA chart with a further feature wherever two of these segments would be the same.

    The feature is named for the diacritic or letter in which they differ. The segments that
    come first are attended to first. A chart of the user's own is left as it is.

    >>> with_distinctions(IPA, ["t", "t͈", "k͈", "ə", "ɜ"]).distinctions
    {'fortis': ['k͈', 't͈'], 'is_ɜ': ['ɜ']}
    """
    if not isinstance(chart, IpaChart) or not chart.orthography:
        return chart
    bare = list(dict.fromkeys(chart.split_tone(symbol)[0] for symbol in symbols))
    traits, added = {symbol: _traits(symbol) for symbol in bare}, dict(chart.distinctions)
    groups = sorted(look_alikes(chart, bare), key=lambda group: bare.index(group[1]))
    while groups:
        first, second, *_ = groups[0]
        differences = set(traits[first]) ^ set(traits[second])
        names = [name for name in traits[second] + traits[first] if name in differences - {*added}]
        if names and len(added) < _MOST_NAMED:
            name = min(names, key=lambda name: name.startswith("is_"))
            plus = [symbol for symbol in bare if name in traits[symbol]]
        else:
            name = f"distinct{len(added) + 1}"
            plus = [symbol for group in groups for symbol in group[1::2]]
        added[name] = sorted(plus)
        halves = ([s for s in g if (s in plus) == side] for g in groups for side in (True, False))
        groups = [half for half in halves if len(half) > 1]
    if added == chart.distinctions:
        return chart
    geometry = chart.geometry.dependents
    new = [name for name in added if name not in chart.geometry.names]
    return chart.changed(
        geometry={**geometry, "Root": [*geometry["Root"], *new]}, distinctions=added
    )


def _traits(symbol: str) -> list[str]:
    """What could name a segment's difference from another: its diacritics and its letter."""
    letters, marks = letters_and_marks(symbol)
    names = [DIACRITIC_NAMES[mark] for mark in marks]
    if symbol[0] in DIACRITIC_NAMES:
        names[0] = {"nasal_release": "prenasalized"}.get(names[0], f"pre_{names[0]}")
    return [*names, f"is_{letters.replace(TIE, '')}"]


def foreign_segments(words: Sequence[Sequence[str]], chart: Chart) -> list[list[str]]:
    """In each word's segments, those that the chart's inventory lacks, or whose tone it lacks."""
    if not chart.inventory:
        return [[] for _ in words]

    def parts(symbol: str) -> set[Hashable]:
        bare, marks = chart.split_tone(symbol)
        return {bare, tuple(tone_values(marks).items())} if marks else {bare}

    native = set().union(*map(parts, chart.inventory))
    foreign = {symbol for symbol in set(chain.from_iterable(words)) if parts(symbol) - native}
    return [[s for s in word if s in foreign] if foreign else [] for word in words]


def foreign_weight(chart: Chart) -> float:
    """What each foreign segment costs: ln(n + 1), since none of a list's n segments was one."""
    return math.log1p(sum((chart.inventory or {}).values()))
