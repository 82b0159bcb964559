"""A whole run in the manner of `deap.algorithms`: a last population, and a logbook."""

from collections.abc import Callable, Sequence
from typing import Any

from deap import base, tools

from breeder.evolution.run import Run, seed_for
from breeder.experiment.trial_sequence import Curve
from phonology.errors import InputError
from phonology.trees.tree import Tree


def evolve(
    toolbox: base.Toolbox,
    trials: int | None = None,
    seed: int | None = None,
    *,
    population: Sequence[Tree] | None = None,
    stats: tools.Statistics | tools.MultiStatistics | None = None,
    halloffame: tools.HallOfFame | None = None,
    callbacks: Sequence[Callable[[Run], Any]] = (),
) -> tuple[list[Any], tools.Logbook]:
    """Run the breeder with whatever a toolbox holds.

    Parameters
    ----------
    toolbox, population
        As in `Run`.
    trials
        In each phase. By default, the experiment's.
    seed
        By default that of run 1 if the settings name a `seed`, and else one from `random`.
    stats, halloffame
        They see the first population and every new one, evaluated.
    callbacks
        Each gets the `Run` after every generation, and ends it by returning True.

    Returns
    -------
    The last population, evaluated, and a logbook with a record a trial.

    Examples
    --------
    >>> import breeder
    >>> population, logbook = evolve(breeder.toolbox("voicing"), trials=20, seed=1)
    >>> len(population), logbook[-1]["trial"]
    (1000, 20)
    """
    seed, schedule = seed_for(toolbox, seed), None
    if trials is not None and hasattr(toolbox, "experiment"):
        schedule = toolbox.experiment.trials(seed, toolbox.experiment.stages_of(trials))
    run = Run(toolbox, seed, trials=schedule, population=population)
    records: dict[int, dict[str, Any]] = {}  # by the trial from which each holds
    evaluations: dict[int, int] = {}  # the total after each trial that had any

    if stats is not None:
        _refuse_taken_names(stats, {*run.curve(), "gen", "nevals", "diversity", "compiled"})

    def observe() -> None:
        compiled = " ".join(entry for entry, was in run.operators.compiled.items() if was)
        record = {"gen": run.generation, "diversity": run.diversity, "compiled": compiled}
        if stats is not None or halloffame is not None:
            generation = run.population()
            if halloffame is not None:
                halloffame.update(generation)
            record |= {} if stats is None else stats.compile(generation)
        records[run.trial], evaluations[run.trial] = record, run.operators.evaluations

    observe()
    for _ in run.advance():
        observe()
        # Every callback is called, even if an earlier one asks to stop.
        if any([callback(run) for callback in callbacks]):  # noqa: C419
            break
    run.warn_if_outgrown()
    last = run.population()
    evaluations[run.trial] = run.operators.evaluations + len(last)
    logbook = _logbook(run.curve(), records, evaluations)
    logbook.header += stats.fields if stats is not None else []
    return last, logbook


def _refuse_taken_names(stats: tools.Statistics | tools.MultiStatistics, taken: set[str]) -> None:
    """A logbook copies its own columns into every chapter, so they would clash there too."""
    chapters = stats.values() if isinstance(stats, tools.MultiStatistics) else ()
    for name in [*stats.fields, *(name for chapter in chapters for name in chapter.fields)]:
        if name in taken:
            raise InputError(f"The logbook has a column {name!r} already. Rename your statistic.")


def _logbook(
    curve: Curve, records: dict[int, dict[str, Any]], evaluations: dict[int, int]
) -> tools.Logbook:
    logbook, latest, counted, total = tools.Logbook(), records[0], 0, evaluations[0]
    logbook.header = [*curve, "gen", "nevals", "diversity"]
    has_chapters = any(isinstance(value, dict) for value in latest.values())
    for values in zip(*(column.tolist() for column in curve.values()), strict=True):
        latest, total = records.get(values[0], latest), evaluations.get(values[0], total)
        record = dict(zip(curve, values, strict=True), nevals=total - counted) | latest
        if has_chapters:
            logbook.record(**record)
        else:  # which is all that `record` does then, at a tenth of a run's cost
            logbook.append(record)
        counted = total
    return logbook
