"""From a word list to a run folder."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import tomli_w

from breeder.evolution.history import History, Recorder
from breeder.experiment import documents
from breeder.folders import check_free, claim
from breeder.lexicon.lexicon import Entries, Lexicon
from breeder.lexicon.search import Search
from breeder.lexicon.settings import LexiconSettings
from breeder.maxent.likelihood import one_thread
from breeder.results import layout
from breeder.results.folder import Results
from phonology.chart import Chart
from phonology.marking import count
from phonology.corpus import lay_out
from phonology.tables import table_bytes, write_table, write_text
from phonology.textfiles import write_bytes


@one_thread()
def learn(words, out, settings=None, *, features=None, jobs=1, overwrite=False, progress=False):
    """Breed a grammar from a lexicon, and save it in the folder `out`."""
    defaults = msgspec.to_builtins(LexiconSettings())
    chosen = documents.convert(
        documents.merged(defaults, settings or {}), LexiconSettings, "settings"
    )
    check_free(out, overwrite)
    lexicon = words if isinstance(words, Lexicon) else Lexicon(words, features)
    search = Search(lexicon, lexicon.frequencies, chosen, chosen.seed)
    recorder, curve = Recorder(chosen.generations, 10**9), []
    for _ in search.generations():
        numbers = search.members[: len(search.weights)]
        recorder.keep(search.generation, search.pool.genotypes, numbers, search.weights)
        curve.append(
            (search.generation, 1 - search.per_error * chosen.errors / search.choices.counts.sum())
        )
    history = History(recorder.arrays(1.0), lexicon.chart)
    trees, weights = history.grammar()
    marks = count(search.grammar, lay_out(lexicon.words, lexicon.chart))
    rows = [
        (
            str(trees[at]),
            weights[at],
            marks[at] @ lexicon.frequencies,
            "",
            "; ".join(lexicon.words[w].text for w in np.flatnonzero(marks[at])[:5]),
        )
        for at in np.argsort(-weights)
    ]
    result = {
        "run": 1,
        "seed": chosen.seed,
        "accuracy": float(curve[-1][1]),
        "trials": len(curve),
        "grammar_size": len(trees),
    }
    folder = claim(out, overwrite)
    write_bytes(
        folder / layout.MANIFEST, layout.manifest(layout.LEXICON_KIND, lexicon.name, lexicon.chart)
    )
    write_table(
        folder / layout.LEXICON,
        ["word", "frequency"],
        zip((w.text for w in lexicon.words), lexicon.frequencies.tolist()),
    )
    for name in (layout.RUNS, layout.CHECKPOINTS):
        (folder / name).mkdir()
    layout.write_run(
        folder,
        1,
        {
            layout.RESULT: layout.as_json(result),
            layout.CURVE: table_bytes(["trial", "accuracy"], curve),
            layout.HISTORY: history.to_bytes(),
            layout.CONSTRAINTS: table_bytes(
                ["constraint", "weight", "observed", "expected", "exceptions"], rows
            ),
        },
    )
    (folder / layout.CHECKPOINTS).rmdir()
    write_table(folder / layout.TABLE, list(result), [result.values()])
    write_text(
        folder / layout.SUMMARY,
        f"{lexicon.name}: {len(trees)} constraints from {len(lexicon):,} words.\n",
    )
    return Results(folder)
