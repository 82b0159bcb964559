"""From a word list to a run folder."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Unpack

import msgspec
import numpy as np
import tomli_w
from tqdm import tqdm

from breeder.evolution.genotypes import Genotypes, end_to_end
from breeder.evolution.history import History, Recorder
from breeder.evolution.rng import new_rng
from breeder.experiment import documents
from breeder.experiment.loading import run_seed
from breeder.maxent.likelihood import one_thread
from breeder.runs import layout
from breeder.runs.folder import Folder
from breeder.runs.job import Checkpoint, Job, Options, carry_out
from breeder.runs.results import Results
from breeder.runs.user_code import digests_of_code
from breeder.search.lexicon import Entries, Lexicon
from breeder.search.measuring import HeldOut, records
from breeder.search.refitting import culled, keeps_only_restrictions, refitted
from breeder.search.respelling import Respeller
from breeder.search.search import Search
from breeder.search.settings import LexiconSettings, lexicon_settings
from breeder.search.summary import COLUMNS, summarise
from breeder.search.weighing import Grammar
from phonology.features.chart import Chart
from phonology.tables import table_bytes, write_table, write_text
from phonology.trees.tree import Tree

DIGITS = 4


def learn(
    words: str | Path | Entries,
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
        The name or number of the column of a role, as in `{"word": "IPA", "frequency": ""}`.
    alphabet : str, optional
        "IPA", "ARPAbet" or "X-SAMPA".
    spellings : mapping, optional
        What is typed and the segments that it stands for, as in `{"sz": "ʂ", "ts": "t s"}`.
    language : str, optional
        Which language to take from a table of several.
    **options
        `jobs`, `resume`, `overwrite`, `progress` and the rest, as in `breeder.run`.
    """
    chosen = lexicon_settings(settings)
    lexicon = Lexicon(
        words, features, columns=columns, alphabet=alphabet, spellings=spellings, language=language
    )
    job = _LexiconJob(lexicon, chosen, options.get("progress", False))
    job.inputs = [Path(given) for given in (words, features) if isinstance(given, str | Path)]
    return carry_out(job, out, **options)


class _LexiconJob(Job):
    kind = layout.LEXICON_KIND
    outputs = (layout.TABLE, layout.SUMMARY)

    def __init__(self, lexicon: Lexicon, settings: LexiconSettings, progress: bool) -> None:
        self.lexicon, self.chosen, self.progress = lexicon, settings, progress
        self.name, self.chart, self.runs = lexicon.name, lexicon.chart, settings.runs
        document = msgspec.to_builtins(settings)
        self.settings = documents.flattened(document)
        self.sources = digests_of_code(settings, Path.cwd())
        frequencies = (int(f) if f.is_integer() else f for f in lexicon.frequencies.tolist())
        entries = zip((word.text for word in lexicon.words), frequencies, strict=True)
        self.definition = {
            layout.LEXICON_SETTINGS: tomli_w.dumps(document).encode(),
            layout.LEXICON: table_bytes(["word", "frequency"], entries),
        }

    def run(self, number: int, checkpoint: Checkpoint) -> layout.Files:
        return _one_run(self.lexicon, self.chosen, number, self.progress and self.runs == 1)

    def summarise(self, folder: Folder, draft: Path) -> None:
        results = Results(folder.path)
        rows = [results.result(number + 1) for number in range(self.runs)]
        write_table(draft / layout.TABLE, list(rows[0]), (row.values() for row in rows))
        is_culled = keeps_only_restrictions(self.lexicon, self.chosen)
        write_text(draft / layout.SUMMARY, summarise(self.lexicon, results, rows, is_culled))


@one_thread()
def _one_run(
    lexicon: Lexicon, settings: LexiconSettings, number: int, progress: bool
) -> layout.Files:
    seed = run_seed(settings.seed, number)
    generator = np.random.default_rng(seed)
    aside = lexicon.held_out(settings.held_out, generator)
    search = Search(lexicon, lexicon.tokens - aside, settings, seed)
    test = HeldOut(lexicon, aside if aside.any() else lexicon.tokens, new_rng(seed + 1))
    grammars = {0: search.grammar}
    bar = {"total": settings.generations, "unit": "generation", "disable": not progress}
    for _ in tqdm(search.generations(), lexicon.name, **bar):
        if search.is_weighed:
            grammars[search.generation] = search.grammar
    # The fit is that of the restrictions before their last weights, which have seen every word.
    last, restrictions = settings.generations + 1, culled(search)
    curve = [
        (trial, round(test.accuracy(grammar), DIGITS), len(grammar.genomes))
        for trial, grammar in (grammars | {last: restrictions}).items()
    ]
    grammars[last] = refitted(search, restrictions)
    grammars = _respelled(grammars, lexicon, len(search.given.constraints))
    final = grammars[last]
    result = {
        "run": number,
        "seed": seed,
        "accuracy": curve[-1][1],
        "perplexity": round(test.perplexity(restrictions), DIGITS),
        "accuracy_as_bred": curve[-2][1],
        "perplexity_as_bred": round(test.perplexity(grammars[last - 1]), DIGITS),
        "held_out": round(float(aside.sum() / lexicon.tokens.sum()), DIGITS),
        "trials": last,
        "grammar_size": len(final.genomes),
    }
    return {
        layout.RESULT: layout.as_json(result),
        layout.CURVE: table_bytes(["trial", "accuracy", "grammar_size"], curve),
        layout.CONSTRAINTS: _constraints(final, lexicon, generator),
        layout.HISTORY: _history(grammars, lexicon.chart).to_bytes(),
    }


def _respelled(grammars: dict[int, Grammar], lexicon: Lexicon, given: int) -> dict[int, Grammar]:
    """The first constraints are the user's, and keep their features."""
    bred = {each.tobytes(): each for kept in grammars.values() for each in kept.genomes[given:]}
    plain = dict(zip(bred, map(Respeller(lexicon.inventory), bred.values()), strict=True))
    return {
        trial: kept._replace(
            genomes=kept.genomes[:given] + [plain[each.tobytes()] for each in kept.genomes[given:]]
        )
        for trial, kept in grammars.items()
    }


def _constraints(grammar: Grammar, lexicon: Lexicon, generator: np.random.Generator) -> bytes:
    order = np.argsort(-grammar.weights, kind="stable")
    genomes, weights = [grammar.genomes[at] for at in order], grammar.weights[order].tolist()
    rows = (
        (
            str(Tree.from_genome(genome, lexicon.chart)),
            round(weight, DIGITS),
            int(observed) if observed.is_integer() else round(observed, DIGITS),
            round(expected, 1),
            "; ".join(exceptions),
        )
        for genome, weight, (observed, expected, exceptions) in zip(
            genomes, weights, records(genomes, lexicon, generator), strict=True
        )
    )
    return table_bytes(COLUMNS, rows)


def _history(grammars: Mapping[int, Grammar], chart: Chart) -> History:
    recorder, genotypes = Recorder(max(grammars), 0), Genotypes()
    for trial, grammar in grammars.items():
        numbers, places = np.unique(
            genotypes.add(*end_to_end(grammar.genomes)), return_inverse=True
        )
        weights = np.bincount(places, grammar.weights).round(DIGITS).astype(float)
        recorder.keep(trial, genotypes, numbers, weights)
    return History(recorder.arrays(1.0), chart)
