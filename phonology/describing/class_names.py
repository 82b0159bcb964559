"""English for a bundle of features: "a voiced labial stop"."""

from collections.abc import Sequence

from phonology.features.chart import Chart
from phonology.features.geometry import bits, usual_name
from phonology.trees import genome as g
from phonology.trees.symbols import segment_of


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
    """+long: long, -long: short, +stress: stressed, -stress: unstressed, +voice: voiced,
    -voice: voiceless, +sg: aspirated, -sg: unaspirated, +cg: glottalised, -cg: non-glottalised,
    +tense: tense, -tense: lax, -high -low: mid, +high: high, -high: non-high, +low: low,
    -low: non-low, -front -back: central, +front: front, -front: non-front, +back: back,
    -back: non-back, +round: rounded, -round: unrounded, +nas: nasal, -nas: oral,
    +cont: continuant, -cont: non-continuant, +strid: strident, -strid: non-strident,
    +ant: anterior, -ant: non-anterior, +dist: distributed, -dist: non-distributed,
    +labiodental: labiodental, +Lab: labial, -Lab: non-labial, +Cor: coronal, -Cor: non-coronal,
    +Dor: dorsal, -Dor: non-dorsal, +lat: lateral, -lat: non-lateral, +trill: trilled,
    +syll: syllabic, -syll: non-syllabic, +cons: consonantal, -cons: non-consonantal,
    +son: sonorant, -approx: non-approximant"""
)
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
}


def dimension(name: str) -> str:
    """What segments agree or differ in, when they do in this feature."""
    return _DIMENSIONS.get(usual_name(name), f"[{name}]")


def with_article(phrase: str) -> str:
    return f"{'an' if phrase[0] in 'aeiou' else 'a'} {phrase}"


def class_name(row: Sequence[int], chart: Chart, plural: bool = False) -> str:
    """A noun phrase for a Root or a tier. It says nothing of variables."""
    is_nucleus = row[g.FLAGS] & g.HEAD
    if symbol := segment_of(row, chart):
        return f"[{symbol}]" + " as nucleus" * bool(is_nucleus)
    geometry, present = chart.geometry, row[g.PRESENT]
    written = {"+nucleus": "nucleus"} if is_nucleus else {}
    for bit in bits(present & ~1 & ~g.variables(list(row))):
        name = geometry.names[bit]
        if geometry.is_binary(bit):
            sign = "+" if row[g.PLUS] >> bit & 1 else "-"
            written[sign + usual_name(name)] = sign + name
        elif not present & geometry.below[bit]:  # otherwise its dependents speak for it
            written["+" + usual_name(name)] = name
    left = set(written)
    used, noun = next((entry for entry in _NOUNS if entry[0] <= left), (frozenset(), "segment"))
    left -= used | _IMPLIED.get(noun, set())
    words = []
    for values, adjective in _ADJECTIVES:
        if values <= left:
            words.append(adjective)
            left -= values
    if left:
        words.append(f"[{' '.join(text for value, text in written.items() if value in left)}]")
    phrase = " ".join([*words, noun])
    return f"{phrase}s".replace("nucleuss", "nuclei") if plural else with_article(phrase)
