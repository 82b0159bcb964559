"""What came of a lexicon, in a few lines of text."""

from statistics import median
from typing import Any

from breeder.runs import layout
from breeder.runs.results import Results
from breeder.search.lexicon import Lexicon
from phonology.tables import read_table

COLUMNS = ("constraint", "weight", "observed", "expected", "exceptions")
MOST_CONSTRAINTS = 15


def summarise(
    lexicon: Lexicon, results: Results, rows: list[dict[str, Any]], is_culled: bool
) -> str:
    """`rows` are those of runs.csv. A grammar that is not culled has kept its tendencies."""
    middle = {name: median(row[name] for row in rows) for name in rows[0]}
    segments, total = len(lexicon.inventory.symbols), lexicon.frequencies.sum()
    repeats = f" ({total:,.0f} in all)" * bool(total > len(lexicon))
    tested = "the training words, for none was held out"
    if middle["held_out"]:
        tested = f"the {middle['held_out']:.0%} of the lexicon that was held out"
    lines = [
        f"{lexicon.name}: {len(lexicon):,} words{repeats}, {segments} segments",
        "",
        f"On {tested}" + f" (medians of {len(rows)} runs)" * (len(rows) > 1) + ":",
        "  accuracy  perplexity",
        f"{0.5:10.3f}{segments:12.1f}  with no constraints",
        f"{middle['accuracy_as_bred']:10.3f}{middle['perplexity_as_bred']:12.1f}  "
        f"as bred, tendencies included (generation {rows[0]['trials'] - 1})",
    ]
    if is_culled:
        lines.append(
            f"{middle['accuracy']:10.3f}{middle['perplexity']:12.1f}  with the restrictions alone"
        )
    lines += [
        "",
        *_constraints(results, "The grammar" if len(rows) == 1 else "The grammar of run 1"),
    ]
    lines += ["", *lexicon.notes]
    if lexicon.resyllabified:
        lines += [
            "",
            f"Syllables are found by sonority. That moved or added a boundary in "
            f"{lexicon.resyllabified:,} of the words.",
        ]
    return "\n".join(lines) + "\n"


def _constraints(results: Results, title: str) -> list[str]:
    table = read_table(results.file(None, layout.CONSTRAINTS))
    rows = list(table.records(*COLUMNS))
    if not rows:
        return [f"{title} is empty: no constraint earned its price. Add words, or lower the price."]
    lines = [f"{title}, heaviest first:", "  weight  observed  expected  constraint"]
    for row in rows[:MOST_CONSTRAINTS]:
        weight, observed, expected = (table.number(row, name) for name in COLUMNS[1:4])
        lines.append(f"{weight:8.2f}{observed:10,.0f}{expected:10,.0f}  {row['constraint']}")
    if len(rows) > MOST_CONSTRAINTS:
        lines.append(f"  and {len(rows) - MOST_CONSTRAINTS} more")
    return lines
