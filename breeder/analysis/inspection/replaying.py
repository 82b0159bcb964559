"""The pedigree of a saved run, for which it is run again unless its births were saved."""

from collections import Counter

from breeder.analysis.inspection.pedigree import Pedigree, SavedPedigree
from breeder.analysis.inspection.study import Folder, Study, opened
from breeder.evolution.history import BIRTHS, History
from breeder.evolution.plugin import toolbox
from breeder.evolution.run import Run
from breeder.experiment.callables import named_code
from phonology.errors import InputError


def pedigree_of(folder: Folder, run: int | None = None, until: int | None = None) -> Pedigree:
    """Run a saved run again from its seed, and check that it ends in the saved population.

    Parameters
    ----------
    folder, run
        As in `inspect`.
    until
        The last trial whose births are recorded. By default the end.
    """
    study = opened(folder)
    run = study.run_or_first(run)
    return replay_into(study, run, study.results.history(run), until)


def replay_into(study: Study, run: int, history: History, until: int | None = None) -> Pedigree:
    """`pedigree_of`, for a run whose history has been read already."""
    results = study.results
    if BIRTHS in history.arrays:
        return SavedPedigree(history, study.evidence)
    if not study.is_bred:
        raise InputError("These constraints were not bred, or were saved without their ancestry.")
    if code := named_code(results.settings):
        raise InputError(
            f"These runs used {', '.join(map(repr, code.values()))}, and code that a "
            "folder names is never run. Record the ancestry from Python with breeder.Pedigree."
        )
    experiment = results.experiment
    again = Run(toolbox(experiment), experiment.seed_of(run))
    pedigree = Pedigree(again)
    pedigree.evidence = study.evidence  # the same words, with the simplest forms found so far
    last = int(history.trials[-1])
    again.step(last if until is None else min(until, last))
    # Without this cycle, a replay's memory is freed as soon as its pedigree is.
    again.on_births = None
    again.step(last - again.trial)
    saved: Counter[bytes] = Counter()
    for number, copies in zip(*history.entries(history.snapshot_at()), strict=True):
        saved[history.genome(number).tobytes()] += copies
    if Counter(each.genome.tobytes() for each in again.population()) != saved:
        raise InputError(
            f"Run {run} does not replay into its saved population. Its files or a function "
            "that it uses were changed, or another version made it. Run it again."
        )
    return pedigree
