"""From a word list to a result folder."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from statistics import median
from textwrap import shorten
from typing import Any, Unpack

import msgspec
import numpy as np
import tomli_w

from breeder.experiment import documents
from breeder.experiment.loading import run_seed
from breeder.experiment.wordlists import read_lexicon
from breeder.runs import layout
from breeder.runs.folder import Folder
from breeder.runs.job import Checkpoint, Job, Options, carry_out
from breeder.runs.results import Results
from breeder.runs.user_code import digests_of_code
from breeder.search.lexicons.learner import LexiconLearner
from breeder.search.lexicons.lexicon import Lexicon
from breeder.search.lexicons.measuring import records
from breeder.search.settings import LexiconSettings, lexicon_settings
from breeder.wording import aligned, with_error
from phonology.features.chart import Chart
from phonology.grammar import Grammar
from phonology.tables import read_table, table_bytes, write_table, write_text

COLUMNS = ("constraint", "weight", "observed", "expected", "expected_error", "exceptions")
DIGITS, MOST_SHOWN = 4, 15


def learn(
    words: str | Path | Mapping[str, float] | Iterable[str],
    out: str | Path,
    settings: Mapping[str, Any] | None = None,
    *,
    features: str | Path | Chart | None = None,
    columns: Mapping[str, str] | None = None,
    alphabet: str | None = None,
    spellings: Mapping[str, str] | None = None,
    language: str | None = None,
    **options: Unpack[Options],
) -> Results:
    """Breed a grammar from a lexicon, and save it in a folder.

    Parameters
    ----------
    words : str, Path, iterable or mapping
        A file, a list of words, or words with their frequencies.
    out : str or Path
        The folder for the results.
    settings : mapping, optional
        Changes to the defaults, as in `{"seed": 1, "tiers": ["V"]}`.
    features : str, Path or Chart, optional
        A feature chart. Without one, the words are IPA.
    columns : mapping, optional
        Which column has the "word", "frequency", "label" or "language".
    alphabet : str, optional
        "IPA", "ARPAbet" or "X-SAMPA".
    spellings : mapping, optional
        What is typed and the segments that it stands for, as in `{"sz": "ʂ", "ts": "t s"}`.
    language : str, optional
        Which to take from a table of several.
    **options
        `jobs`, `resume`, `overwrite`, `progress` and the rest, as in `breeder.run`.
    """
    chosen = lexicon_settings(settings)
    entries = read_lexicon(
        words, features, columns=columns, alphabet=alphabet, spellings=spellings, language=language
    )
    lexicon = Lexicon(entries, chosen.kind)
    chosen = msgspec.structs.replace(chosen, kind=lexicon.kind)
    job = _LexiconJob(lexicon, chosen, options.get("progress", False))
    job.inputs = [Path(given) for given in (words, features) if isinstance(given, str | Path)]
    return carry_out(job, out, **options)


class _LexiconJob(Job):
    kind = layout.LEXICON_KIND
    outputs = (layout.TABLE, layout.SUMMARY)

    def __init__(self, lexicon: Lexicon, settings: LexiconSettings, progress: bool) -> None:
        self.learner = LexiconLearner(lexicon, settings, progress and settings.runs == 1)
        self.name, self.chart, self.runs = lexicon.name, lexicon.chart, settings.runs
        document = msgspec.to_builtins(settings)
        self.settings = documents.flattened(document)
        self.sources = digests_of_code(settings, Path.cwd())
        entries = zip(
            (w.text for w in lexicon.words), map(_number, lexicon.frequencies), strict=True
        )
        self.definition = {
            layout.LEXICON_SETTINGS: tomli_w.dumps(document).encode(),
            layout.LEXICON: table_bytes(["word", "frequency"], entries),
        }

    def run(self, number: int, checkpoint: Checkpoint) -> layout.Files:
        learner, lexicon = self.learner, self.learner.lexicon
        seed = run_seed(learner.settings.seed, number)
        outcome = learner.learn(seed)
        grammar, trials, sizes = (
            outcome.grammar,
            outcome.curve["trial"],
            np.diff(outcome.history.bounds),
        )
        accuracy, perplexity = (
            outcome.curve[n].round(DIGITS).tolist() for n in ("accuracy", "perplexity")
        )
        result = {
            "run": number,
            "seed": seed,
            "accuracy": accuracy[-1],
            "perplexity": perplexity[-1],
            "accuracy_as_bred": accuracy[-2],
            "perplexity_as_bred": perplexity[-2],
            "held_out": round(float(learner.held_out(seed).sum() / lexicon.tokens.sum()), DIGITS),
            "trials": int(trials[-1]),
            "grammar_size": len(grammar.trees),
        }
        curve = zip(trials.tolist(), accuracy, sizes.tolist(), strict=True)
        return {
            layout.RESULT: layout.as_json(result),
            layout.CURVE: table_bytes(["trial", "accuracy", "grammar_size"], curve),
            layout.CONSTRAINTS: table_bytes(
                COLUMNS, _rows(grammar.heaviest_first(), lexicon, seed)
            ),
            layout.HISTORY: outcome.history.to_bytes(),
        }

    def summarise(self, folder: Folder, draft: Path) -> None:
        results = Results(folder.path)
        rows = [results.result(number + 1) for number in range(self.runs)]
        write_table(draft / layout.TABLE, list(rows[0]), (row.values() for row in rows))
        lines = [*self._fit(rows), "", *self._constraints(results)]
        write_text(draft / layout.SUMMARY, "\n".join(lines) + "\n")

    def _fit(self, rows: list[dict[str, Any]]) -> Iterator[str]:
        lexicon, middle = (
            self.learner.lexicon,
            {key: median(r[key] for r in rows) for key in rows[0]},
        )
        segments, total = len(lexicon.inventory.symbols), lexicon.frequencies.sum()
        repeats = f" ({total:,.0f} in all)" * bool(total > len(lexicon))
        yield f"{lexicon.name}: {len(lexicon):,} {lexicon.kind}{repeats}"
        yield _KINDS[lexicon.kind]
        yield from lexicon.notes
        if unused := " ".join(lexicon.unused):
            yield shorten(f"In no word, but offered in losers: {unused}", 200, placeholder=" …")
        tested = f"the {middle['held_out']:.0%} of the lexicon that was held out"
        tested = tested if middle["held_out"] else "the training words, for none was held out"
        yield f"\nOn {tested}" + f" (medians of {len(rows)} runs)" * (len(rows) > 1) + ":"
        yield "  accuracy  perplexity"
        yield f"{0.5:10.3f}{segments:12.1f}  with no constraints"
        stages = {"_as_bred": f"as bred, tendencies included (generation {rows[0]['trials'] - 1})"}
        stages |= {"": "with the restrictions alone"} if self.learner.is_strict else {}
        for end, stage in stages.items():
            yield f"{middle['accuracy' + end]:10.3f}{middle['perplexity' + end]:12.1f}  {stage}"

    def _constraints(self, results: Results) -> Iterator[str]:
        table = read_table(results.file(None, layout.CONSTRAINTS))
        rows, title = list(table.records(*COLUMNS)), "The grammar" + " of run 1" * (self.runs > 1)
        if not rows:
            yield f"{title} is empty: nothing earned its price. Add words, or lower the price."
            return
        cells = [["weight", "observed", "expected", "constraint"]]
        for row in rows[:MOST_SHOWN]:
            weight, observed, *expected = (table.number(row, name) for name in COLUMNS[1:5])
            cells.append(
                [f"{weight:.2f}", f"{observed:,.0f}", with_error(*expected), row["constraint"]]
            )
        yield f"{title}, heaviest first:"
        yield from (f"  {line}" for line in aligned(cells, "rrrl").splitlines())
        if len(rows) > MOST_SHOWN:
            yield f"  and {len(rows) - MOST_SHOWN} more"


_KINDS = {
    "words": 'kind = "words": each counts as one word of the language.',
    "clusters": 'kind = "clusters": the list is taken to be complete, and sonority is presumed.',
}


def _number(value: float) -> float:
    return int(value) if value.is_integer() else float(value)


def _rows(grammar: Grammar, lexicon: Lexicon, seed: int) -> Iterator[tuple[object, ...]]:
    found = records(grammar, lexicon, np.random.default_rng(seed))
    for tree, weight, (observed, expected, error, exceptions) in zip(*grammar, found, strict=True):
        digits = 1 - int(np.floor(np.log10(error)))  # two of the error
        counts = (
            round(float(n), d) for n, d in ((observed, DIGITS), (expected, digits), (error, digits))
        )
        yield str(tree), float(weight), *map(_number, counts), "; ".join(exceptions)
