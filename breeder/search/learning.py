"""From a word list to a run folder."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import tomli_w
from tqdm import tqdm

from breeder.evolution.genotypes import Genotypes, end_to_end
from breeder.evolution.history import History, Recorder
from breeder.evolution.rng import new_rng
from breeder.experiment.loading import run_seed
from breeder.maxent.likelihood import one_thread
from breeder.runs import folders, layout
from breeder.runs.destination import REPORT
from breeder.runs.results import Results
from breeder.runs.workers import workers
from breeder.search.lexicon import Entries, Lexicon
from breeder.search.measuring import HeldOut, records
from breeder.search.refitting import culled, keeps_only_restrictions, refitted
from breeder.search.respelling import Respeller
from breeder.search.search import Search
from breeder.search.settings import LexiconSettings, lexicon_settings
from breeder.search.summary import COLUMNS, summarise
from breeder.search.weighing import Grammar
from phonology.features.chart import Chart
from phonology.tables import table_bytes, write_bytes, write_table, write_text
from phonology.trees.tree import Tree

DIGITS = 4

_RUN_FILES = (layout.RESULT, layout.CURVE, layout.CONSTRAINTS, layout.HISTORY)
_FILES = (
    *(layout.MANIFEST, layout.LEXICON_SETTINGS, layout.LEXICON, layout.TABLE, layout.SUMMARY),
    *(f"{layout.RUNS}/[0-9]*/{name}" for name in _RUN_FILES),
    REPORT,
)


def learn(
    words: str | Path | Entries,
    out: str | Path,
    settings: Mapping[str, Any] | None = None,
    *,
    features: str | Path | Chart | None = None,
    jobs: int = 1,
    overwrite: bool = False,
    progress: bool = False,
) -> Results:
    """Breed a grammar from a lexicon, and save it in the folder `out`.

    `words` is a file, a list of words, or a mapping from words to frequencies. Without `features`
    they are IPA. `settings` change the defaults, as in `{"seed": 1, "tiers": ["V"]}`. The files
    are the same whatever the number of `jobs`, among which the runs are shared.
    """
    chosen, folder = lexicon_settings(settings), Path(out)
    inputs = [Path(given) for given in (words, features) if isinstance(given, str | Path)]
    folders.check_free(folder, overwrite, _FILES, inputs)
    lexicon = Lexicon(words, features)
    numbers, is_alone = range(1, chosen.runs + 1), chosen.runs == 1
    with workers(1 if is_alone and jobs else jobs) as team:
        calls = ((lexicon, chosen, number, progress and is_alone) for number in numbers)
        bar = {"total": chosen.runs, "unit": "run", "disable": is_alone or not progress}
        runs = dict(tqdm(team(_one_run, calls), lexicon.name, **bar))
    # Earlier results give way only now that there are new ones.
    with folders.held(folder):
        folders.check_free(folder, overwrite, _FILES, inputs)
        folders.clear(folder, _FILES)
        return _save(folder, lexicon, chosen, runs)


@one_thread()
def _one_run(
    lexicon: Lexicon, settings: LexiconSettings, number: int, progress: bool
) -> tuple[int, layout.Files]:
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
    return number, {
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


def _save(
    folder: Path, lexicon: Lexicon, settings: LexiconSettings, runs: Mapping[int, layout.Files]
) -> Results:
    write_text(folder / layout.LEXICON_SETTINGS, tomli_w.dumps(msgspec.to_builtins(settings)))
    frequencies = (int(f) if f.is_integer() else f for f in lexicon.frequencies.tolist())
    entries = zip((word.text for word in lexicon.words), frequencies, strict=True)
    write_table(folder / layout.LEXICON, ["word", "frequency"], entries)
    for number, files in runs.items():
        layout.run_folder(folder, number).mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            write_bytes(layout.run_folder(folder, number) / name, content)
    manifest = layout.manifest(layout.LEXICON_KIND, lexicon.name, lexicon.chart)
    write_bytes(folder / layout.MANIFEST, layout.as_json(manifest))
    results = Results(folder)
    rows = [results.result(number) for number in sorted(runs)]
    write_table(folder / layout.TABLE, list(rows[0]), (row.values() for row in rows))
    is_culled = keeps_only_restrictions(lexicon, settings)
    write_text(folder / layout.SUMMARY, summarise(lexicon, results, rows, is_culled))
    return results
