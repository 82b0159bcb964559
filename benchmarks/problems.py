"""Invented problems for `breeder solve`: alternations made by ordered rules, and stress systems."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from itertools import product
from random import Random
from typing import NamedTuple

FOLDS = 5
Row = dict[str, str]

_CLASSES = {"C": "ptkbdɡsmnlr", "V": "aeiou", "N": "mn", "T": "ptk", "D": "bdɡ", "L": "lr"}
_CLASSES |= {"I": "iu", "E": "eo", "H": "áéíóú", "S": "sʃ"}
_V, _C = "[aeiouəyø]", "[^aeiouəyøː+ ]"


class Language(NamedTuple):
    """Stems are cut to the `shapes`. In a cell, - is the stem. A rule is a substitution."""

    shapes: str
    cells: str
    rules: Sequence[tuple[str, str | Callable[[re.Match[str]], str]]]


def _to(old: str, new: str) -> Callable[[re.Match[str]], str]:
    return lambda match: match[0].translate(str.maketrans(old, new))


_HIGH_TONE = _to("aeiou", "áéíóú")
LANGUAGES = {
    "lenition": Language(
        "CVD CVT CVCVD CVCVT CVN CVL DVCV",
        "- -a -ku e-",
        [
            (f"(?<={_V})[bdɡ](?={_V})", _to("bdɡ", "βðɣ")),
            ("[bdɡ](?=$|[ptk])", _to("bdɡ", "ptk")),
        ],
    ),
    "palatalisation before apocope": Language(
        "CVk CVɡ CVki CVCVk CVC CVCi CVCa",
        "- -im -ot",
        [("[kɡ](?=i)", _to("kɡ", "cɟ")), (f"{_V}(?={_V})", "")],
    ),
    "syncope": Language(
        "CVCIC CVCIC CVCaC CVC CVNTIC",
        "- -a -ta -en",
        [(f"(?<={_V}{_C})[iu](?={_C}{_V})", "")],
    ),
    "dissimilation": Language("CVC CVlVC lVC CVCVl CVrVC", "-a -al -ni", [("(l[^r]*a)l$", r"\1r")]),
    "gliding": Language(
        "VCV VC CVCV CVC",
        "mu- ki- ta- en-",
        [
            (f"[iu](?={_V})", _to("iu", "jw")),
            (f"([jw]|a(?={_V}))({_V})", r"\1\2ː"),
            ("a(?=.ː)", ""),
        ],
    ),
    "tongue root harmony": Language(
        "CiCe CoC CuCo CeC CɪCɛ CɔC CʊCɔ CɛC",
        "ɔ- -nɪ kɪ--mɔ",
        [(".*[ieou].*", _to("ɪʊɛɔ", "iueo"))],
    ),
    "epenthesis": Language(
        "CVTL CVDL CVTN CVC CVCeC CVNT",
        "- -a -mi -os",
        [(f"([ptkbdɡ])([lrmn])(?!{_V})", r"\1e\2")],
    ),
    "initial clusters": Language(
        "TCV DNVC sTVC CVC CVCV LTV",
        "- a- mi--n",
        [(f"^{_C}(?={_C})", "")],
    ),
    "chain shift": Language(
        "CVC CVCVC CaC CEC",
        "-a -i -on",
        [(f"[aeo](?={_C}i$)", _to("aeo", "eiu"))],
    ),
    "nasal fusion": Language(
        "TVC DVC TVCV DVCV VCV LVC NVC",
        "- an- di-",
        [
            ("^an[pbm]", lambda m: "am" + "b" * (m[0][-1] == "b")),
            ("^an[kɡ]", lambda m: "aŋ" + "ɡ" * (m[0][-1] == "ɡ")),
            ("^an[tn]", "an"),
        ],
    ),
    "tone dissimilation": Language(
        "CHC CVC CHCVC CVCVC",
        "-a -é ká--a ku--ile",
        [("(?<=[áéíóú].)[áéíóú]", _to("áéíóú", "aeiou"))],
    ),
    "tone doubling": Language(
        "CHC CVC CHCVC CVCVC CVCHC",
        "-a -ila tú--a mu--eni",
        [("(?<=[áéíóú].)[aeiou](?!$)", _HIGH_TONE)],
    ),
    "umlaut and final loss": Language(
        "CVC CVCt CVNT CoC CuC",
        "- -i -an -lik",
        [(f"[ou](?={_C}+i)", _to("ou", "øy")), (f"(?<={_C})[ptk](?!{_V})", "")],
    ),
    "sibilant harmony": Language(
        "SVC CVS CVCVS CVC SVCVC",
        "-a -is -usa -em",
        [("(?<=ʃ).*", _to("s", "ʃ"))],
    ),
    "reduction": Language(
        "CVCVC CVCVC CVC CVCVCVC",
        "- -an -ilo mu-",
        [
            (f"{_V}(?={_C}*{_V}{_C}*$)|^{_C}{_V}(?={_C}$)", _HIGH_TONE),
            ("[aeiou]", "ə"),
        ],
    ),
    "two harmonies": Language(
        "CaC CeC CoC CuC CiC CyC CøC CaCa CeCi CoCo CuCa",
        "- -lar -ni -ɡa -tin",
        [
            (f"[eiyø]{_C}*a", lambda m: m[0][:-1] + "e"),
            (f"[aou]{_C}*i", lambda m: m[0][:-1] + "u"),
            (f"[yø]{_C}*i", lambda m: m[0][:-1] + "y"),
            ("(?<=[ptks])ɡ", "k"),
            ("(?<=[mn])l", "n"),
            ("[bdɡ](?=t)", _to("bdɡ", "ptk")),
        ],
    ),
    "codas": Language(
        "CVT CVD CVs CVLT CVN CVCV CVl",
        "- -e -ko -nun",
        [
            (f"[lr](?=[ptk](?!{_V}))", ""),
            (f"[bdɡs](?!{_V})", _to("bdɡs", "ptkt")),
            ("[ptk](?=n)", _to("ptk", "mnŋ")),
            (f"(?<={_V})e$", ""),
        ],
    ),
    "epenthesis feeds gliding": Language(
        "CVTl CVDr CVDN CVl CVCaC CVC CVTN",
        "- -a -i -o",
        [("([ptkbdɡ])([lrmn])$", r"\1a\2"), ("l$", "w"), ("[kɡ](?=i)", _to("kɡ", "sz"))],
    ),
}


def alternations(name: str, stems: int = 24) -> list[Row]:
    """A language's words, each with its input, stem, cell and folds."""
    (shapes, cells, rules), rng, rows = LANGUAGES[name], Random(name), []
    roots: dict[str, None] = {}
    while len(roots) < stems:
        roots["".join(rng.choice(_CLASSES.get(c, c)) for c in rng.choice(shapes.split()))] = None
    for number, root in enumerate(roots):
        folds = rng.sample(range(1, FOLDS + 1), FOLDS)
        for cell, fold in zip(cells.split(), folds, strict=False):
            parts = re.sub("-+", f" {root} ", cell).split()
            word = "".join(parts)
            for pattern, change in rules:
                word = re.sub(pattern, change, word)
            rows.append(
                {"stem": f"s{number}", "cell": cell, "input": "+".join(parts)}
                | {"word": unicodedata.normalize("NFC", word)}
                | {"stem_fold": str(number % FOLDS + 1), "cell_fold": str(fold)}
            )
    return rows


# A stress system takes the syllables' weights to the places of the stresses, the main one first.
Weights = Sequence[int]


def _heavy(weights: Weights) -> list[int]:
    return [at for at, weight in enumerate(weights) if weight]


def _mirrored(system: Callable[[Weights], list[int]]) -> Callable[[Weights], list[int]]:
    return lambda weights: [len(weights) - 1 - at for at in system(weights[::-1])]


def _moraic(weights: Weights, iambic: bool) -> list[int]:
    """Feet of two moras or more, from the left."""
    stresses, at = [], 0
    while at < len(weights):
        is_pair = not weights[at] and at + 1 < len(weights) and (iambic or not weights[at + 1])
        stresses += [at + (is_pair and iambic)] * bool(is_pair or weights[at])
        at += 1 + is_pair
    return stresses or [0]


def _heaviest(weights: Weights, places: Sequence[int]) -> list[int]:
    return [max((at for at in places if 0 <= at < len(weights)), key=weights.__getitem__)]


def _latin(weights: Weights) -> list[int]:
    return [1 if len(weights) == 2 or weights[1] else 2]


# Each has the number of weights that it tells apart.
STRESS: dict[str, tuple[int, Callable[[Weights], list[int]]]] = {
    "antepenult": (1, lambda w: [max(len(w) - 3, 0)]),
    "trochees from the right": (1, lambda w: [*range(len(w) - 2, -1, -2)]),
    "trochees from the left, the last main": (1, lambda w: [*range(0, len(w) - 1, 2)][::-1]),
    "initial dactyl": (1, lambda w: [len(w) - 2, *[0] * (len(w) > 3), *range(len(w) - 4, 1, -2)]),
    "ternary": (1, lambda w: [*range(len(w) - 3, -1, -3)] or [0]),
    "both edges": (1, lambda w: [len(w) - 1, *[0] * (len(w) > 2)]),
    "heavy penult, else antepenult": (2, _mirrored(_latin)),
    "the same, with trochees before": (
        2,
        _mirrored(lambda w: [*range(_latin(w)[0], len(w), 2)]),
    ),
    "first heavy, else first": (2, lambda w: [*_heavy(w), 0][:1]),
    "last heavy, else first": (2, lambda w: [0, *_heavy(w)][-1:]),
    "last nonfinal heavy, all heavies": (
        2,
        lambda w: [(_heavy(w[:-1]) or _heavy(w) or [0])[-1], *_heavy(w)],
    ),
    "window of three": (2, lambda w: _heaviest(w, [0, 1, 2])),
    "iambs, never final": (2, lambda w: _moraic(w[:-1], True)),
    "moraic trochees from the left, the last main": (2, lambda w: _moraic(w, False)[::-1]),
    "uneven trochees from the right": (2, _mirrored(lambda w: _moraic(w, True))),
    "ternary, with heavies": (
        2,
        lambda w: [0, *(at for at in range(2, len(w) - 1) if w[at] or not (at % 3 or w[at - 1]))],
    ),
    "superheavy final, else as Latin": (
        3,
        _mirrored(lambda w: [0] if w[0] == 2 else _latin(w)),
    ),
    "heaviest, the last but not final": (
        3,
        _mirrored(lambda w: _heaviest(w, [*range(1, len(w)), 0])),
    ),
}


def stress(name: str) -> list[Row]:
    """Two words of each shape, which share a fold. The shapes are a sample where they are many."""
    (kinds, system), rng, rows = STRESS[name], Random(name), []
    lengths = range(2, 10 if kinds == 1 else 8)
    every = ([*product(range(max(kinds, 2)), repeat=length)] for length in lengths)
    shapes = [shape for some in every for shape in rng.sample(some, min(len(some), 8 * kinds))]
    rng.shuffle(shapes)
    for number, shape in enumerate(shapes * 2):
        ends = [rng.choice([[""], "nsː", ["ːn", "ːs"]][weight]) for weight in shape]
        parts = [rng.choice("ptkmnsl") + rng.choice("aeiou") + end for end in ends]
        main, *others = system(shape)
        marks = ["ˈ" if at == main else "ˌ" * (at in others) for at in range(len(parts))]
        rows.append(
            {"input": ".".join(parts), "word": ".".join(map(str.__add__, marks, parts))}
            | {"stem_fold": str(number % len(shapes) % FOLDS + 1)}
        )
    return rows
