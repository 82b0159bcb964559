"""Which rows of a sheet make up each output, and which outputs each tableau."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from breeder.maxent.formats.sheets import Sheet
from breeder.maxent.tableaux import Matrix, Tableaux

Key = tuple[str, str, str]  # a tableau's input, item and speaker
Output = tuple[str, float, list[int]]  # its name, its frequency or NaN, and the rows of its parses

NULL_PARSE = "∅"  # a candidate that has a frequency and marks, but no segments
_NOT_A_CANDIDATE = "Delete the row if it holds totals or weights."


class Grouping:
    """Tableaux without marks. `rows` are the source's, with each output's parses together."""

    def __init__(self, tableaux: Iterable[tuple[Key, list[Output]]]) -> None:
        self.keys: list[Key] = []
        self.sizes: list[int] = []
        self.outputs: list[str] = []
        self.counts: list[float] = []
        self.rows_per_output: list[int] = []
        self.rows: list[int] = []
        for key, outputs in tableaux:
            self.keys.append(key)
            self.sizes.append(len(outputs))
            for output, count, parses in outputs:
                self.outputs.append(output)
                self.counts.append(0.0 if math.isnan(count) else count)
                self.rows_per_output.append(len(parses))
                self.rows += parses

    def with_marks(
        self, marks: Matrix, constraints: Iterable[str], parses: Sequence[str] | None
    ) -> Tableaux:
        """`marks` are in the order of `rows`, and `parses` in that of the source."""
        inputs, items, speakers = zip(*self.keys, strict=True)
        return Tableaux.from_arrays(
            marks,
            self.counts,
            self.sizes,
            rows_per_output=self.rows_per_output,
            constraints=constraints,
            inputs=inputs,
            outputs=self.outputs,
            parses=parses and [parses[row] for row in self.rows],
            items=items if any(items) else None,
            speakers=speakers if any(speakers) else None,
        )


def tableaux_in(sheet: Sheet) -> Iterator[tuple[Key, list[Output]]]:
    """Tableaux that share an input's name stay apart: each is a trial of its own."""
    outputs_in = _outputs_with_parses if "hidden" in sheet.labels else _plain_outputs
    for key, span in _spans(sheet):
        if not (outputs := outputs_in(sheet, span)):
            raise sheet.error(span[0], "input", f"{key[0]!r} has no candidates.")
        yield key, outputs


def _spans(sheet: Sheet) -> Iterator[tuple[Key, Sequence[int]]]:
    """The key and the rows of each tableau. Unless a candidate recurs, they may be scattered."""
    outputs = sheet.labels["output"]
    inputs = sheet.labels.get("input")
    labels = (_filled_down(sheet, role) for role in ("input", "item", "speaker"))
    keys: list[Key] = list(zip(*labels, strict=True))
    candidates = list(zip(outputs, sheet.labels.get("hidden", outputs), strict=True))
    is_full = inputs is not None and all(inputs) and all(outputs)
    if inputs is None or (is_full and len(set(zip(keys, candidates, strict=True))) == len(keys)):
        gathered = defaultdict(list)
        for row, key in enumerate(keys):
            gathered[key].append(row)
        for previous, rows in pairwise(gathered.values()) if inputs else ():
            _check_spelling(sheet, rows, previous)
        yield from gathered.items()
        return
    earlier: dict[Key, range] = {}
    start, seen = 0, {candidates[0]}
    for index in range(1, len(inputs) + 1):
        # Where an input stands on every row, the next trial shows by a candidate's return.
        if keys[index : index + 1] == [keys[start]] and (
            not inputs[index] or (inputs[index - 1] and candidates[index] not in seen)
        ):
            seen.add(candidates[index])
            continue
        key, span = keys[start], range(start, index)
        if key in earlier and inputs[index - 1]:
            _check_trial(sheet, span, earlier[key])
        if start and inputs[start - 1]:
            _check_spelling(sheet, span, earlier[keys[start - 1]])
        earlier[key] = span
        yield key, span
        start, seen = index, set(candidates[index : index + 1])


def _filled_down(sheet: Sheet, role: str) -> list[str]:
    """A column in which a blank continues the label above, or all blanks if there is none."""
    if role not in sheet.labels:
        return [""] * len(sheet.frequencies)
    if not sheet.labels[role][0]:
        raise sheet.error(0, role, f"the first candidate has no {role}.")
    filled = list(sheet.labels[role])
    for row in range(1, len(filled)):
        filled[row] = filled[row] or filled[row - 1]
    return filled


def _check_trial(sheet: Sheet, span: range, earlier: range) -> None:
    """Refuse rows that look less like another trial than like strays from an earlier tableau."""
    name, outputs = sheet.labels["input"][span.start], sheet.labels["output"]
    adjacent = earlier.stop == span.start
    if adjacent and len(span) != len(earlier):
        message = f"{outputs[span.start]!r} is listed twice for {name!r}."
        raise sheet.error(span.start, "output", message)
    shared = {outputs[row] for row in span} & {outputs[row] for row in earlier}
    if not shared or (len(span) == 1) != (len(earlier) == 1):
        raise sheet.error(
            span.start,
            "input",
            f"{name!r} has other candidates further up. Put the rows of a tableau together, "
            "or give each tableau an input of its own.",
        )


def _check_spelling(sheet: Sheet, span: Sequence[int], previous: Sequence[int]) -> None:
    """Refuse a lone row whose input is that of its neighbours, typed a little differently."""
    names = [sheet.labels["input"][each[0]] for each in (previous, span)]
    if min(len(span), len(previous)) == 1 and names[0] != names[1]:
        loose = {unicodedata.normalize("NFKC", name).casefold().rstrip(".") for name in names}
        if len(loose) == 1:
            message = f"{names[1]!r} follows {names[0]!r}, which leaves a candidate with no rival."
            raise sheet.error(span[0], "input", f"{message} Spell the input alike.")


def _plain_outputs(sheet: Sheet, span: Sequence[int]) -> list[Output]:
    found = []
    for row in span:
        if output := sheet.labels["output"][row]:
            found.append((output, float(sheet.frequencies[row]), [row]))
        elif not math.isnan(sheet.frequencies[row]) and sheet.has_marks[row]:
            found.append((NULL_PARSE, float(sheet.frequencies[row]), [row]))
        elif row != span[0] or not _is_bare(sheet, row):
            problem = f"this candidate has no name. Call it {NULL_PARSE} if it is empty."
            raise sheet.error(row, "output", f"{problem} {_NOT_A_CANDIDATE}")
    return found


def _outputs_with_parses(sheet: Sheet, span: Sequence[int]) -> list[Output]:
    """hgR repeats an output and its frequency on each parse; Prickett gives them a row above."""
    outputs, hidden = sheet.labels["output"], sheet.labels["hidden"]
    counts: dict[str, float] = {}
    parses: dict[str, list[int]] = {}
    output = ""
    first = span[0]
    staircase = not outputs[first] and not hidden[first] and _is_bare(sheet, first)
    for row in span[1:] if staircase else span:
        output = outputs[row] or output
        if not output:
            raise sheet.error(row, "output", f"this parse has no output. {_NOT_A_CANDIDATE}")
        count, known = float(sheet.frequencies[row]), counts.get(output, math.nan)
        if math.isnan(known):
            counts[output] = count
        elif not math.isnan(count) and count != known:
            raise sheet.error(
                row,
                "frequency",
                f"{output!r} has the frequency {count:g} here and {known:g} above. "
                "All parses of an output share one frequency: repeat it, or leave it blank.",
            )
        parses_follow = row != span[-1] and not outputs[row + 1]
        if hidden[row] or not outputs[row] or sheet.has_marks[row]:
            parses.setdefault(output, []).append(row)
        elif not parses_follow:
            if staircase:
                raise sheet.error(row, "hidden", f"{output!r} has no parses below it.")
            parses.setdefault(output, []).append(row)
    return [(output, counts[output], rows) for output, rows in parses.items()]


def _is_bare(sheet: Sheet, row: int) -> bool:
    return math.isnan(sheet.frequencies[row]) and not sheet.has_marks[row]
