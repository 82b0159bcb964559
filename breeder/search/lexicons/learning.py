"""From a word list to a result folder."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from statistics import median
from textwrap import shorten
from typing import Any, Unpack

import msgspec
import numpy as np

from breeder.document import Block, Document, Paragraph, Table
from breeder.document.blocks import NOTATION, NUMBER, TEXT
from breeder.experiment import documents
from breeder.experiment.wordlists import read_lexicon
from breeder.runs import layout
from breeder.runs.folder import Folder
from breeder.runs.job import Options, carry_out
from breeder.runs.results import Results
from breeder.search.job import DIGITS, Finding, SearchJob, write_summary
from breeder.search.lexicons.learner import LexiconLearner
from breeder.search.lexicons.lexicon import Lexicon
from breeder.search.lexicons.measuring import records
from breeder.search.settings import LexiconSettings
from breeder.wording import with_error
from phonology.describing.classes import distinct_classes
from phonology.describing.description import describe
from phonology.features.chart import Chart
from phonology.grammar import Grammar
from phonology.tables import TableSource, read_table, table_bytes
from phonology.trees.parser import parse

COLUMNS = ("constraint", "weight", "observed", "expected", "expected_error", "exceptions")
MOST_SHOWN, MOST_LISTED = 15, 8  # constraints, and segments of a class


def learn(
    words: TableSource,
    out: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    *,
    features: str | Path | Chart | None = None,
    columns: Mapping[str, str] | None = None,
    alphabet: str | None = None,
    spellings: Mapping[str, str] | None = None,
    language: str | None = None,
    **options: Unpack[Options],
) -> Results:
    """Breed a grammar from a lexicon.

    Parameters
    ----------
    words : path, table, iterable or mapping
        A file, a data frame, a list of words, or words with their frequencies.
    settings : mapping, optional
        Changes to the defaults, as in `{"seed": 1, "tiers": ["V"]}`.
    features : str, Path or Chart, optional
        A feature chart. Without one, the words are IPA.
    columns : mapping, optional
        Which column has the "word", "frequency", "label" or "language".
    alphabet, spellings : optional
        As in `phonology.chart_for`.
    language : str, optional
        Which to take from a table of several.
    out, **options
        The folder, `jobs`, `resume`, `overwrite`, `progress` and the rest, as in `breeder.run`.
    """
    reading = {"alphabet": alphabet, "spellings": spellings, "language": language}
    job = lexicon_job(words, settings, features, columns=columns, **reading)
    return carry_out(job, out, **options)


def lexicon_job(
    words: TableSource,
    settings: Mapping[str, Any] | None,
    features: str | Path | Chart | None = None,
    **reading: Any,
) -> "LexiconJob":
    """The job of `learn`, which `compare` makes for each condition."""
    chosen = documents.changed(LexiconSettings(), settings)
    lexicon = Lexicon(read_lexicon(words, features, **reading), chosen.kind)
    chosen = msgspec.structs.replace(chosen, kind=lexicon.kind)
    return LexiconJob(lexicon, chosen, [words, features])


class LexiconJob(SearchJob):
    kind = layout.LEXICON_KIND
    held_out_meaning = "the probability that a held-out word is preferred to a near miss."

    def __init__(self, lexicon: Lexicon, settings: LexiconSettings, given: list[object]) -> None:
        texts, frequencies = (w.text for w in lexicon.words), map(_number, lexicon.frequencies)
        saved = table_bytes(["word", "frequency"], zip(texts, frequencies, strict=True))
        super().__init__(lexicon.name, lexicon.chart, settings, {layout.LEXICON: saved}, given)
        self.learner = LexiconLearner(lexicon, settings)

    def find(self, seed: int) -> Finding:
        learner, lexicon = self.learner, self.learner.lexicon
        learner.progress = self.progress
        outcome = learner.learn(seed)
        accuracy, perplexity = outcome.curve["accuracy"], outcome.curve["perplexity"]
        share = learner.held_out(seed).sum() / lexicon.tokens.sum()
        figures = {
            "perplexity": perplexity[-1],
            "accuracy_as_bred": accuracy[-2],
            "perplexity_as_bred": perplexity[-2],
            "share_held_out": share,
        }
        rows = _rows(outcome.grammar.heaviest_first(), lexicon, seed)
        files = {layout.CONSTRAINTS: table_bytes(COLUMNS, rows)}
        return Finding(outcome, accuracy[-1] if share else None, outcome.cost, figures, files)

    def summarise(self, folder: Folder, draft: Path) -> None:
        results, lexicon = Results(folder.path), self.learner.lexicon
        title = f"{lexicon.name}: {len(lexicon):,} {lexicon.kind}"
        if (total := lexicon.frequencies.sum()) > len(lexicon):
            title += f" ({total:,.0f} in all)"
        notes = [_KINDS[lexicon.kind], *lexicon.notes]
        if unused := " ".join(lexicon.unused):
            note = f"In no word, but offered in losers: {unused}"
            notes.append(shorten(note, 200, placeholder=" …"))
        blocks = (Paragraph("\n".join(notes)), self._fit(results), self._constraints(results))
        write_summary(results, Document(title, blocks), draft)

    def _fit(self, results: Results) -> Table:
        runs = results.rows()

        def middle(*names: str) -> list[float]:
            return [median(run[name] for run in runs) for name in names]

        (share,) = middle("share_held_out")
        caption = f"On the {share:.0%} of the lexicon that was held out"
        if not share:
            caption = "On the training words, for none was held out"
        if self.runs > 1:
            caption += f" (medians of {self.runs} runs)"
        bred = f"as bred, tendencies included (generation {runs[0]['trials'] - 1})"
        rows: list[list[Any]] = [
            [0.5, float(len(self.learner.lexicon.inventory.symbols)), "with no constraints"],
            [*middle("accuracy_as_bred", "perplexity_as_bred"), bred],
        ]
        if self.learner.is_strict:
            rows.append([*middle("accuracy", "perplexity"), "with the restrictions alone"])
        formats = {"accuracy": ".3f", "perplexity": ".1f"}
        return Table(["accuracy", "perplexity", ""], rows, f"{caption}:", formats)

    def _constraints(self, results: Results) -> Block:
        table = read_table(results.file(None, layout.CONSTRAINTS))
        title = "The grammar of run 1" if self.runs > 1 else "The grammar"
        rows, evidence = [], self.learner.lexicon.examples
        for row in table.records(*COLUMNS):
            weight, observed, *expected = (table.number(row, name) for name in COLUMNS[1:5])
            tree = parse(row["constraint"], results.chart)
            classes = distinct_classes(tree, evidence.inventory)
            small = (c for c in classes if len(c.segments) <= MOST_LISTED)
            meaning = describe(tree, evidence, exact=True).name or "; ".join(
                str(each) for each in small if each.notation not in each.segments
            )
            rows.append([weight, round(observed), with_error(*expected), tree, meaning])
        if not rows:
            advice = "nothing earned its price. Add words, or lower the price."
            return Paragraph(f"{title} is empty: {advice}")
        header = ["weight", "observed", "expected", "constraint", "name, or small classes"]
        kinds = [NUMBER, NUMBER, NUMBER, NOTATION, TEXT]
        return Table(header, rows, f"{title}, heaviest first:", most=MOST_SHOWN, kinds=kinds)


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
