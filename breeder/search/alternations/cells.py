"""A cell of a paradigm may have any name. How to know one, and when two names are one cell."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from statistics import fmean

UNIMORPH = re.compile(r"[A-Z][A-Z0-9.]*(;[^;\s]+)+")
USUAL_NAME = re.compile(
    r"[123]?(sg|pl|du)\d?|sing(ular)?|plur(al)?|dual|nom|acc|gen|dat|loc|abl|erg|abs|masc|fem|"
    r"past|pres(ent)?|fut(ure)?|base|(im)?perfect|[a-z]{2,}tive"
)

_FEATURE = re.compile(r"(?:[^;(]|\([^)]*\)?)+")  # NOM(3;SG) is one
_FEWEST_ROWS, _MOST_ROWS, _MOST_WORDS = 4, 24, 3
_RELATED = 0.7  # between chance, which is 0.5, and the 0.9 or more of a cell


def cell_key(name: str) -> tuple[str, ...]:
    """A cell's name without its case, its kind of separator or the order of its features.

    >>> cell_key("N;NOM;PL") == cell_key("N;PL;nom"), cell_key("Nom. sg") == cell_key("nom_sg")
    (True, True)
    """
    features = _FEATURE.findall(name.casefold())
    return tuple(sorted(re.sub(r"[\s._]+", " ", feature).strip() for feature in features))


def usual_spellings(names: Iterable[str]) -> dict[str, str]:
    """For each way to write a cell, the commonest way to write it."""
    counts, spellings = Counter(names), defaultdict(list)
    for name in sorted(counts, key=lambda name: (-counts[name], name)):
        spellings[cell_key(name)].append(name)
    return {name: alike[0] for alike in spellings.values() for name in alike}


def are_related(rows: Iterable[tuple[str, Sequence[str]]]) -> bool | None:
    """Whether each text is more like the words of its own row than like those of other rows.

    The words of a cell are, since they share the stem. Glosses and genders are not. With too few
    rows to tell, the answer is None.

    >>> plurals = [["tobu"], ["kodu"], ["disi"], ["peni"]]
    >>> [are_related(zip(texts.split(), plurals)) for texts in ("top kot dis pen", "m f m f")]
    [True, False]
    """
    filled = sorted((words[:_MOST_WORDS], text) for text, words in rows if text and words)
    if len(filled) < _FEWEST_ROWS:
        return None
    sample = filled[:: 1 + len(filled) // _MOST_ROWS]
    paradigms = [list(map(_pieces, words)) for words, _ in sample]
    wins: list[float] = []
    for at, (_, text) in enumerate(sample):
        own = _pieces(text)
        likeness = [max(len(own & word) / len(own | word) for word in row) for row in paradigms]
        mine = likeness.pop(at)
        wins += [0.5 if mine == other else mine > other for other in likeness]
    return fmean(wins) > _RELATED


def are_inputs(rows: Sequence[tuple[str, Sequence[str]]]) -> bool:
    """Whether texts are underlying forms of their rows' words, as /ab/ is of [ab] and a+b of ab."""
    segmented = [text.replace("+", "") in words for text, words in rows if "+" in text]
    slashed = [any(w[0] == "[" for w in words) for text, words in rows if text[0] == "/"]
    return sum(segmented) > 1 or any(slashed)


def _pieces(text: str) -> set[str | tuple[str, str]]:
    letters = text.casefold().replace(" ", "")
    return {"", *letters, *pairwise(letters)}
