"""What a drawing shows of a constraint or a word, as a phonologist would draw it."""

from collections.abc import Mapping
from itertools import groupby

from phonology import roles as r
from phonology.drawing.diagram import Label
from phonology.features import tone
from phonology.features.chart import Chart
from phonology.features.geometry import bits
from phonology.features.ipa import signed
from phonology.hierarchy import ROOT
from phonology.matching.faithfulness import origins_of
from phonology.trees.symbols import segment_of, tone_of
from phonology.trees.view import Node, row_of
from phonology.words import Word

# A constituent's tier is the number of its level. Features follow Roots, by their depth.
MORA_TIER, ROOT_TIER, TONE_TIER = ROOT - 1, ROOT, 100

_LONGEST_OWN_CAPTION = 160  # characters, beyond which notation would dwarf its tree
_INDEX = str.maketrans("-0123456789", "≠₀₁₂₃₄₅₆₇₈₉")
_MORAS = {"light": 1, "heavy": 2, "superheavy": 3}
_ACCENTS = {"stressed": "\u0301", "unstressed": "\u0306"}
_PITCHES = dict(zip("12345", ["xL", "L", "M", "H", "xH"], strict=True))
_LEVEL_TONES = {name: signed(tone.COVER_SYMBOLS[name]) for name in "HML"}


def own_caption(name: str) -> str:
    return name if len(name) <= _LONGEST_OWN_CAPTION else ""


def of_constraint(top: Node, chart: Chart, expand: bool = False) -> Label:
    """The top of a constraint's diagram. Whole segments are symbols, and `expand` adds features."""

    def labels(node: Node, parent: Node | None) -> list[Label]:
        if node.level == "Root":
            return _with_input(node, chart, expand)
        below = []
        for each in node.dependents:
            own = labels(each, node)
            below += [_sign("…", own[0].tier), *own] if each.skip else own
        if node.level == "Morph":
            is_open = not below and not (node.left and node.right)
            inside = [_sign("…")] if is_open else _padded(below or [_sign("∅")], node)
            return [_sign("["), *inside, _sign("]", note=" ".join(node.properties) or "Morph")]
        label = _constituent(node, parent, chart)
        label.below, label.left, label.right = below, node.left, node.right
        weight = max((_MORAS.get(name, 0) for name in node.properties), default=0)
        if below or (node.left and node.right):
            label.note = "μ" * weight + label.note
        else:
            label.below = [Label(["μ"], MORA_TIER) for _ in range(weight)]
        return [label]

    (label,) = labels(top, None)
    label.lines[0] = ("+" if top.reward else "*") + label.lines[0]
    label.note = "per pair" if top.per_pair else ""
    if top.tier:
        features = _features(top, chart, ())
        label.below.append(Label(["on tier"], ROOT_TIER, features, is_linked=False))
    return label


def of_word(word: Word, top: Node, chart: Chart, expand: bool = False) -> Label:
    """The top of the diagram of a word, given its tree. Moras are shown if they could matter."""
    roots = [node for node in top.walk() if node.level == "Root"]
    segments = [_root(*pair, chart, expand) for pair in zip(roots, word.segments, strict=True)]
    syllables, weights = iter(word.syllables()), moras(word, chart)
    has_moras = word.feet() or any(sum(each) > 1 for each in weights)
    rhymes, morphemes = iter(weights), word.morphemes() if len(word.morphemes()) > 1 else []

    def syllable(label: Label) -> None:
        places, counts = next(syllables), next(rhymes)
        for at, count in zip(places, counts, strict=False):
            own = [Label(["μ"], MORA_TIER, shared=segments[at]) for _ in range(count)]
            if has_moras and own:
                own[0].below, own[0].shared = [segments[at]], None
                own[0].is_head, segments[at].is_head = segments[at].is_head, False
            kind = "affix" if word.roles[at] & r.IS_AFFIX else "root"
            label.below += [_sign("[") for each in morphemes if at == each[0]]
            label.below += own if has_moras and own else [segments[at]]
            label.below += [_sign("]", note=kind) for each in morphemes if at == each[-1]]
        if has_moras and counts[-1]:
            label.below.append(Label(["μ"], MORA_TIER, shared=segments[places.stop]))

    def constituent(node: Node, parent: Node | None) -> Label:
        label = _constituent(node, parent, chart)
        label.is_over_head = bool(has_moras) and node.level in ("Ft", "Syll")
        if node.level == "Syll":
            syllable(label)
        else:
            label.below = [constituent(each, node) for each in node.dependents]
        return label

    label = constituent(top, None)
    if word.source:
        label.below.insert(0, _indexed_input(word, segments, chart))
    return label


def moras(word: Word, chart: Chart) -> list[list[int]]:
    """For each syllable, the moras of each segment, and then that of a geminate that closes it."""
    long = chart.geometry.find("long")
    found: list[list[int]] = []
    for syllable in word.syllables():
        counts, is_rhyme = [], False
        for at in syllable:
            symbol, roles = word.segments[at], word.roles[at]
            is_rhyme |= bool(roles & r.IS_NUCLEUS)
            is_moraic = chart.is_moraic(symbol)
            is_long = bool(long and chart.masks(symbol)[1] >> long & 1)
            is_vowel = bool(roles & (r.IS_NUCLEUS | r.IS_OFFGLIDE))
            counts.append((is_rhyme and is_moraic) + (is_long and is_vowel))
            if found and at == syllable.start and is_long and is_moraic and not is_rhyme:
                found[-1][-1] = 1
        found.append([*counts, 0])
    return found


def _indexed_input(word: Word, segments: list[Label], chart: Chart) -> Label:
    """A candidate's input. Segments that correspond get one subscript."""
    source, pieces = word.source or (), []
    origins = word.origins or origins_of(source, word.segments, chart)
    for label, origin in zip(segments, origins, strict=True):
        label.lines[0] += str(origin + 1).translate(_INDEX) if origin >= 0 else ""
    for at, symbol in enumerate(source):
        if word.source_roles and word.source_roles[at] & r.STARTS_MORPHEME:
            pieces.append("+")
        pieces.append(symbol + str(at + 1).translate(_INDEX))
    return _sign(f"/{' '.join(pieces)}/ →")


def _sign(text: str, tier: int = ROOT_TIER, note: str = "") -> Label:
    return Label([text], tier, note=note, is_linked=False)


def _padded(labels: list[Label], node: Node) -> list[Label]:
    before, after = ([] if is_edge else [_sign("…")] for is_edge in (node.left, node.right))
    return [*before, *labels, *after]


def _braces(names: list[str]) -> str:
    return "{" + " ".join(names) + "}" if names else ""


def _constituent(node: Node, parent: Node | None, chart: Chart) -> Label:
    """Its label, with all its properties but weight."""
    kind, text = chart.hierarchy.kinds[node.level], node.level
    names = [name for name in node.properties if name not in _MORAS]
    is_head = node.head or ("stressed" in names and parent is not None and parent.level == "Ft")
    if node.level == "Syll":
        text = ("ˈ" if node.head else "") + chart.hierarchy.by_kind[kind].symbol
        if {"stressed", "nonprimary"} <= {*names}:
            text, names = f"ˌ{text}", [n for n in names if n not in ("stressed", "nonprimary")]
        text += "".join(_ACCENTS.get(name, "") for name in names) + node.index.translate(_INDEX)
    note = _braces([name for name in names if name not in _ACCENTS])
    return Label([text], kind, note=note, is_head=is_head)


def _with_input(node: Node, chart: Chart, expand: bool) -> list[Label]:
    """A Root, with any input to its left: /p/ → v."""

    def root(own: Node) -> Label:
        return _root(own, segment_of(row_of(own, chart), chart), chart, expand)

    output, names = root(node), list(node.properties)
    is_bare = not (node.features or node.index or node.head or node.changed)
    source = None
    if node.input or node.changed or "deleted" in names:
        source = root(node.input or Node("Root"))
        source.lines[0], source.is_linked = f"/{source.lines[0]}/", False
    if is_bare and "deleted" in names:
        output.lines[0] = "∅"
        names.remove("deleted")
    elif source and is_bare and "kept" not in names:
        output, source = source, None
        output.is_linked = True
    elif not source and "inserted" in names:
        source = _sign("∅")
        names.remove("inserted")
    output.note = _braces([name for name in names if not (name == "kept" and source)])
    return [source, _sign("→"), output] if source else [output]


def _root(node: Node, symbol: str | None, chart: Chart, expand: bool) -> Label:
    bare, marks = chart.split_tone(symbol) if symbol else ("Root", "")
    if symbol and not expand:
        node = node._replace(features={})
    below = _features(node, chart, node.changed, marks)
    return Label([bare + node.index.translate(_INDEX)], ROOT_TIER, below, is_head=node.head)


def _features(node: Node, chart: Chart, changed: tuple[str, ...], marks: str = "") -> list[Label]:
    """What hangs from a Root or a tier: its features, and last its tones."""
    geometry = chart.geometry
    texts: dict[int, list[str]] = {}
    for name, value in node.features.items():
        is_index = value[-1:].isdigit()
        text = name + value.translate(_INDEX) if is_index else value.replace("-", "−") + name
        texts[geometry.index(name)] = [text]
    for name in changed:
        texts.setdefault(geometry.index(name), []).append(f"Δ{name}")
    present = sum({1 << above for bit in texts for above in bits(geometry.path[bit])})

    def below(parent: int, tier: int) -> list[Label]:
        own = present & geometry.below[parent] & (-1 if parent else ~geometry.tone)
        of_root = [0] if not parent and 0 in texts else []
        values = [text for bit in (*of_root, *bits(own & geometry.binary)) for text in texts[bit]]
        matrix = [Label(values, tier, is_matrix=True)] if values else []
        return matrix + [named(bit, tier) for bit in bits(own & ~geometry.binary)]

    def named(bit: int, tier: int) -> Label:
        return Label([" ".join(texts.get(bit, [geometry.names[bit]]))], tier, below(bit, tier + 1))

    labels = below(0, ROOT_TIER + 1)
    tonal = {n: v for n, v in node.features.items() if geometry.tone >> geometry.index(n) & 1}
    is_changed = any(geometry.tone >> geometry.index(name) & 1 for name in changed)
    tones = _tones(marks or tone_of(row_of(node, chart), chart) or "", tonal)
    labels += [Label([text], TONE_TIER) for text in tones]
    if tones:
        texts = {bit: [t for t in own if t[0] == "Δ"] for bit, own in texts.items()}
        texts = {bit: own for bit, own in texts.items() if own}
        present = sum(1 << bit for bit in texts)
    if is_changed or (tonal and not tones):
        bit = geometry.index(tone.TONE)
        labels += [named(bit, TONE_TIER)] if bit in texts else below(bit, TONE_TIER)
    return labels


def _tones(marks: str, values: Mapping[str, str]) -> list[str]:
    """The targets of a tone: letters if it is typed with accents, and otherwise Chao's digits."""
    if not marks:
        return [name for name, own in _LEVEL_TONES.items() if own == values]
    pitches = [pitch for pitch, _ in groupby("".join(tone.MARKS[mark] for mark in marks))]
    if any(mark in tone.ACCENTS for mark in marks):
        pitches = [_PITCHES[pitch] for pitch in pitches]
    *others, last = pitches or [""]
    return [*others, last + "".join(mark for mark in marks if mark in tone.STEPS)]
