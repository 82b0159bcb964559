"""Writing a tree in the text notation. `phonology.trees.parser` reads it back."""

import re
from functools import lru_cache

from phonology.features.chart import Chart
from phonology.features.geometry import GREEK_NAMES, bits
from phonology.trees import genome as g
from phonology.trees.packing import faithfulness_names, value_of
from phonology.trees.symbols import FEW_NODES, segment_of

_SUBSCRIPTS = str.maketrans("123", "₁₂₃")
_TO_ASCII = str.maketrans(
    {"σ": "sigma", "ω": "omega", "…": "...", "∅": "0", "ˈ": "^", "≠": "!"}
    | {subscript: f"={index}" for index, subscript in enumerate("₁₂₃", 1)}
)
_NEEDLESS_SPACE = re.compile(r"(?<=\]) (?=[][])|(?<=\[σ) (?=\[)")
_NOT_IN_A_SYMBOL = re.compile(r"[][σω#.…^ˈ=!≠_+,;₀-₉−–‑∗𝜎⋯-]|sigma|omega|^(on|nucleus)$", re.I)


@lru_cache(maxsize=8)
def borrowed_signs(chart: Chart) -> str:
    """The notation's optional ASCII signs that the chart uses in its segments, which then win."""
    return "".join(sign for sign in "0$'’‘" if any(sign in symbol for symbol in chart.table))


def write(genome: g.Genome, chart: Chart, ascii: bool = False) -> str:
    """The notation for a genome."""
    rows = genome.tolist()
    top = rows[0]
    if top[g.KIND] == g.FAITHFULNESS:
        return faithfulness_names(chart.geometry)[top[g.PRESENT]]

    def mark(text: str) -> str:
        if ascii and "0" in borrowed_signs(chart):
            text = text.replace("∅", "ω")
        return text.translate(_TO_ASCII) if ascii else text

    def run(parent: int) -> list[str]:
        pieces = []
        for at in g.dependents(rows, parent):
            pieces += [mark("…")] * bool(rows[at][g.FLAGS] & g.SKIP)
            if rows[at][g.KIND] == g.ROOT:
                pieces.append(write_root(tuple(rows[at]), chart, ascii))
            else:
                pieces += syllable(at)
        return pieces

    def syllable(at: int) -> list[str]:
        row = rows[at]
        left, right, head = (row[g.FLAGS] & flag for flag in (g.LEFT, g.RIGHT, g.HEAD))
        stress, index = "ˈ" * bool(head), _index(row, 0, chart)
        roots = run(at)
        if not (roots or left or right):
            return [mark(f"{stress}σ{index}")]
        opening = [mark(f"{stress}[σ")] + [mark("…")] * (not left)
        closing = [mark("…")] * (not right) + [mark(f"]σ{index}")]
        # As in *[-voice]]σ, a loose edge at the end of the whole pattern goes unwritten.
        if roots and right and not (left or head or at > 1 or top[g.FLAGS] & g.LEFT):
            opening = []
        is_last = at + row[g.SPAN] == len(rows)
        if roots and left and is_last and not (right or index or top[g.FLAGS] & g.RIGHT):
            closing = []
        return opening + (roots or [mark("∅")]) + closing

    left, right = (["#"] * bool(top[g.FLAGS] & flag) for flag in (g.LEFT, g.RIGHT))
    body = " ".join(left + (run(0) or [mark("∅" if left or right else "ω")]) + right)
    body = _NEEDLESS_SPACE.sub("", body)
    tier = f" on tier {write_root(tuple(top), chart, ascii)}" if top[g.PRESENT] else ""
    return ("+" if top[g.FLAGS] & g.REWARD else "*") + body + tier


def _index(row: list[int], bit: int, chart: Chart) -> str:
    index = value_of(row, bit, chart.geometry).get("index", "")
    return index.replace("-", "≠").translate(_SUBSCRIPTS)


def _symbol(row: list[int], chart: Chart) -> str | None:
    """The segment that can stand for a Root's features without being taken for notation."""
    symbol = segment_of(row, chart) if row[g.PRESENT].bit_count() > FEW_NODES else None
    if not symbol or not symbol[0].isalpha() or _NOT_IN_A_SYMBOL.search(symbol):
        return None
    return symbol if chart.geometry.find(symbol) is None else None


@lru_cache(maxsize=1 << 14)
def write_root(columns: tuple[int, ...], chart: Chart, ascii: bool = False) -> str:
    """A Root's row, or the tier in a PrWd's, as a bundle of features or a segment."""
    row, geometry = list(columns), chart.geometry
    present = row[g.PRESENT]
    terms = ["nucleus"] * bool(row[g.FLAGS] & g.HEAD)

    def index(bit: int) -> str:
        text = _index(row, bit, chart)
        return text.translate(_TO_ASCII) if ascii else text

    symbol = _symbol(row, chart)
    if symbol and (symbol.isascii() or not ascii):
        return (f"[nucleus {symbol}]" if terms else symbol) + index(0)
    for bit in bits(present & ~1):
        name = geometry.names[bit]
        if geometry.is_binary(bit):
            value = value_of(row, bit, geometry)["value"]
            if ascii and value[-1] in g.GREEK:
                value = f"{value[:-1]}{GREEK_NAMES[g.GREEK.index(value[-1])]} "
            terms.append(value + name)
        elif g.letter(row, bit) or not present & geometry.below[bit]:
            terms.append(name + index(bit))
    return f"[{' '.join(terms)}]{index(0)}"
