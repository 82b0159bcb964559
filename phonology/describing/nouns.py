"""The English for a class of segments, such as "a voiced obstruent"."""

from phonology.describing.classes import tonal
from phonology.features import tone
from phonology.features.chart import Chart
from phonology.features.geometry import usual_name
from phonology.trees.symbols import segment_of, tone_of
from phonology.trees.view import Node, is_variable, row_of


def _table(text: str) -> list[tuple[frozenset[str], str]]:
    entries = (entry.split(":") for entry in text.split(","))
    return [(frozenset(values.split()), words.strip()) for values, words in entries]


# The first noun that fits is used. It accounts for its own values and for those it implies.
_NOUNS = _table(
    """+nucleus: nucleus, +syll +cons: syllabic consonant, +syll: vowel,
    -son -cont +delrel: affricate, -son -cont -delrel: plosive, -son -cont: stop,
    -son +cont: fricative, -son: obstruent, +cons +approx: liquid, -syll -cons +son: glide,
    -syll -cons +approx: glide, -syll +nas: nasal consonant, +cons +nas: nasal consonant,
    -syll +son: sonorant consonant, +cons +son: sonorant consonant, +approx: approximant,
    +son: sonorant, -syll: consonant, +cons: true consonant, +nas: nasal, +lat: lateral,
    +strid: strident, +trill: trill, +tap: tap, +Lab: labial, +Cor: coronal"""
)
_OBSTRUENT = {"-syll", "-approx"}
_IMPLIED = {
    "nucleus": {"+syll"},
    "vowel": {"-cons", "+son", "+approx"},
    "liquid": {"+son"},
    "glide": {"+son", "+approx"},
    "approximant": {"+son"},
} | dict.fromkeys(["affricate", "plosive", "stop", "fricative", "obstruent"], _OBSTRUENT)
# In the order in which they are said.
_ADJECTIVES = _table(
    """-tone: toneless, +long: long, -long: short, +stress: stressed, -stress: unstressed,
    +voice: voiced, -voice: voiceless, +sg: aspirated, -sg: unaspirated, +cg: glottalised,
    -cg: non-glottalised, +tense: tense, -tense: lax,
    -high -low: mid, +high: high, -high: non-high, +low: low,
    -low: non-low, -front -back: central, +front: front, -front: non-front, +back: back,
    -back: non-back, +round: rounded, -round: unrounded, +nas: nasal, -nas: oral,
    +cont: continuant, -cont: non-continuant, +strid: strident, -strid: non-strident,
    +ant: anterior, -ant: non-anterior, +dist: distributed, -dist: non-distributed,
    +labiodental: labiodental, +Lab: labial, -Lab: non-labial, +Cor: coronal, -Cor: non-coronal,
    +Dor: dorsal, -Dor: non-dorsal, +lat: lateral, -lat: non-lateral, +trill: trilled,
    +syll: syllabic, -syll: non-syllabic, +cons: consonantal, -cons: non-consonantal,
    +son: sonorant, -approx: non-approximant"""
)
_TONES = _table(
    """+upstep: pre-upstep, -upstep: pre-downstep, +starth +endh: high, +startl +endl: low,
    -starth -startl -endh -endl: mid, -starth -endh: non-high, -startl -endl: non-low,
    +starth: high-starting, -starth: non-high-starting, +startl: low-starting,
    -startl: non-low-starting, +endh: high-ending, -endh: non-high-ending, +endl: low-ending,
    -endl: non-low-ending, -contour: level, +rise: rising, -rise: non-rising, +fall: falling,
    -fall: non-falling, +convex: peaking, -convex: non-peaking, +contour: contour"""
)
_PITCHES = dict(zip("12345", ["extra-low", "low", "mid", "high", "extra-high"], strict=True))
_DIMENSIONS = {
    "voice": "voicing",
    "nas": "nasality",
    "round": "rounding",
    "back": "backness",
    "front": "frontness",
    "high": "height",
    "tense": "tenseness",
    "long": "length",
    "cont": "continuancy",
    "ant": "anteriority",
    "strid": "stridency",
    "lat": "laterality",
    "sg": "aspiration",
    "cg": "glottalisation",
    "place": "place",
    "Lar": "laryngeal features",
    "tone": "tone",
    "starth": "starting high",
    "startl": "starting low",
    "endh": "ending high",
    "endl": "ending low",
}


def dimension(name: str) -> str:
    """What segments agree or differ in, when they do in this feature."""
    return _DIMENSIONS.get(usual_name(name), f"[{name}]")


def with_article(phrase: str) -> str:
    return f"{'an' if phrase[0] in 'aeiou' else 'a'} {phrase}"


def plural_of(phrase: str) -> str:
    return f"{phrase}s".replace("nucleuss", "nuclei").replace("foots", "feet")


def class_name(node: Node, chart: Chart, plural: bool = False, state: str = "") -> str:
    """A noun phrase for a Root or a tier, with any `state` first. It says nothing of variables."""
    row = row_of(node, chart)
    if symbol := segment_of(row, chart):
        name = f"/{symbol}/" if state in ("deleted", "underlying") else f"[{symbol}]"
        name = f"{name} as nucleus" if node.head else name
        return with_article(f"{state} {name}") if state else name
    written = {"+nucleus": "nucleus"} if node.head else {}
    tones: dict[str, str] = {}
    of_tone = tonal(node, chart) if node.features.get(tone.TONE) != "-" else []
    for name, value in node.features.items():
        if not is_variable(value):
            kind = tones if name in of_tone else written
            kind[(value or "+") + usual_name(name)] = value + name
    used, noun = next((e for e in _NOUNS if e[0] <= written.keys()), (frozenset(), "segment"))
    spoken = used | _IMPLIED.get(noun, set())
    words = _adjectives({k: v for k, v in written.items() if k not in spoken}, _ADJECTIVES)
    if marks := tone_of(row, chart):
        pitch = ["-to-".join(_PITCHES[each] for mark in marks for each in tone.MARKS[mark])]
    else:
        pitch = _adjectives({k: v for k, v in tones.items() if k != "+tone"}, _TONES)
    if of_tone and not written:
        words, noun = pitch, "tone"
    elif of_tone:
        words.insert(0, f"{' '.join(pitch)}-toned".removeprefix("-"))
    phrase = " ".join([*state.split(), *words, noun])
    return plural_of(phrase) if plural else with_article(phrase)


def _adjectives(written: dict[str, str], table: list[tuple[frozenset[str], str]]) -> list[str]:
    """The words for some values, and then a bundle of those that have none."""
    left, words = set(written), []
    for values, adjective in table:
        if values <= left:
            words.append(adjective)
            left -= values
    rest = " ".join(text for value, text in written.items() if value in left)
    return [*words, f"[{rest}]"] if rest else words
