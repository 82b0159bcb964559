"""One run of an experiment, from its number to the files of its folder."""

import itertools
import time
from pathlib import Path
from typing import Any, NamedTuple

from breeder.evolution.history import History
from breeder.evolution.plugin import toolbox
from breeder.evolution.run import Run
from breeder.experiment.loading import Experiment
from breeder.experiment.task import Reals
from breeder.experiment.trial_sequence import Curve
from breeder.runs import checkpoints, layout
from breeder.runs.items import item_table
from breeder.runs.layout import DIGITS
from breeder.runs.macro import classify
from breeder.runs.statistics import abruptness, rise_trials, trials_to_criterion
from phonology.describing.evidence import Evidence
from phonology.tables import table_bytes

CHECKPOINT_SECONDS = 20.0
GRAMMAR_SHARE = 0.9  # grammar size is the fewest macro-constraints that hold this much weight


class Outcome(NamedTuple):
    """What any learner leaves behind."""

    curve: Curve
    history: History
    harmony: Reals  # of each word, at the end
    outgrown: bool = False


def simulate(
    experiment: Experiment, number: int, checkpoint: Path | None = None, interval: float = 0
) -> tuple[int, layout.Files]:
    """The files of one run. They depend on the experiment and the number alone."""
    seed = experiment.seed_of(number)
    if experiment.settings.learner == "maxent":
        outcome = _descend(experiment, seed)
    else:
        outcome = _breed(experiment, seed, checkpoint, interval)
    return number, _files(experiment, number, outcome)


def _descend(experiment: Experiment, seed: int) -> Outcome:
    from breeder.runs.gradient import descend  # which loads scipy, as no breeder need

    sequence = experiment.sequence(seed)
    history, sizes = descend(experiment, sequence)
    return Outcome(
        sequence.curve() | {"population": sequence.by_trial(sizes)}, history, sequence.harmony
    )


def _breed(experiment: Experiment, seed: int, checkpoint: Path | None, interval: float) -> Outcome:
    run = Run(toolbox(experiment), seed, keep_history=True)
    if checkpoint:
        checkpoints.restore(run, checkpoint)
    due = time.monotonic() + interval
    for _ in run.advance():
        if checkpoint and time.monotonic() >= due and not run.outgrown:
            checkpoints.save(run, checkpoint)
            due = time.monotonic() + interval
    run.history.keep(run.trial, run.pool.genotypes, *run.pool.census(run.members))
    run.toolbox.strategy.run = None  # or its arrays would wait for the garbage collector
    history = History(run.history.arrays(experiment.settings.zeta), experiment.chart)
    return Outcome(run.curve(), history, run.sequence.harmony, run.outgrown)


def _files(experiment: Experiment, number: int, outcome: Outcome) -> layout.Files:
    curve, history, harmony, outgrown = outcome
    numbers, amounts = history.entries(history.snapshot_at())
    trees = [history.tree(tree) for tree in numbers]
    evidence = Evidence(experiment.task.training_words, experiment.chart)
    macros = classify(trees, amounts, history.quantum, evidence)
    active = [macro for macro in macros if not macro.is_inert and macro.weight > 0]
    heaviest = next((macro for macro in active if not macro.is_faithfulness), None)
    running = list(itertools.accumulate((macro.weight for macro in active), initial=0.0))
    criterion = experiment.settings.criterion
    # A run that ended before the last phase never met that phase's criterion.
    last_phase = curve["accuracy"][sum(stage.trials for stage in experiment.stages[:-1]) :]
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
        "constraint": str(heaviest.tree) if heaviest else "",
        "weight": round(heaviest.weight, DIGITS) if heaviest else 0,
        "outgrown": int(outgrown),
    }
    columns = [c.round(DIGITS) if c.dtype.kind == "f" else c for c in curve.values()]
    population = (
        (str(tree), round(weight, 12), rank)
        for rank, macro in enumerate(macros, 1)
        for tree, weight in macro.members
    )
    items = experiment.measures.items(harmony)
    return ({layout.ITEMS: item_table(items)} if items else {}) | {
        layout.RESULT: layout.as_json(result),
        layout.CURVE: table_bytes(list(curve), zip(*(c.tolist() for c in columns), strict=True)),
        layout.POPULATION: table_bytes(["constraint", "weight", "macro_constraint"], population),
        layout.HISTORY: history.to_bytes(),
    }
