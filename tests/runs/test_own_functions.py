"""One's own functions, given by name or as they are, and results that have no folder."""

import gc
import pickle
import random
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from deap import tools
from support.commands import contents

import breeder
from breeder.experiment.callables import GIVEN, name_of
from phonology import Grammar, InputError

SMALL = {"runs": 2, "trials": 12, "population": 30}
WORDS = ["pata", "tapi", "kipu", "puta", "tiki", "kapa", "mana", "nipa"]
QUICK = {"generations": 1, "choices": 1000, "offspring": 100, "immigrants": 100}
SCHEME = "def select(population, k):\n    raise KeyError({})\n"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def tournament(size):
    return lambda population, k: tools.selTournament(population, k, size)


def raised_by(experiment="voicing"):
    with pytest.raises(KeyError) as caught:
        breeder.run(experiment, None, SMALL | {"selection": "my_scheme:select"})
    return caught.value.args[0]


def test_a_partial_of_a_librarys_function_is_the_same_as_its_name():
    given = {"selection": partial(tools.selTournament, tournsize=5), "seed": np.int64(3)}
    named = {"selection": "deap.tools.selection:selTournament(tournsize=5)", "seed": 3}
    first, second = (breeder.run("voicing", None, SMALL | each) for each in (given, named))
    assert contents(first.folder) == contents(second.folder)


def test_closures_are_told_apart_and_never_resumed_with_each_other():
    assert name_of(tournament(2)) == name_of(tournament(2)) != name_of(tournament(3))
    breeder.run("voicing", "out", SMALL | {"selection": tournament(2)})
    breeder.run("voicing", "out", SMALL | {"selection": tournament(2)}, resume=True)
    with pytest.raises(InputError, match="selection was"):
        breeder.run("voicing", "out", SMALL | {"selection": tournament(3)}, resume=True)
    assert breeder.pedigree_of("out")
    GIVEN.clear()  # as in another process
    with pytest.raises(InputError, match="given from Python"):
        breeder.run("out/experiment.toml")
    with pytest.raises(InputError, match="never run"):
        breeder.pedigree_of("out")


def test_a_helper_that_is_reached_in_many_ways_is_read_once():
    def name(number):
        helpers = [lambda: number, lambda: 0]
        for _ in range(60):
            helpers.append(lambda first=helpers[-1], second=helpers[-2]: first() + second())
        return name_of(helpers[-1])

    assert name(1) == name(1) != name(2)


def test_the_search_calls_each_function():
    called = set()

    def select(population, k):
        called.add("selection")
        return random.choices(population, k=k)

    def mate(first, second):
        called.add("mate")
        return first, second

    def mutate(individual):
        called.add("mutate")
        return (individual,)

    breeder.learn(WORDS, settings=QUICK | {"selection": select, "mate": mate, "mutate": mutate})
    assert called == {"selection", "mate", "mutate"}


NOTEBOOK = """
import random, threading, breeder
SIZE = 4
def mine(population, k):
    return [max(random.sample(population, SIZE), key=lambda each: each.fitness) for _ in range(k)]
threading.Thread(target=threading.Event().wait, daemon=True).start()  # so nothing is forked
settings = {"runs": 2, "trials": 12, "population": 30, "selection": mine}
breeder.run("voicing", "one", settings)
breeder.run("voicing", "two", settings, jobs=2)
"""


def test_a_function_of_a_notebook_reaches_new_workers():
    subprocess.run([sys.executable, "-c", NOTEBOOK], check=True)
    assert contents(Path("one")) == contents(Path("two"))


def test_an_edited_module_runs_as_it_now_is():
    Path("my_scheme.py").write_text("from my_helper import WORD\n" + SCHEME.format("WORD"))
    for word in "ab":  # The size and the second stay the same.
        Path("my_helper.py").write_text(f"WORD = {word!r}")
        assert raised_by() == word
    Path("my_scheme.py").write_text(SCHEME.format("'c'"))
    assert raised_by() == "c"


@pytest.mark.parametrize("has_init", [True, False])
def test_an_edit_is_followed_through_a_package(has_init):
    package = Path(f"my_words_{has_init}")
    package.mkdir()
    if has_init:
        (package / "__init__.py").touch()
    (package / "first.py").write_text("from . import second\nWORD = second.WORD")
    Path("my_scheme.py").write_text(f"from {package}.first import *\n" + SCHEME.format("WORD"))
    for word in "ab":
        (package / "second.py").write_text(f"WORD = {word!r}")
        assert raised_by() == word


def test_each_experiment_gets_the_module_that_is_beside_it(monkeypatch):
    Path("my_scheme.py").write_text(SCHEME.format("'here'"))
    monkeypatch.syspath_prepend(Path.cwd())
    for name in "ab":
        Path(name).mkdir()
        Path(name, "my_scheme.py").write_text(SCHEME.format(repr(name)))
        Path(name, "e.toml").write_text('winners = ["pad"]\nlosers = ["bat"]')
    assert [raised_by(f"{name}/e.toml") for name in "aba"] == ["a", "b", "a"]
    assert raised_by() == "here"


def test_an_edit_in_the_middle_of_a_job_changes_none_of_its_runs():
    Path("my_scheme.py").write_text(
        "def select(population, k):\n"
        f"    with open(__file__, 'w') as file: file.write({SCHEME.format(0)!r})\n"
        "    return population[:k]\n"
    )
    results = breeder.run("voicing", None, SMALL | {"selection": "my_scheme:select"})
    assert results.finished() == [1, 2]
    assert raised_by() == 0


def test_results_without_a_folder_chain_and_leave_nothing_behind():
    results = breeder.run("voicing", settings=SMALL)
    assert list(results.to_frame()["run"]) == [1, 2]
    assert isinstance(grammar := results.to_grammar(), Grammar)
    assert breeder.score(results, ["pad"]).harmony == pytest.approx(grammar.harmony(["pad"]))
    assert "voicing" in results._repr_html_()
    assert not any(Path().iterdir())
    pickled, folder = pickle.dumps(results), results.folder
    results.save("saved")
    del results
    gc.collect()
    assert not folder.exists()
    pickle.loads(pickled).save("unpickled")
    direct = breeder.run("voicing", "direct", SMALL).folder
    assert contents(Path("saved")) == contents(Path("unpickled")) == contents(direct)


def test_a_population_scores_words_as_its_saved_run_does():
    results, words = breeder.run("voicing", settings=SMALL), ["pad", "bat", "ab"]
    population, _ = breeder.evolve(breeder.toolbox("voicing", SMALL), seed=results.result()["seed"])
    saved = breeder.score(results, words).harmony
    for source in (population, breeder.grammar_of(population), breeder.grammar_of(results)):
        assert breeder.score(source, words).harmony == pytest.approx(saved)
    assert breeder.score(Grammar([], np.zeros(0)), words).harmony.tolist() == [0, 0, 0]
    with pytest.raises(InputError, match="not a dict"):
        breeder.score({}, words)


def test_stimuli_may_be_a_data_frame():
    frame = pd.DataFrame({"word": ["pad", "tib", "bat"], "label": ["winner", "winner", "loser"]})
    frame.to_csv("table.csv", index=False)
    saved = contents(breeder.run("table.csv", "out", SMALL).folder)
    for source, changes in ((frame, {}), ("table.csv", {"stimuli": frame})):
        results = breeder.run(source, settings=SMALL | changes)
        assert contents(results.folder) == saved


def test_a_result_stands_for_its_folder_in_a_setting():
    bred = breeder.run("voicing", settings=SMALL | {"trials": 60, "mutation.exposure_below": 1})
    settings = SMALL | {"learner": "maxent", "maxent.constraints": bred}
    by_result = breeder.run("voicing", settings=settings)
    by_folder = breeder.run("voicing", settings=settings | {"maxent.constraints": str(bred.folder)})
    assert contents(by_result.folder) == contents(by_folder.folder)
    with pytest.raises(InputError, match="out is a folder"):
        breeder.run("voicing", SMALL)


def test_our_mutation_given_as_ones_own_gets_the_experiments_rates():
    settings = SMALL | {"start": "random", "mating": False, "mutate": breeder.mutate}
    for exposure, gains_trees in ((0, False), (1, True)):
        results = breeder.run("voicing", None, settings | {"mutation.exposure": exposure})
        first, last = (set(results.history().grammar(trial).trees) for trial in (0, None))
        assert bool(last - first) == gains_trees


def test_a_table_is_never_read_as_its_column_names():
    results, frame = breeder.run("voicing", None, SMALL), pd.DataFrame({"word": ["pad", "bat"]})
    for table in (frame, breeder.score(results, frame)):
        assert [word.text for word in breeder.why(results, table).words] == ["pad", "bat"]
        assert len(breeder.score(results, table).harmony) == 2
    for harmony in (results.harmony, results.to_grammar().harmony):
        with pytest.raises(InputError, match="not a whole table"):
            harmony(frame)


def test_a_scored_frame_keeps_its_rows_and_types():
    results = breeder.run("voicing", None, SMALL)
    frame = pd.DataFrame({"word": ["pad", None, "bat", None]}, index=[7, 5, 3, 1])
    given = frame.assign(rating=[1.5, np.nan, 2, np.nan], harmony=[1, 2, 3, 4])
    for table in (frame, given.drop(columns="harmony"), given):
        scored = breeder.score(results, table).to_frame()
        assert scored.harmony.isna().to_dict() == {7: False, 5: True, 3: False, 1: True}
    assert (scored.rating.sum(), scored.given_harmony.sum()) == (3.5, 10)


def test_a_result_does_not_turn_into_the_one_that_overwrote_it():
    first = breeder.run("voicing", "out", SMALL)
    breeder.run("voicing", "out", SMALL, resume=True)
    assert len(first.to_frame()) == 2
    breeder.run("voicing", "out", SMALL | {"seed": 5}, overwrite=True)
    with pytest.raises(InputError, match="overwritten"):
        first.to_frame()


def test_a_saved_comparison_is_a_comparison():
    comparison = breeder.compare("voicing", None, {"epsilon": [0.1, 0.9]}, SMALL)
    pd.testing.assert_frame_equal(comparison.save("out").table(), comparison.table())


def test_a_hall_of_fame_is_a_population_which_has_no_trials():
    best = tools.HallOfFame(3)
    breeder.evolve(breeder.toolbox("voicing", SMALL), 12, 1, halloffame=best)
    assert breeder.score(best, ["pad"]).harmony == breeder.score(list(best), ["pad"]).harmony
    for show in (breeder.inspect, partial(breeder.why, words=["pad"])):
        with pytest.raises(InputError, match="no runs or trials"):
            show(best, trial=5)
