"""A grammar in words, for a terminal."""

import textwrap
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from breeder.analysis.inspection.study import Study
from breeder.wording import aligned, counted
from phonology.drawing.media import Drawing

if TYPE_CHECKING:
    from breeder.analysis.inspection.grammar import Entry, Grammar

TOP = 3  # constraints that are described in full
LEAST_ROWS, MOST_VARIANTS, MOST_RIVALS = 10, 5, 5
WIDTH = 100

_LABEL = 12  # columns
_NO_BREAK = "\N{NO-BREAK SPACE}"


def sentence(phrase: str) -> str:
    return f"{phrase[:1].upper()}{phrase[1:]}."


def heading(study: Study, run: int, trial: int) -> str:
    return f"{study.name}, run {run}, " + (
        f"after {study.unit} {trial}" if trial else "at the start"
    )


def describe(grammar: "Grammar", top: int, raw: bool, trees: bool) -> str:
    """A table of the heaviest constraints, and a paragraph on each of the first few."""
    head = heading(grammar.study, grammar.run, grammar.trial)
    head += "" if grammar.accuracy is None else f": accuracy {grammar.accuracy:.3f}"
    shown = grammar.active[: max(top, LEAST_ROWS)]
    parts = [
        "\n".join(filter(None, [head, grammar.note, _census(grammar)])),
        _table(shown) if shown else "",
        "\n".join(_remainder(grammar, len(shown))),
    ]
    parts += [_paragraph(entry, raw, trees) for entry in (grammar.active or list(grammar))[:top]]
    return "\n\n".join(filter(None, parts))


def _census(grammar: "Grammar") -> str:
    if grammar.study.is_lexicon:
        return counted(len(grammar), "constraint")
    trees = counted(sum(len(entry.members) for entry in grammar), "distinct tree")
    if copies := sum(entry.count or 0 for entry in grammar):
        trees = f"{counted(copies, 'micro-constraint')} ({trees})"
    return f"{trees} in {counted(len(grammar), 'macro-constraint')}"


def _table(entries: list["Entry"]) -> str:
    are_merged = any(len(entry.members) > 1 or entry.count for entry in entries)
    rows = [
        {
            "": entry.rank,
            "weight": f"{entry.weight:.2f}",
            "copies": entry.count,
            "trees": len(entry.members) if are_merged and not entry.macro.is_apart else None,
            "first seen": entry.first_trial,
            "accuracy lost": _formatted(entry.accuracy_lost, "z.3f"),
            "observed": entry.counts and f"{entry.counts.observed:,.10g}",
            "expected": entry.counts and _formatted(entry.counts.expected, ",.1f"),
            "constraint": str(entry.tree),
        }
        for entry in entries
    ]
    names = [name for name, cell in rows[0].items() if cell is not None]
    cells = ([row[name] for name in names] for row in rows)
    return aligned([names, *cells], "r" * (len(names) - 1) + "l")


def _formatted(number: float | None, style: str) -> str | None:
    return None if number is None else format(number, style)


def _remainder(grammar: "Grammar", shown: int) -> Iterator[str]:
    if lighter := grammar.active[shown:]:
        yield f"Lighter: {len(lighter):,} more, weighing {sum(e.weight for e in lighter):.2f}."
    if inert := [entry for entry in grammar if entry.is_inert]:
        weight = sum(entry.weight for entry in inert)
        yield f"Inert, marking all the words alike: {len(inert):,}, weighing {weight:.2f}."


def _paragraph(entry: "Entry", raw: bool, trees: bool) -> str:
    reading = entry.reading
    seen = (
        "" if entry.grammar.damage else f"first at {entry.grammar.study.unit} {entry.first_trial}"
    )
    if entry.since_trial != entry.first_trial:
        seen += f", and without a break since {entry.since_trial}"
    facts = {
        "Known as": ["; ".join(map(str, reading.names))],
        "Classes": [str(each) for each in reading.classes],
        "Marks": [reading.reach, _listed(reading.marked)],
        "Spares": [_listed(reading.spared)],
        "Seen": [seen],
        "More general": [_rivals(entry.more_general)],
        "Variants": _variants(entry),
        "Raw trees": [f"{weight:.2f}  {tree}" for tree, weight in entry.members] if raw else [],
    }
    lines = [f"{entry.rank}. {entry.tree}", *_wrapped("", [sentence(reading.gloss)], 0)]
    for label, texts in facts.items():
        lines += _wrapped(label, texts, _LABEL + 2)
    if trees:
        lines += ["", textwrap.indent(Drawing(entry.tree, captions=False).text(), "   ")]
    return "\n".join(lines)


def _variants(entry: "Entry") -> list[str]:
    if len(entry.variants) == 1:
        return []
    rows = []
    for variant in entry.variants[:MOST_VARIANTS]:
        word = entry.reading.word_against(variant.tree)
        notes = entry.grammar.study.reading(variant.tree).own_names
        notes += [f"differs on [{word.text}]"] if word else []
        rows.append([f"{variant.weight:.2f}", str(variant.tree), "; ".join(notes)])
    more = len(entry.variants) - len(rows)
    return aligned(rows, "rll").splitlines() + [f"and {more:,} more"] * bool(more)


def _rivals(entries: list["Entry"]) -> str:
    more = len(entries) - MOST_RIVALS
    named = _listed(entry.tree for entry in entries[:MOST_RIVALS])
    return f"{named} and {more:,} more" if more > 0 else named


def _listed(items: Iterable[object]) -> str:
    """With commas, which are then the only places where a line may break."""
    return ", ".join(str(item).replace(" ", _NO_BREAK) for item in items)


def _wrapped(label: str, texts: list[str], margin: int) -> list[str]:
    lines = [
        line.replace(_NO_BREAK, " ")
        for text in texts
        for line in textwrap.wrap(
            text, WIDTH - margin - 3, break_long_words=False, break_on_hyphens=False
        )
    ]
    return [f"   {label * (not at):{margin or ''}}{line}" for at, line in enumerate(lines)]
