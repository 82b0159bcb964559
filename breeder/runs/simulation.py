"""One run of an experiment, from its number to the files of its folder."""

import itertools
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from breeder.evolution.plugin import toolbox
from breeder.evolution.run import Run
from breeder.experiment.loading import Experiment
from breeder.experiment.measures import ITEM_COLUMNS
from breeder.experiment.task import Task
from breeder.learner import Outcome
from breeder.runs import checkpoints, layout
from breeder.runs.job import Checkpoint
from breeder.runs.layout import DIGITS
from breeder.runs.macro import classify
from breeder.runs.solution import solution_name, solution_of
from breeder.runs.statistics import abruptness, rise_trials, trials_to_criterion
from phonology.describing.evidence import Evidence
from phonology.features.chart import Chart
from phonology.tables import table_bytes

GRAMMAR_SHARE = 0.9  # grammar size is the fewest macro-constraints that hold this much weight


def outcome_of(experiment: Experiment, seed: int, checkpoint: Checkpoint | None = None) -> Outcome:
    """One run of the learner that the settings name. Only a breeder saves checkpoints."""
    if experiment.settings.learner == "maxent":
        from breeder.runs.constraint_set import gradient_learner  # loads scipy, as no breeder need

        return gradient_learner(experiment).learn(seed)
    run = Run(toolbox(experiment), seed, keep_history=True)
    if checkpoint:
        checkpoints.restore(run, checkpoint.path)
    for _ in run.advance():
        if checkpoint and checkpoint.is_due() and not run.outgrown:
            checkpoints.save(run, checkpoint.path)
    return Outcome(run.final_history(), run.curve(), run.outgrown)


def simulate(
    experiment: Experiment, number: int, checkpoint: Checkpoint | None = None
) -> layout.Files:
    """The files of one run. They depend on the experiment and the number alone."""
    outcome = outcome_of(experiment, experiment.seed_of(number), checkpoint)
    history, curve, outgrown = outcome.history, outcome.curve, outcome.outgrown
    numbers, amounts = history.entries(history.snapshot_at())
    trees = [history.tree(tree) for tree in numbers]
    evidence = _evidence(experiment.task, experiment.chart)
    evidence.prunings.clear()  # they are of little use to another run, and would pile up
    macros = classify(trees, amounts, history.quantum, evidence)
    active = [macro for macro in macros if not macro.is_inert and macro.weight > 0]
    solution = solution_of(macros, experiment.task)
    running = list(itertools.accumulate((macro.weight for macro in active), initial=0.0))
    criterion = experiment.settings.criterion
    # A run that ended before the last phase never met that phase's criterion.
    last_phase = curve["accuracy"][sum(stage.trials for stage in experiment.stages[:-1]) :]
    # Accuracy can rest at the criterion itself, where its last bits must not decide.
    last_phase = np.where(last_phase.round(DIGITS) == criterion, criterion, last_phase)
    result: dict[str, Any] = {
        "run": number,
        "seed": experiment.seed_of(number),
        "accuracy": round(float(curve["accuracy"][-1]), DIGITS),
        "errors": int(curve["error"].sum()),
        "success": int(len(last_phase) > 0 and last_phase[-1] > criterion),
        "trials": len(curve["trial"]),
        "trials_to_criterion": trials_to_criterion(last_phase, criterion),
        "abruptness": abruptness(last_phase, criterion),
        "rise_trials": rise_trials(last_phase, criterion),
        **{
            name: round(float(curve[name][-1]), DIGITS)
            for name in experiment.measures.names
            if name in curve
        },
        "grammar_size": sum(so_far < GRAMMAR_SHARE * running[-1] for so_far in running),
        "constraint": str(solution[0].tree) if solution else "",
        "solution": solution_name(solution),
        "weight": round(solution[0].weight, DIGITS) if solution else 0,
        "outgrown": int(outgrown),
    }
    population = (
        (str(tree), round(weight, 12), rank)
        for rank, macro in enumerate(macros, 1)
        for tree, weight in macro.members
    )
    files = {
        layout.RESULT: layout.as_json(result),
        layout.CURVE: layout.columns_file(curve),
        layout.POPULATION: table_bytes(["constraint", "weight", "macro_constraint"], population),
        layout.HISTORY: history.to_bytes(),
    }
    if experiment.task.test_items:
        files[layout.ITEMS] = item_table(experiment.measures.items(outcome.grammar))
    return files


@lru_cache(maxsize=1)  # all the runs of an experiment ask
def _evidence(task: Task, chart: Chart) -> Evidence:
    return Evidence(task.training_words, chart)


def item_table(rows: Iterable[Sequence[Any]]) -> bytes:
    """The content of an items.csv. A value that an item lacks is None or NaN."""
    cells = (
        [*item, _rounded(harmony), _rounded(chance), produced]
        for *item, harmony, chance, produced in rows
    )
    return table_bytes(ITEM_COLUMNS, cells)


def _rounded(value: float | None) -> float | None:
    return None if value is None or np.isnan(value) else round(value, DIGITS) + 0
