"""A run that carries on from a checkpoint is the run that was never stopped."""

import pytest

import breeder
from breeder.runs import checkpoints
from breeder.runs.job import Checkpoint
from breeder.runs.simulation import simulate

SMALL = {"trials": 60, "population": 200, "mutation.exposure_below": 1, "zeta": 0.002}
SECOND_LANGUAGE = [
    {"name": "training", "trials": 30},
    {"name": "second", "winners": ["{pa,ti}.{ma,ni}"], "losers": ["{pan,tim}.{ta,pi}"]},
]
FROZEN = [
    {"tree": "*[+voice]]σ", "weight": 0.01, "freeze": ["form"]},
    {"tree": "*[+high]", "weight": 0.02, "freeze": ["weight"]},
    {"tree": "*[Lab]", "weight": 0.02, "freeze": ["form", "weight"]},
]


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"phase": SECOND_LANGUAGE},
        {"selection": "lexicase"},
        {"constraint": FROZEN},
        {"policy": "free"},
        {"islands": 3, "migration_interval": 3, "elitism": 2, "constraint": FROZEN},
        {"policy": "decay", "decay_on": "trial", "start": "random"},
        {"policy": "decay", "polarity": "both", "noise": 0.1},
        {"history": 3000},
        {"memory": 20, "mating_rate": 0.15},
        {"mutation": {"bind": 0.2, "skip": 0.2, "tier": 0.2}, "phase": SECOND_LANGUAGE},
    ],
    ids=lambda settings: "+".join(settings) or "plain",
)
def test_any_checkpoint_leads_to_the_same_files(settings, tmp_path, monkeypatch):
    experiment, path = breeder.load("voicing", SMALL | settings), tmp_path / "run.npz"
    unbroken, saved, save = simulate(experiment, 1), [], checkpoints.save

    def keep(run, path):
        save(run, path)
        saved.append((run.trial, path.read_bytes()))

    monkeypatch.setattr(checkpoints, "save", keep)
    assert simulate(experiment, 1, Checkpoint(path, 0)) == unbroken
    assert len(saved) > 6
    for trial, content in [*saved[:: len(saved) // 4], saved[-1]]:
        path.write_bytes(content)
        run = breeder.Run(breeder.toolbox(experiment), experiment.seed_of(1), keep_history=True)
        checkpoints.restore(run, path)
        assert run.trial == trial
        assert simulate(experiment, 1, Checkpoint(path, float("inf"))) == unbroken


@pytest.mark.parametrize(
    "damage",
    [lambda b: b"", lambda b: b[: len(b) // 2], lambda b: b[:100] + bytes(50) + b[150:]],
    ids=["empty", "cut", "zeroed"],
)
def test_a_damaged_checkpoint_costs_only_time(damage, tmp_path):
    experiment, path = breeder.load("voicing", SMALL | {"trials": 10}), tmp_path / "run.npz"
    unbroken = simulate(experiment, 1, Checkpoint(path, 0))
    path.write_bytes(damage(path.read_bytes()))
    assert simulate(experiment, 1, Checkpoint(path, float("inf"))) == unbroken
