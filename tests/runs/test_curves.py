"""Learning curves come back from a folder as they were written."""

import numpy as np
import pytest

import breeder
from breeder.runs import layout
from phonology import InputError


@pytest.mark.parametrize("trials", [1, 4])
def test_awkward_text_comes_back(trials, tmp_path):
    curve = {
        "trial": np.arange(1, 5),
        "phase": np.array(["a, b", 'the "second"', "=1+1", "# 4"], object),
        "winner": np.array(["ˈpã", "-ka", "ta → da", "nan"], object),
        "loser": np.array(["", "1", "pa;ta", "ʃi"], object),
        "group:x,y": np.array([0.5, 1e-6, 1, 0]),
    }
    curve = {name: column[:trials] for name, column in curve.items()}
    (tmp_path / "curve.csv").write_bytes(layout.columns_file(curve))
    read = layout.read_curve(tmp_path / "curve.csv")
    assert list(read) == list(curve)
    for name, column in curve.items():
        assert (read[name].dtype, read[name].tolist()) == (column.dtype, column.tolist())


def test_a_folder_without_runs_says_why_it_has_no_curves():
    results = breeder.run("dutch", settings={"steps": 2})
    with pytest.raises(InputError, match="saves no runs"):
        results.curves()
