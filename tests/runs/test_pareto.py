"""The front of accuracy against size."""

import pytest
from support.commands import contents
from support.experiments import rows

import breeder
from breeder.runs.pareto import front_of
from phonology import InputError, parse

SHORT = {"runs": 2, "generations": 30, "settings.population": 60, "experiment": "voicing"}


def test_the_front_has_no_dominated_point():
    points = [(5, 0.9), (1, 0.5), (3, 0.5), (5, 0.8), (4, 0.7), (6, 0.9), (4, 0.7)]
    assert front_of(points) == [(1, 0.5), (4, 0.7), (5, 0.9)]


def test_the_front_is_true_to_its_trees_and_its_folder_repeats_it(tmp_path):
    breeder.run("pareto", tmp_path / "first", SHORT)
    front = rows(tmp_path / "first" / "front.csv")
    found = breeder.toolbox("voicing").assess([parse(row["constraint"]) for row in front])
    assert found.size.tolist() == [int(row["size"]) for row in front]
    assert found.accuracy == pytest.approx([float(row["accuracy"]) for row in front], abs=1e-6)
    # *[-voice]# has the word, a Root, Lar and voice, and no fewer nodes can name voicing.
    assert (found.size[-1], found.accuracy[-1]) == (4, 1)
    breeder.run(tmp_path / "first" / "pareto.toml", tmp_path / "second")
    first, second = (contents(tmp_path / name) for name in ("first", "second"))
    assert first["front.csv"] == second["front.csv"]


def test_a_population_too_small_for_nsga2_is_refused(tmp_path):
    with pytest.raises(InputError, match="4 or more"):
        breeder.run("pareto", tmp_path, SHORT | {"settings.population": 3})
