"""Random numbers for the kernels: SplitMix64, whose whole state is one integer.

A numpy Generator costs more to pass into a kernel than most kernels cost to run, and numba's own
generator is global and cannot be saved in a checkpoint.
"""

import math

import numpy as np
from numpy.typing import NDArray

from phonology.jit import helper, kernel, lowest_bit, popcount

Rng = NDArray[np.uint64]

STEP, _FIRST, _SECOND = np.array(
    [0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB], np.uint64
)


def new_rng(seed: int) -> Rng:
    return np.array([seed % 2**64], np.uint64)


@helper(forceinline=True)
def scramble(bits: np.uint64) -> np.uint64:
    bits = (bits ^ bits >> np.uint64(30)) * _FIRST
    bits = (bits ^ bits >> np.uint64(27)) * _SECOND
    return bits ^ bits >> np.uint64(31)


@helper(forceinline=True)
def random_bits(rng: Rng) -> np.int64:
    """63 fair bits."""
    rng[0] += STEP
    return np.int64(scramble(rng[0]) >> np.uint64(1))


@helper(forceinline=True)
def coin(rng: Rng) -> bool:
    return random_bits(rng) & 1 == 1


@helper(forceinline=True)
def uniform(rng: Rng) -> float:
    return (random_bits(rng) >> 10) * 2.0**-53


@helper(forceinline=True)
def chance(rng: Rng, probability: float) -> bool:
    """Whether `uniform(rng) < probability`, asked of integers since that is answered sooner."""
    return probability > 0 and random_bits(rng) >> 10 < math.ceil(probability * 2.0**53)


@helper(forceinline=True)
def below(rng: Rng, limit: int) -> int:
    """An integer from 0 to `limit` - 1."""
    return int(uniform(rng) * limit)


@helper
def any_bit(rng: Rng, mask: int) -> int:
    """The index of one of the set bits."""
    for _ in range(below(rng, popcount(mask))):
        mask &= mask - 1
    return lowest_bit(mask)


@kernel(allocates=True)
def uniforms(rng: Rng, count: int) -> NDArray[np.float64]:
    numbers = np.empty(count)
    for at in range(count):
        numbers[at] = uniform(rng)
    return numbers
