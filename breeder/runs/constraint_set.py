"""The MaxEnt learner's constraints: given ones, with every small tree or those that were bred."""

from pathlib import Path

import numpy as np

from breeder.experiment.loading import Experiment
from breeder.experiment.settings import EVERY_TREE, ONLY_GIVEN
from breeder.maxent.enumeration import TreeSpace
from breeder.maxent.gradient_learner import ConstraintSet, GradientLearner, signed_marks
from breeder.runs.macro import signature
from breeder.runs.results import Results
from phonology.errors import InputError, located, suggestion
from phonology.features.chart import Chart
from phonology.matching.marking import count
from phonology.tables import read_table
from phonology.trees import genome as g
from phonology.trees.parser import parse
from phonology.trees.tree import Tree

USUAL_SIZE = 5
LEAST_SHARE = 0.01  # of a run's total weight, for a macro-constraint to count as found


def gradient_learner(experiment: Experiment) -> GradientLearner:
    return GradientLearner(experiment, constraint_set(experiment))


def constraint_set(experiment: Experiment) -> ConstraintSet:
    """The constraints of an experiment's MaxEnt learner, which are worked out once."""
    if "constraints" not in experiment.prepared:
        experiment.prepared["constraints"] = _assemble(experiment)
    return experiment.prepared["constraints"]


def _assemble(experiment: Experiment) -> ConstraintSet:
    settings, task, chart = experiment.settings, experiment.task, experiment.chart
    given = [parse(start.tree, chart).genome for start in settings.constraint]
    source = settings.maxent.constraints
    found = [(0, genome) for genome in given]
    if source == EVERY_TREE:
        found += _every_tree(experiment)
    elif source != ONLY_GIVEN:
        found += [(0, tree.genome) for tree in named_trees(experiment)]
    genomes = [genome for _, genome in found]
    if not genomes:
        raise InputError(
            f"{experiment.name}: maxent.constraints is {source!r}, which leaves the learner with "
            "none. Add a [[constraint]], or choose 'all' with a larger maxent.size."
        )
    marks = count(genomes, task.corpus)
    # Only training words decide which trees are one constraint. Given ones are never merged.
    first: dict[tuple[int, bytes], int] = {}
    for at, on_training in enumerate(marks[:, : len(task.training_words)]):
        first.setdefault(signature(g.sign_of(genomes[at]), on_training), at)
    kept = sorted({*range(len(given)), *first.values()})
    initial, frozen = np.zeros(len(kept)), np.zeros(len(kept), bool)
    for at, start in enumerate(settings.constraint):
        initial[at], frozen[at] = start.weight, "weight" in start.freeze
    signed = signed_marks([genomes[at] for at in kept], marks[kept])
    slack = np.array([found[at][0] for at in kept])
    return ConstraintSet([genomes[at] for at in kept], signed, initial, frozen, slack)


def _every_tree(experiment: Experiment) -> list[tuple[int, g.Genome]]:
    """Each with its slack."""
    settings = experiment.settings
    space = TreeSpace(experiment.task.training_words, experiment.chart, settings.limits)
    largest = settings.maxent.size or USUAL_SIZE
    while True:
        try:
            trees = space.distinct(largest, settings.maxent.variables)
            break
        except InputError:  # too many trees
            if settings.maxent.size or largest == 1:
                raise
            largest = experiment.prepared["reduced size"] = largest - 1
    penalties = [(largest - size, genome) for size, genome in trees]
    if settings.polarity == "penalty":
        return penalties
    rewards = [(slack, g.as_reward(genome)) for slack, genome in penalties]
    return rewards if settings.polarity == "reward" else penalties + rewards


def named_trees(experiment: Experiment) -> list[Tree]:
    """Those of `maxent.constraints`: a table's, or those that a folder's runs ended with."""
    path = experiment.folder / experiment.settings.maxent.constraints
    if not path.exists():
        hint = suggestion(path.name, [EVERY_TREE, ONLY_GIVEN])
        raise InputError(f"maxent.constraints: there is no run folder or table {path}. {hint}")
    if not path.is_dir():
        return list(dict.fromkeys(listed_trees(path, experiment.chart)))
    texts = _found(Results(path))
    with located(path):
        return [parse(text, experiment.chart) for text in texts]


def listed_trees(path: Path, chart: Chart) -> list[Tree]:
    """A file's constraints: those in the column `constraint`, or else one on each line."""
    table, trees = read_table(path), []
    has_header = table.find_header("constraint") is not None
    for row in table.records("constraint") if has_header else table.rows:
        with located(f"{path}, row {row.line}"):
            trees.append(
                parse(row["constraint"] if has_header else table.delimiter.join(row), chart)
            )
    return trees


def _found(results: Results) -> list[str]:
    """The heaviest raw tree of each macro-constraint that mattered in a run, heaviest first."""
    weights: dict[str, float] = {}
    for run in results.finished():
        active = [macro for macro in results.grammar(run) if not macro.is_inert]
        least = LEAST_SHARE * sum(macro.weight for macro in active)
        for macro in active:
            if macro.weight >= least:
                text = str(macro.members[0][0])
                weights[text] = weights.get(text, 0) + macro.weight
    if not weights:
        raise InputError(f"{results.folder} has no finished run that found a constraint.")
    return sorted(weights, key=lambda text: -weights[text])
