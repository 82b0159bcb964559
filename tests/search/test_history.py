"""A search's last grammar, as it is saved."""

import numpy as np
import pytest

from breeder.search.history import history_of
from breeder.search.model import Constraint, Model
from phonology import IPA, mark_table, parse
from phonology.matching.corpus import Inventory


@pytest.mark.parametrize(
    "text", ["*σ{unstressed} σ σ{stressed}", "*σ{unfooted} σ", "*C{root} V", "*C{noninitial} V"]
)
def test_a_saved_tree_keeps_what_it_says_of_stress_feet_and_morphemes(text):
    model = Model([Constraint(np.array(parse(text).genome), 5.0)], np.ones(1), np.zeros(1))
    (saved,) = history_of({1: model}, Inventory("ptai", IPA), 0).grammar().trees
    words = ["(ˈpa.ti)(ˌta.pi)", "pa.ti(ˈta.pi)", "ˈpa.ta.ti+ta", "pa+tapiˈta"]
    assert np.array_equal(*mark_table([text, saved], words))
