"""Writing a tree in the text notation. `phonology.trees.parser` reads it back."""

import re
from functools import lru_cache

from phonology.features import tone
from phonology.features.chart import Chart
from phonology.features.geometry import GREEK_NAMES
from phonology.features.ipa import signed
from phonology.trees import genome as g
from phonology.trees.packing import value_of
from phonology.trees.symbols import FEW_NODES, segment_of
from phonology.trees.view import features_of

_SUBSCRIPTS = str.maketrans("123", "₁₂₃")
_IN_ASCII = {"…": "...", "∅": "0", "ˈ": "^", "≠": "!", "→": "->", "Δ": "~"}
_IN_ASCII |= {subscript: f"={index}" for index, subscript in enumerate("₁₂₃", 1)}
_NOT_ASCII = re.compile(r"[…∅≠→₁₂₃]|(?<!\w)[ˈΔ]")  # the last two may be in a feature's name
_NEEDLESS_SPACE = re.compile(r" (?:(?<=\] )(?=[][])|(?<=\[σ )(?=\[))")
_NOT_IN_A_SYMBOL = re.compile(r"[][{}#.…^ˈˌ=!≠_+,;₀-₉−–‑∗𝜎⋯→Δ∆-]|^(on|per|nucleus)$", re.I)


@lru_cache(maxsize=8)
def borrowed_signs(chart: Chart) -> str:
    """The notation's optional signs that the chart uses in its segments, which then win."""
    optional = "0$'’‘" + "".join(each.brackets for each in chart.hierarchy.levels[1:])
    used = "".join(chart.table)
    return "".join(sign for sign in optional if sign in used and sign != ".")


def write(genome: g.Genome, chart: Chart, ascii: bool = False) -> str:
    """The notation for a genome."""
    writer = _Writer(genome.tolist(), chart, ascii)
    text = writer.name() or writer.whole()
    return _NOT_ASCII.sub(lambda sign: _IN_ASCII[sign[0]], text) if ascii else text


class _Writer:
    def __init__(self, rows: list[list[int]], chart: Chart, ascii: bool) -> None:
        self.rows, self.chart, self.ascii, self.top = rows, chart, ascii, rows[0]
        self.levels = chart.hierarchy.by_kind
        self.nothing = self.symbol(g.WORD) if ascii and "0" in borrowed_signs(chart) else "∅"

    def symbol(self, kind: int) -> str:
        return self.levels[kind].ascii if self.ascii else self.levels[kind].symbol

    def name(self) -> str:
        """Max, Dep, Ident or Linearity, for a tree of one Root that is one of them."""
        top, *rows = self.rows
        if top[g.FLAGS] & ~g.FROZEN != g.FAITHFUL or top[g.PRESENT] or rows[0][g.KIND] != g.ROOT:
            return ""
        if rows[0][g.SPAN] != len(rows):
            return ""
        root, facets = rows[0], [row[g.KIND] for row in rows[1:]]
        is_bare, flags = is_bare_root(root), root[g.FLAGS]
        if is_bare and flags & g.DELETED and not facets:
            return "Max" + _braces(root, g.DELETED)
        if is_bare and flags & g.DELETED and facets == [g.INPUT] and not is_bare_root(rows[1]):
            return f"Max({self.bundle(rows[1])}){_braces(root, g.DELETED)}"
        if flags & g.INSERTED and not facets:
            return ("Dep" if is_bare else f"Dep({self.bundle(root)})") + _braces(root, g.INSERTED)
        if is_bare and flags & g.MOVED and not facets:
            return "Linearity" + _braces(root, g.MOVED)
        if is_bare and facets == [g.CHANGE]:
            changed, *others = features_of(rows[1], self.chart) or ["Root"]
            return "" if others else f"Ident({changed}){_braces(root)}"
        return ""

    def whole(self) -> str:
        top, edge = self.top, self.levels[g.WORD].brackets
        left, right = ([edge] if top[g.FLAGS] & flag else [] for flag in (g.LEFT, g.RIGHT))
        inner = self.run(0) or [self.nothing if left or right else self.symbol(g.WORD)]
        body = _NEEDLESS_SPACE.sub("", " ".join(left + inner + right))
        tier = f" on tier {self.bundle(top)}" if top[g.PRESENT] else ""
        counting = " per pair" if top[g.FLAGS] & g.PER_PAIR else ""
        return ("+" if top[g.FLAGS] & g.REWARD else "*") + body + tier + counting

    def run(self, parent: int) -> list[str]:
        pieces: list[str] = []
        for at in g.dependents(self.rows, parent):
            if self.rows[at][g.FLAGS] & g.SKIP:
                pieces.append("…")
            kind = self.rows[at][g.KIND]
            own = [self.root(at)] if kind == g.ROOT else self.constituent(at)
            if kind == g.MORPHEME and self.is_boundary(pieces[-2:], own[:2]):
                pieces[-1], own = self.levels[g.MORPHEME].brackets, own[1:]
            pieces += own
        return pieces

    def is_boundary(self, before: list[str], after: list[str]) -> bool:
        """Whether two morphemes meet between segments, so that + can stand for their brackets."""
        level = self.levels[g.MORPHEME]
        if len(before + after) < 4 or level.brackets in borrowed_signs(self.chart):
            return False
        name, loose = self.symbol(g.MORPHEME), ("…", self.nothing)
        meet = (before[1], after[0]) == (f"]{name}", f"[{name}")
        return meet and before[0] not in loose and after[1] not in loose

    def constituent(self, at: int) -> list[str]:
        rows, row, top = self.rows, self.rows[at], self.top
        kind, name = row[g.KIND], self.symbol(row[g.KIND])
        left, right = (row[g.FLAGS] & flag for flag in (g.LEFT, g.RIGHT))
        stress, after = _signs_round(tuple(row), self.chart, self.ascii)
        inner = self.run(at)
        if not (inner or left or right):
            return [stress + name + after]
        brackets = self.levels[kind].brackets
        padded = ([] if left else ["…"]) + (inner or [self.nothing]) + ([] if right else ["…"])
        has_own = len(brackets) == 2 and not set(brackets) & set(borrowed_signs(self.chart))
        if has_own and inner and rows[at + 1][g.KIND] != g.ROOT:
            return [stress + brackets[0] + " ".join(padded) + brackets[1] + after]
        pieces = [f"{stress}[{name}", *padded, f"]{name}{after}"]
        # As in *[-voice]]σ, a loose edge at the end of the whole pattern goes unwritten.
        if inner and right and not (left or stress or at > 1 or top[g.FLAGS] & g.LEFT):
            return pieces[2:]
        is_open = inner and left and not (right or after or top[g.FLAGS] & g.RIGHT)
        return pieces[:-2] if is_open and at == g.dependents(rows, 0)[-1] else pieces

    def root(self, at: int) -> str:
        """A Root with what it asks of its input, as in p→v, V→∅, ∅→V or /p/."""
        row = self.rows[at]
        if row[g.SPAN] == 1 and not row[g.FLAGS] & g.PROPERTY_FLAGS & ~g.HEAD:
            return self.bundle(row)
        facets = {self.rows[p][g.KIND]: self.rows[p] for p in g.dependents(self.rows, at)}
        source, change, flags = facets.get(g.INPUT), facets.get(g.CHANGE), row[g.FLAGS]
        output, is_bare = self.class_of(row, change), is_bare_root(row) and not change
        if is_bare and flags & g.DELETED and not (source and is_bare_root(source)):
            before = self.class_of(source or g.row(g.INPUT))
            return f"{before}→{self.nothing}{_braces(row, g.DELETED)}"
        if not source:
            before = f"{self.nothing}→" if flags & g.INSERTED else ""
            return before + output + _braces(row, g.INSERTED)
        kept = g.DELETED << g.NOT
        if is_bare and not flags & kept:
            return f"/{self.class_of(source)}/{_braces(row)}"
        return self.class_of(source) + "→" + output + _braces(row, kept if is_bare else 0)

    def class_of(self, row: list[int], change: list[int] | None = None) -> str:
        if change:
            names = features_of(change, self.chart) or ["Root"]
            changed = tuple(f"Δ{name}" for name in names)
            return write_root(tuple(row), self.chart, self.ascii, changed)
        return "X" if is_bare_root(row) and not self.chart.symbol("X") else self.bundle(row)

    def bundle(self, row: list[int]) -> str:
        return write_root(tuple(row), self.chart, self.ascii)


@lru_cache(maxsize=1 << 10)
def _signs_round(columns: tuple[int, ...], chart: Chart, ascii: bool) -> tuple[str, str]:
    """What is written before a constituent, and after it."""
    row = list(columns)
    is_secondary = row[g.FLAGS] & g.SECONDARY == g.SECONDARY and not ascii
    is_head = bool(row[g.FLAGS] & g.HEAD) and row[g.KIND] != g.MORPHEME
    stress = "ˌ" if is_secondary else "ˈ" if is_head else ""
    return stress, _index(row, 0, chart) + _braces(row, g.SECONDARY if is_secondary else 0)


def is_bare_root(row: list[int]) -> bool:
    """Whether it is X: any segment, whatever its properties."""
    return row[g.PRESENT] == 1 and not row[g.FLAGS] & g.HEAD and not g.variables(row)


def _braces(row: list[int], shown: int = 0) -> str:
    """A row's properties, but for those flags that are `shown` in another way."""
    names = g.properties([row[g.KIND], row[g.FLAGS] & ~shown])
    return "{" + " ".join(names) + "}" if names else ""


def _index(row: list[int], bit: int, chart: Chart) -> str:
    index = value_of(row, bit, chart.geometry).get("index", "")
    return index.replace("-", "≠").translate(_SUBSCRIPTS)


def _symbol(row: list[int], chart: Chart) -> str | None:
    """The segment that can stand for a Root's features without being taken for notation."""
    own = row[g.PRESENT] & ~chart.geometry.tone
    symbol = segment_of(row, chart) if own.bit_count() > FEW_NODES else None
    if not symbol or not symbol[0].isalpha() or _NOT_IN_A_SYMBOL.search(symbol):
        return None
    if chart.split_tone(symbol)[1] and not chart.sonority(symbol):
        return None  # an accent on an obstruent is not read as tone
    names = [name for level in chart.hierarchy.levels for name in (level.symbol, level.ascii)]
    if any(name in symbol for name in [*names, "/", "~", "μ"]):
        return None
    return symbol if chart.geometry.find(symbol) is None else None


def _tone_symbol(row: list[int], chart: Chart) -> str | None:
    """T, H, M or L, if that is all that a Root says of tone."""
    tonal = chart.geometry.tone
    if not row[g.PRESENT] & tonal or g.variables(row) & tonal:
        return None
    masks = (row[g.PRESENT] & tonal | 1, row[g.PLUS] & tonal)
    covers = tone.COVER_SYMBOLS.items()
    found = next((name for name, values in covers if chart.hang(signed(values)) == masks), None)
    return found if found and not chart.symbol(found) and not chart.geometry.find(found) else None


@lru_cache(maxsize=1 << 14)
def write_root(
    columns: tuple[int, ...], chart: Chart, ascii: bool = False, more: tuple[str, ...] = ()
) -> str:
    """A Root's row, or the tier in the top one, as a segment or a bundle with `more` terms."""
    row, geometry = list(columns), chart.geometry
    terms = ["nucleus"] if row[g.FLAGS] & g.HEAD else []
    symbol, cover = _symbol(row, chart), _tone_symbol(row, chart)
    if not symbol or (ascii and not symbol.isascii()):
        symbol = cover
        for name, value in features_of(row, chart).items():
            bit = geometry.index(name)
            if cover and geometry.tone >> bit & 1:
                continue
            if ascii and value[-1:] in list(g.GREEK):
                value = f"{value[:-1]}{GREEK_NAMES[g.GREEK.index(value[-1])]} "
            index = _index(row, bit, chart)
            terms.append(name + index if index else value + name)
    if symbol and not terms and not more:
        return symbol + _index(row, 0, chart)
    return f"[{' '.join([*terms, *filter(None, [symbol]), *more])}]{_index(row, 0, chart)}"
