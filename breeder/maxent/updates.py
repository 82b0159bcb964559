"""The compiled loop of the gradual learners.

A step takes a difference, the learner's marks less the data's, over one tableau, a
window of them or all of them. Either side is a sample or an expectation. With nothing sampled
the difference is the gradient of `likelihood.py`, per observation. Gradient descent adds it to
the weights; Winnow makes it the exponent of a factor.

The two modules cannot share that gradient. A step here takes some 50 ns, less than one call of
numpy; and loading numba for the sake of `breeder fit` would take longer than all the rest of it.
The tests hold a batch step to `likelihood.gradient`.
"""

import math
from typing import NamedTuple

import numpy as np

from breeder.evolution.rng import Rng, uniform
from breeder.maxent.tableaux import Floats, Indices
from phonology.jit import helper, kernel

EVERY_OUTPUT = -1  # In place of a datum: all of a tableau's outputs, in their observed shares.


class Data(NamedTuple):
    """Tableaux with their marks in compressed rows. Unsigned indices spare a test at each use."""

    mark_edges: Indices
    mark_columns: Indices
    marks: Floats
    offsets: Floats
    output_edges: Indices  # by tableau
    row_edges: Indices  # by output
    tableau_of: Indices  # by output
    tableau_shares: Floats
    output_shares: Floats  # within the tableau
    cumulative: Floats  # shares of all the data, up to and including each output
    guide: Indices  # where to start searching `cumulative`, at even intervals


class Rule(NamedTuple):
    """`rates` is the step size of each weight; for Winnow, ln(1 + ε)."""

    winnow: bool
    rates: Floats
    floor: float
    decays: bool
    mu: Floats
    precision: Floats
    l1: Floats


class Schedule(NamedTuple):
    """What each step sees. `order` has a tableau and a datum a row, and repeats; or no rows."""

    sample_tableau: bool
    sample_datum: bool
    sample_output: bool
    order: Indices
    every: int


class State(NamedTuple):
    """A run in progress: `tally` holds its errors, and `masses` and `difference` are scratch."""

    weights: Floats
    tally: Floats
    window: Indices
    masses: Floats
    difference: Floats
    weight_history: Floats
    error_history: Floats


@kernel
def advance(
    data: Data,
    rule: Rule,
    schedule: Schedule,
    state: State,
    rng: Rng,
    first: int,
    last: int,
) -> None:
    """Take the steps from `first` up to `last`, and record every `schedule.every`-th."""
    order, window = schedule.order, state.window
    batch = not (schedule.sample_tableau or len(order))
    slot, place = first % len(window), first % max(len(order), 1)
    until_record = schedule.every - first % schedule.every
    for step in range(first, last):
        errors = 0.0
        if not batch:
            if len(order):
                tableau, datum = order[place, 0], order[place, 1]
                place = place + 1 if place + 1 < len(order) else 0
                if datum == EVERY_OUTPUT and schedule.sample_datum:
                    datum = _draw_datum(data, tableau, rng)
            else:
                datum = _draw_observation(data, rng)
                tableau = data.tableau_of[datum]
                datum = datum if schedule.sample_datum else EVERY_OUTPUT
            window[slot, 0], window[slot, 1] = tableau, datum
            slot = slot + 1 if slot + 1 < len(window) else 0
        seen = len(data.tableau_shares) if batch else min(step + 1, len(window))
        for index in range(seen):
            if batch:
                tableau, datum, share = index, EVERY_OUTPUT, data.tableau_shares[index]
                if share == 0:
                    continue
                if schedule.sample_datum:
                    datum = _draw_datum(data, tableau, rng)
            else:
                tableau, datum, share = window[index, 0], window[index, 1], 1 / seen
            errors += _compare(data, state, tableau, datum, share, schedule.sample_output, rng)
        state.tally[0] += errors
        if errors or rule.decays or not schedule.sample_output:
            _update(rule, state.weights, state.difference)
        until_record -= 1
        if not until_record:
            until_record, record = schedule.every, (step + 1) // schedule.every
            state.error_history[record] = state.tally[0]
            for column, weight in enumerate(state.weights):
                state.weight_history[record, column] = weight


@helper(forceinline=True)
def _compare(
    data: Data,
    state: State,
    tableau: int,
    datum: int,
    share: float,
    sample_output: bool,
    rng: Rng,
) -> float:
    """Add one tableau's part to the difference, and return its part of an error."""
    outputs = data.output_edges[tableau], data.output_edges[tableau + 1]
    first, last = data.row_edges[outputs[0]], data.row_edges[outputs[1]]
    total = _weigh(data, state, first, last)
    if sample_output:
        loser = draw(state.masses, first, last, total, rng)
        if datum != EVERY_OUTPUT and data.row_edges[datum] <= loser < data.row_edges[datum + 1]:
            return 0.0
        for row in range(first, last):
            state.masses[row] = 0.0
        state.masses[loser] = total = 1.0
    _add_marks(data, state, first, last, share / total)

    right = 0.0
    if datum != EVERY_OUTPUT:
        outputs = datum, datum + 1
    for output in range(outputs[0], outputs[1]):
        part = share * (data.output_shares[output] if datum == EVERY_OUTPUT else 1.0)
        if part:
            first, last = data.row_edges[output], data.row_edges[output + 1]
            for row in range(first, last):
                right += part * state.masses[row] / total
            # An observation is shared among its parses as the grammar would share it.
            _add_marks(data, state, first, last, -part / _weigh(data, state, first, last))
    # The caller takes exactly 0 to mean that the difference was left alone.
    return max(share - right, 1e-300)


@helper(forceinline=True)
def _weigh(data: Data, state: State, first: int, last: int) -> float:
    """Fill in exp(harmony) of some rows, relative to the best of them, and return the sum."""
    masses = state.masses
    if last - first == 1:
        masses[first] = 1.0
        return 1.0
    for row in range(np.uint64(first), np.uint64(last)):
        harmony = data.offsets[row]
        for cell in range(data.mark_edges[row], data.mark_edges[row + np.uint64(1)]):
            harmony -= state.weights[data.mark_columns[cell]] * data.marks[cell]
        masses[row] = harmony
    return exponentiate(masses, first, last, masses)[1]


@helper(forceinline=True)
def exponentiate(harmony: Floats, first: int, last: int, out: Floats) -> tuple[float, float]:
    """Fill in exp(harmony - peak) for some rows. Returns their peak harmony and the sum."""
    peak, total = -math.inf, 0.0
    for row in range(np.uint64(first), np.uint64(last)):
        peak = max(peak, harmony[row])
    for row in range(np.uint64(first), np.uint64(last)):
        out[row] = math.exp(harmony[row] - peak) if harmony[row] < peak else 1.0
        total += out[row]
    return peak, total


@helper(forceinline=True)
def _add_marks(data: Data, state: State, first: int, last: int, scale: float) -> None:
    for row in range(first, last):
        amount = scale * state.masses[row]
        if amount:
            for cell in range(data.mark_edges[row], data.mark_edges[row + 1]):
                state.difference[data.mark_columns[cell]] += amount * data.marks[cell]


@helper(forceinline=True)
def _update(rule: Rule, weights: Floats, difference: Floats) -> None:
    for column in range(len(weights)):
        weight, mu, rate = weights[column], rule.mu[column], rule.rates[column]
        change = rate * (difference[column] - rule.precision[column] * (weight - mu))  # eq. 3
        difference[column] = 0.0
        weight = _moved(rule.winnow, weight, change)
        pull = rate * rule.l1[column]
        if pull:  # eq. 6, stopping at μ so as not to hop across it
            if weight > mu:
                weight = max(_moved(rule.winnow, weight, -pull), mu)
            else:
                weight = min(_moved(rule.winnow, weight, pull), mu)
        weights[column] = rule.floor if weight < rule.floor else weight


@helper(forceinline=True)
def _moved(winnow: bool, weight: float, change: float) -> float:
    return winnowed(weight, change) if winnow else weight + change


@helper(forceinline=True)
def winnowed(weight: float, exponent: float) -> float:
    """Moreton's equation 2, w · (1 + ε)^d, given d · ln(1 + ε)."""
    return weight * math.exp(exponent) if exponent else weight


@helper(forceinline=True)
def _draw_observation(data: Data, rng: Rng) -> int:
    """An output from all the data, in constant time on average."""
    target = uniform(rng)
    output = data.guide[int(target * len(data.guide))]
    while data.cumulative[output] <= target:
        output += 1
    return output


@helper(forceinline=True)
def _draw_datum(data: Data, tableau: int, rng: Rng) -> int:
    first, last = data.output_edges[tableau], data.output_edges[tableau + 1]
    return draw(data.output_shares, first, last, 1.0, rng)


@helper(forceinline=True)
def draw(masses: Floats, first: int, last: int, total: float, rng: Rng) -> int:
    """An index from `first` up to `last`, in proportion to the masses, which sum to `total`."""
    remaining, chosen = uniform(rng) * total, first
    for index in range(np.uint64(first), np.uint64(last - 1)):
        remaining -= masses[index]
        chosen += remaining >= 0  # Counting avoids a branch that could not be predicted.
    while not masses[chosen] and chosen > first:  # Rounding can overshoot the last real choice.
        chosen -= 1
    return chosen
