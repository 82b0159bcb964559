"""The MaxEnt learner's constraints: given ones, with every small tree or those that were bred."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from breeder.experiment.loading import Experiment
from breeder.experiment.settings import EVERY_TREE, ONLY_GIVEN
from breeder.experiment.task import Numbers, Reals
from breeder.maxent.enumeration import TreeSpace
from breeder.runs import layout
from breeder.runs.macro import signature
from breeder.runs.results import Results
from phonology.errors import InputError, located, suggestion
from phonology.matching.corpus import Corpus
from phonology.matching.marking import count
from phonology.tables import read_table, table_bytes
from phonology.trees import genome as g
from phonology.trees.parser import parse
from phonology.trees.tree import Tree

LEAST_SHARE = 0.01  # of a run's total weight, for a macro-constraint to count as found


class ConstraintSet(NamedTuple):
    """Constraints with their marks on an experiment's words. A reward's marks are negative."""

    genomes: list[g.Genome]
    marks: NDArray[np.int8]  # by word and constraint
    initial: Reals
    frozen: NDArray[np.bool_]
    slack: Numbers  # how far below `maxent.size` a tree is; 0 for one that was named
    files: layout.Files  # what a run folder needs in order to stand alone


def constraint_set(experiment: Experiment) -> ConstraintSet:
    """The constraints of an experiment's MaxEnt learner, which are worked out once."""
    if "constraints" not in experiment.prepared:
        experiment.prepared["constraints"] = _assemble(experiment)
    return experiment.prepared["constraints"]


def _assemble(experiment: Experiment) -> ConstraintSet:
    settings, task, chart = experiment.settings, experiment.task, experiment.chart
    given = [parse(start.tree, chart).genome for start in settings.constraint]
    source, files = settings.maxent.constraints, {}
    found = [(0, genome) for genome in given]
    if source == EVERY_TREE:
        found += _every_tree(experiment)
    elif source != ONLY_GIVEN:
        trees = _named(experiment.folder / source, experiment)
        files[layout.CONSTRAINTS] = table_bytes(["constraint"], ([str(tree)] for tree in trees))
        found += [(0, tree.genome) for tree in trees]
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
    signed = _signed([genomes[at] for at in kept], marks[kept])
    slack = np.array([found[at][0] for at in kept])
    return ConstraintSet([genomes[at] for at in kept], signed, initial, frozen, slack, files)


def signed_marks(genomes: list[g.Genome], corpus: Corpus) -> NDArray[np.int8]:
    """As in `ConstraintSet.marks`, on other words."""
    return _signed(genomes, count(genomes, corpus))


def _signed(genomes: list[g.Genome], marks: NDArray[np.int8]) -> NDArray[np.int8]:
    signs = np.array([-g.sign_of(genome) for genome in genomes], np.int8)
    return np.ascontiguousarray(marks.T * signs)


def _every_tree(experiment: Experiment) -> list[tuple[int, g.Genome]]:
    """Each with its slack."""
    settings = experiment.settings
    space = TreeSpace(experiment.task.training_words, experiment.chart, settings.limits)
    trees = space.distinct(settings.maxent.size, settings.maxent.variables)
    penalties = [(settings.maxent.size - size, genome) for size, genome in trees]
    if settings.polarity == "penalty":
        return penalties
    rewards = [(slack, genome.copy()) for slack, genome in penalties]
    for _, genome in rewards:
        genome[0, g.FLAGS] |= g.REWARD
    return rewards if settings.polarity == "reward" else penalties + rewards


def _named(path: Path, experiment: Experiment) -> list[Tree]:
    """The trees in a table, or those that the runs in a folder ended with."""
    if not path.exists():
        hint = suggestion(path.name, [EVERY_TREE, ONLY_GIVEN])
        raise InputError(f"maxent.constraints: there is no run folder or table {path}. {hint}")
    if path.is_dir():
        texts = dict.fromkeys(_found(Results(path)), str(path))
    else:
        rows = read_table(path).records("constraint")
        texts = {row["constraint"]: f"{path}, row {row.line}" for row in rows}
    trees = []
    for text, place in texts.items():
        with located(place):
            trees.append(parse(text, experiment.chart))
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
