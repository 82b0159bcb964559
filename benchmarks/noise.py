"""Whether `breeder suggest` is fooled by words that differ at random, and still finds what is there.

Speakers keep or drop the last consonant of a word. The user's grammar has a general rate, and
another after a nasal. Each word also leans its own way, with some SD on the log-odds.
"""

import itertools
import os
import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import expit

import breeder
from benchmarks.missing import shaped
from breeder import maxent
from breeder.search.suggestions import Suggestions

DATA_SETS = int(os.environ.get("DATA_SETS", 200))  # of each kind with nothing missing
FIRST_SEED = 1_000_000  # Lower seeds were used in design.
OWN = ["*C#", "Max", "*[+nas]C#"]
PLANTED = [
    "*[+voice -son]#",
    "*[-son Lab]#",
    "*[+strid]#",
    "*[+high]C#",
    "*[-son Dor]#",
    "*[-cont]#",
]
PLANTED_WEIGHT = 2.0


class Kind(NamedTuple):
    words: int
    tokens: int
    sd: float

    def __str__(self) -> str:
        return f"{self.words} words of {self.tokens} tokens, SD {self.sd:g}"


KINDS = [Kind(*each) for each in itertools.product([30, 150], [5, 60], [0, 0.4, 1])]


def answered(kind: Kind, seed: int, planted: str | None = None) -> maxent.Tableaux:
    """The tableaux, with the planted constraint's column if there is one."""
    rng, draws = random.Random(seed), np.random.default_rng(seed)
    words: dict[str, dict[str, int]] = {}
    while len(words) < kind.words:
        word = "".join(shaped(rng, "CVC CVC CVnC CVCVC CVlC", C="ptkbdɡszfvʃ", V="aeiou"))
        words[word] = {word: 1, word[:-1]: 1}
    tableaux = maxent.tableaux_from_words(words, [*OWN, planted] if planted else OWN)
    # Dropping the last consonant of a cluster leaves another, so Max alone sets that rate.
    weights = [*draws.uniform(0, 2, len(OWN)), PLANTED_WEIGHT][: len(tableaux.constraints)]
    keeping, dropping = (tableaux.marks @ weights).reshape(-1, 2).T
    kept = draws.binomial(kind.tokens, expit(draws.normal(dropping - keeping, kind.sd)))
    return tableaux.with_counts(np.column_stack([kept, kind.tokens - kept]).ravel())


def is_found(tableaux: maxent.Tableaux, found: Suggestions) -> bool:
    """Whether the first suggestion can stand in exactly for the last column, the planted one."""
    if not found:
        return False
    given, planted = (
        np.diff(marks, axis=0)[::2] for marks in (found.tableaux.marks, tableaux.marks)
    )
    given, planted = given[:, : len(OWN) + 1], planted[:, -1]
    return bool(np.allclose(given @ np.linalg.lstsq(given, planted)[0], planted))


def run(data: Path | None, scratch: Path) -> Iterator[tuple[str, object]]:
    seeds = itertools.count(FIRST_SEED)
    for kind in KINDS:
        own = itertools.islice(seeds, DATA_SETS)
        alarms = sum(bool(breeder.suggest(answered(kind, seed), seed=seed)) for seed in own)
        yield f"{kind}: false alarms", f"{alarms} of {DATA_SETS}"
