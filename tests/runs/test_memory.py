"""Nothing of a run stays in memory once it is saved."""

import gc

import breeder
from breeder.runs.simulation import simulate


def test_a_run_is_freed_without_the_garbage_collector():
    experiment = breeder.load("voicing", {"trials": 10})
    simulate(experiment, 1)  # compiling keeps frames alive
    gc.collect()
    gc.disable()
    try:
        before = sum(type(each) is breeder.Run for each in gc.get_objects())
        simulate(experiment, 1)
        assert sum(type(each) is breeder.Run for each in gc.get_objects()) == before
    finally:
        gc.enable()
