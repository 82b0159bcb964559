"""Whether `breeder suggest` is fooled by words that differ at random, and finds what is there.

Speakers keep or drop the last consonant of a word. Besides what the grammar says, each word leans
its own way, with some SD on the log-odds.
"""

import itertools
import random
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import expit

import breeder
from benchmarks.missing import GRAMMARS, sampled, shaped
from breeder import maxent
from breeder.maxent.resampling import drawn_responses
from breeder.search.suggestions import Suggestions

INTACT, PLANTINGS, OTHERS = 200, 24, 40  # data sets of each kind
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


def in_phrases(seed: int) -> maxent.Tableaux:
    """20 words, each before three others. A word keeps its lean, with SD 1."""
    plain, draws = answered(Kind(20, 1, 0), seed), np.random.default_rng(seed)
    phrases = [(word, after) for word in plain.inputs for after in ("buk", "end", "lap")]
    kept = draws.binomial(30, expit(draws.normal(0, 1, len(plain)))[:, None], (len(plain), 3))
    return maxent.Tableaux.from_arrays(
        [[1, 0], [0, 1]] * len(phrases),
        np.column_stack([kept.ravel(), 30 - kept.ravel()]).ravel(),
        2,
        inputs=[f"{word}#{after}" for word, after in phrases],
        outputs=[f"{form}#{after}" for word, after in phrases for form in (word, word[:-1])],
    )


def by_speakers(seed: int) -> maxent.Tableaux:
    """10 speakers answer 30 words once each. Words and speakers lean, each with SD 1."""
    plain, draws = answered(Kind(30, 1, 0), seed), np.random.default_rng(seed)
    kept = draws.binomial(1, expit(draws.normal(size=(10, 1)) + draws.normal(size=30))).ravel()
    return maxent.Tableaux.from_arrays(
        np.tile(plain.marks, (10, 1)),
        np.column_stack([kept, 1 - kept]).ravel(),
        2,
        inputs=list(plain.inputs) * 10,
        outputs=list(plain.outputs) * 10,
        speakers=[str(speaker) for speaker in range(10) for _ in range(30)],
    )


def with_many_candidates(seed: int) -> maxent.Tableaux:
    """The six grammars of `missing`. The log-odds of any two candidates have noise of SD 1."""
    kind, grammar = list(GRAMMARS.items())[seed % len(GRAMMARS)]
    tableaux, draws = sampled(kind, seed), np.random.default_rng(seed)
    harmony = draws.normal(tableaux.marks @ -np.array([*grammar.values()]), np.sqrt(0.5))
    counts = drawn_responses(tableaux.outputs_by_tableau, np.exp(harmony), tableaux.totals, draws)
    return tableaux.with_counts(counts)


def run(data: Path | None, scratch: Path) -> Iterator[tuple[str, object]]:
    seeds = itertools.count(FIRST_SEED)

    def alarms(make: Callable[[int], maxent.Tableaux], count: int) -> str:
        own = itertools.islice(seeds, count)
        return f"{sum(bool(breeder.suggest(make(seed), seed=seed)) for seed in own)} of {count}"

    for kind in KINDS:
        yield f"{kind}: false alarms", alarms(partial(answered, kind), INTACT)
        suggested = exact = 0
        for seed in itertools.islice(seeds, PLANTINGS):
            planted = PLANTED[seed % len(PLANTED)]
            tableaux = answered(kind, seed, planted)
            found = breeder.suggest(tableaux.without(planted), seed=seed)
            suggested, exact = suggested + bool(found), exact + is_found(tableaux, found)
        yield f"{kind}: planted", f"{suggested} of {PLANTINGS} suggested, {exact} exactly"
    for make in (in_phrases, by_speakers, with_many_candidates):
        yield f"{make.__name__.replace('_', ' ')}: false alarms", alarms(make, OTHERS)
