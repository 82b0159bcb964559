"""Small experiments, written to files as a user would."""

import csv

import breeder

VOICING = """
winners = ["{p,t,k}V{b,d,g}"]
losers = ["{b,d,g}V{p,t,k}"]
[classes]
V = ["a", "i"]
"""


def written(folder, text, name="experiment.toml"):
    path = folder / name
    path.write_text(text, encoding="utf-8")
    return path


def loaded(folder, text, settings=None, name="experiment.toml"):
    return breeder.load(written(folder, text, name), settings)


def from_table(folder, text, settings=None):
    return loaded(folder, text, settings, "stimuli.csv")


def words(experiment, label, phase="training"):
    return [s.word for s in experiment.task.stimuli if (s.label, s.phase) == (label, phase)]


def rows(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))
