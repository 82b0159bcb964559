"""What a constraint is up against: a price for its place, and a prior on its weight."""

from typing import NamedTuple

import numpy as np

from breeder.evolution.pool import Reals

_USUAL_SIZE = 7.0


class Costs(NamedTuple):
    """For each of some constraints. One whose price is 0 stays in the grammar."""

    prices: Reals
    means: Reals
    variances: Reals


class Terms(NamedTuple):
    """The last four are for the last refit."""

    price: float  # for each unit of a constraint's size
    sigma2: float
    parsimony: float = 0.0  # the power of its size by which a constraint's prior narrows
    strictness: float = 0.0  # how much more a mark counts if only the winner has it
    shrinkage: float = 0.0  # for each unit of weight, in a constraint of the usual size
    segment_variance: float = 0.0  # of each segment's own weight; 0 if it has none
    discount: float = 0.0  # the power by which a stretch of segments counts less for recurring

    def shrinkages(self, sizes: Reals) -> Reals:
        """They grow with size, or an elaborate tree would pay by marking one fault twice."""
        return self.shrinkage * np.sqrt(np.nan_to_num(sizes, posinf=0) / _USUAL_SIZE)

    def costs(self, sizes: Reals, presumed: Reals | float = 0) -> Costs:
        """What has no size, such as a given constraint, is free and gets `sigma2`.

        No weight is negative, so a cost for each unit of weight only lowers the prior's mean.

        >>> costs = Terms(price=2, sigma2=4, parsimony=1, shrinkage=1).costs(np.array([0, 7, 28]))
        >>> costs.means, costs.variances
        (array([ 0., -4., -2.]), array([4., 4., 1.]))
        """
        has_size = (sizes > 0) & np.isfinite(sizes)
        variances = self.sigma2 / np.where(has_size, sizes / _USUAL_SIZE, 1) ** self.parsimony
        return Costs(self.price * sizes, presumed - self.shrinkages(sizes) * variances, variances)
