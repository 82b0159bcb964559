"""L2 and L1 priors (Pater and Staubs 2013, equations 1 to 6)."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from breeder.maxent.tableaux import Flags, Floats, PerConstraint, Tableaux
from phonology.errors import InputError

MIN_SIGMA2 = 1e-30


class Penalty(NamedTuple):
    """A prior laid out over the columns of some tableaux."""

    mu: Floats
    sigma2: Floats
    l1: Floats

    @property
    def precision(self) -> Floats:
        return 1 / self.sigma2

    @property
    def applies(self) -> Flags:
        return (self.precision > 0) | (self.l1 > 0)

    def at(self, weights: Floats) -> float:
        distance = weights - self.mu
        return float(self.precision @ distance**2 / 2 + self.l1 @ np.abs(distance))


@dataclass(frozen=True)
class Prior:
    """A cost of (w - μ)² / 2σ² + λ|w - μ| for each weight, set against Σ count · ln P.

    Each of μ, σ² and λ (`l1`) is one number, one for each constraint, or a mapping by name.
    The defaults, which a mapping's absent names get too, cost nothing.

    Parameters
    ----------
    mu
        μ, the weight that costs nothing.
    sigma2
        σ², the variance of an L2 (Gaussian) prior.
    l1
        λ, the strength of an L1 prior.

    Examples
    --------
    >>> tableaux = Tableaux.from_arrays([[1, 0], [0, 1]], [9, 1], constraints=["NoCoda", "Max"])
    >>> Prior(mu={"NoCoda": 10}, sigma2=50).on(tableaux).at(np.array([0.0, 0.0]))
    1.0
    """

    mu: PerConstraint = 0.0
    sigma2: PerConstraint = math.inf
    l1: PerConstraint = 0.0

    def on(self, tableaux: Tableaux) -> Penalty:
        mu = tableaux.finite(self.mu, "mu", 0.0)
        sigma2 = tableaux.per_constraint(self.sigma2, "sigma2", math.inf)
        l1 = tableaux.finite(self.l1, "l1", 0.0)
        if sigma2.min() < MIN_SIGMA2:
            raise InputError(f"sigma2 must be at least {MIN_SIGMA2:g}, not {sigma2.min():g}.")
        if l1.min() < 0:
            raise InputError(f"l1 must be 0 or more, not {l1.min():g}.")
        penalty = Penalty(mu, sigma2, l1)
        if (idle := (mu != 0) & ~penalty.applies).any():
            name = tableaux.constraints[idle.argmax()]
            raise InputError(f"{name!r} has a mu, which does nothing without a sigma2 or an l1.")
        return penalty


NO_PRIOR = Prior()
