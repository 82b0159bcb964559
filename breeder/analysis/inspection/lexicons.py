"""What a folder that was learned from a lexicon has in place of winners and losers."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from breeder.experiment.wordlists import WordList
from breeder.runs import layout
from breeder.runs.results import Results, reading
from phonology.describing.evidence import Evidence
from phonology.errors import InputError
from phonology.tables import read_table

MOST_WORDS = 10_000  # reading more would take longer than all the rest of an inspection

_CODE_BITS = 21


class Counts(NamedTuple):
    """A constraint's marks in a lexicon, how many were expected, and some words that earn them."""

    observed: float
    expected: float | None
    exceptions: list[str]


def read_counts(results: Results, run: int) -> dict[str, Counts]:
    """By the notation of each constraint that a run ended with."""
    with reading(results.file(run, layout.CONSTRAINTS)) as path:
        table = read_table(path)
        return {
            row["constraint"]: Counts(
                table.number(row, "observed"),
                table.number(row, "expected") if row["expected"] else None,
                [word for word in row["exceptions"].split("; ") if word],
            )
            for row in table.records("constraint", "observed", "expected", "exceptions")
        }


def examples(results: Results) -> tuple[Evidence, bool]:
    """Words to show constraints by, and whether they are the whole lexicon.

    A large one is sampled. The exceptions are added, and so is a word for each pair of adjacent
    characters, so that the rare segments are there.
    """
    texts = WordList(results.folder / layout.LEXICON).texts
    if len(texts) <= MOST_WORDS:
        return results.evidence, True
    codes = np.frombuffer("".join(texts).encode("utf-32-le"), np.uint32).astype(np.int64)
    firsts = np.unique(codes[:-1] << _CODE_BITS | codes[1:], return_index=True)[1]
    ends = np.cumsum([len(text) for text in texts])
    owners = np.unique(np.searchsorted(ends, np.r_[firsts, firsts + 1], "right"))
    chosen = {*texts[:: 2 * len(texts) // MOST_WORDS], *(texts[at] for at in owners.tolist())}
    for run in results.finished():
        with suppress(InputError):  # it is reported where the counts are shown
            chosen.update(
                w for counts in read_counts(results, run).values() for w in counts.exceptions
            )
    return Evidence((results.word(text) for text in texts if text in chosen), results.chart), False
