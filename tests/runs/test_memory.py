"""Nothing of a run stays in memory once it is saved."""

import gc

import breeder
from breeder.runs import on_stimuli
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


def test_rows_that_are_not_held_still_reach_the_table_and_summary(tmp_path, monkeypatch):
    settings = {"runs": 5, "trials": 10, "population": 50}
    breeder.run("voicing", tmp_path / "held", settings)
    monkeypatch.setattr(on_stimuli, "PLOTTED_RUNS", 2)
    breeder.run("voicing", tmp_path / "streamed", settings)
    for name in ("runs.csv", "summary.txt"):
        assert (tmp_path / "held" / name).read_bytes() == (
            tmp_path / "streamed" / name
        ).read_bytes()
