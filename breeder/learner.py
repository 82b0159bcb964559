"""What all learners have in common: a seed goes in, and a grammar and its history come out.

There are three: the paper's on-line breeder, MaxEnt on a fixed set of constraints, and the search
for a short grammar. Each is made from the data that it is to learn.
"""

from typing import NamedTuple

from breeder.evolution.history import History
from breeder.experiment.trial_sequence import Curve
from phonology.grammar import Grammar


class Outcome(NamedTuple):
    """A run's grammars over time, and its learning curve: columns with `trial` and `accuracy`."""

    history: History
    curve: Curve
    outgrown: bool = False  # whether a population reached its limit, which ended the run
    cost: float | None = None  # what a search minimised

    @property
    def grammar(self) -> Grammar:
        """The last one."""
        return self.history.grammar()
