import itertools
import json
import shutil
from random import Random

import numpy as np
import pytest
from scipy.special import expit, softmax
from support.experiments import VOICING, loaded, rows, written

import breeder
from breeder.experiment.variation import Limits
from breeder.maxent.enumeration import TreeSpace
from breeder.runs.constraint_set import constraint_set, gradient_learner
from breeder.runs.simulation import simulate
from phonology import IPA, InputError, Tree, mark_table, parse, read_word

WORDS = [
    "pat",
    "bad",
    "ˈsi.ʃu",
    "ʃu.ˈʃu",
    "an.ta",
    "am.bi.ˈsu",
    "tu.ki.pal",
    "a",
    "ˈdun.kis",
    "sa.ta.ʃi",
    "ti.ti",
    "ki.bu",
    "ap.da",
]
GIVEN = """
learner = "maxent"
trials = 40
winners = ["pad", "tib", "kan"]
losers = ["bat", "dib"]
maxent = {constraints = "given", steps = "equal", rate = 3}
constraint = [
    {tree = "*[-voice]]σ"},
    {tree = "+[σ[-voice]", weight = 0.3},
    {tree = "*[+voice]", weight = 0.2},
    {tree = "*[Lab]", weight = 0.5, freeze = ["weight"]},
]
"""


def trees_of(size, variables=False, **limits):
    space = TreeSpace([read_word(word) for word in WORDS], IPA, Limits(**limits))
    return [Tree.from_genome(genome) for _, genome in space.distinct(size, variables)]


def patterns(trees):
    return set(map(tuple, mark_table(trees, WORDS).tolist()))


def result_of(experiment):
    return json.loads(simulate(experiment, 1)["result.json"])


def test_trees_are_distinct_active_and_well_formed():
    trees = trees_of(5, variables=True)
    assert len(patterns(trees)) == len(trees)
    assert all(len(set(marks)) > 1 for marks in patterns(trees))
    assert all(parse(str(tree)) == tree for tree in trees)


def test_every_tree_of_a_size_has_its_marks_there():
    values = [sign + f for f in ("voice", "son", "high", "nas", "cont", "ant") for sign in "+-"]
    shapes = ["*[{}][{}]", "*#[{}][{}]", "*[{}]…[{}]", "*[{}]X[{}]", "*[{}]X on tier [{}]"]
    texts = [s.format(*pair) for s in shapes for pair in itertools.product(values, repeat=2)]
    texts += ["*[-son +voice]]σ", "*[σ V", "*#σ#", "*ˈσσσ", "*ˈσ…σ#", "*[nucleus +high]#"]
    assert {marks for marks in patterns(texts) if len(set(marks)) > 1} <= patterns(trees_of(5))


def test_size_is_counted_as_documented():
    final = patterns(["*[-voice]]σ"])
    assert final <= patterns(trees_of(4)) and not final <= patterns(trees_of(3))
    for text in ["*[αhigh][-αhigh] on tier V", "*#σ₁σ≠₁"]:
        assert patterns([text]) <= patterns(trees_of(5, variables=True))
    assert not any(set("α₁") & set(str(tree)) for tree in trees_of(5))


def test_limits_and_restrictions_hold():
    texts = " ".join(map(str, trees_of(5, features=("voice",), restrictions=("[+voice]",))))
    assert "-voice" in texts and "+voice" not in texts and "high" not in texts
    assert "σ" not in " ".join(map(str, trees_of(4, syllables=False)))
    assert max(len(tree.genome) for tree in trees_of(5, nodes=2)) == 3


def test_too_many_trees_are_refused():
    with pytest.raises(InputError, match=r"over 3,000,000 trees of size 9.*maxent\.size"):
        trees_of(9)


def by_hand(experiment):
    """Signed marks, starting weights, and the step that the documentation defines."""
    trees = [start.tree for start in experiment.settings.constraint]
    marks = mark_table(trees, experiment.task.words).T * [1, -1, 1, 1]
    pairs = itertools.permutations(marks[:, :3], 2)
    distance = np.mean([((first - second) ** 2).sum() for first, second in pairs])
    return marks, np.array([0.1, 0.3, 0.2, 0.5]), np.array([1, 1, 1, 0]) * 3 / distance


@pytest.mark.parametrize("choices", [2, 3])
def test_on_line_steps_follow_the_gradient_of_each_trial(tmp_path, choices):
    experiment = loaded(tmp_path, GIVEN, {"choices": choices, "noise": 0.2})
    (marks, weights, step), sequence = by_hand(experiment), experiment.sequence(4)
    _, *path = gradient_learner(experiment).take(sequence)
    lost, contradictions = set(), np.zeros(len(marks))
    for shown, chances, ours in zip(
        sequence.trials.candidates, sequence.probabilities, path, strict=True
    ):
        assert chances == pytest.approx(softmax(-marks[shown] @ weights), abs=1e-5)
        share = 1 / (1 + contradictions[shown].sum())
        contradictions[shown[0]] += shown[0] in lost
        lost.update(shown[1:])
        slope = chances @ marks[shown] - marks[shown[0]]
        weights = np.maximum(weights + step * share * slope, 0)
        assert ours == pytest.approx(weights, abs=1e-6)
    assert weights[3] == 0.5 and sequence.harmony == pytest.approx(-marks @ weights, abs=1e-5)


def test_batch_steps_follow_the_gradient_of_all_pairs(tmp_path):
    experiment = loaded(tmp_path, GIVEN, {"maxent.batch": True, "runs": 9})
    marks, weights, step = by_hand(experiment)
    gaps = np.array([loser - winner for winner in marks[:3] for loser in marks[3:]])
    for ours in gradient_learner(experiment).take(experiment.sequence(0)):
        assert ours == pytest.approx(weights, abs=1e-5)
        weights = np.maximum(weights + step * (expit(-gaps @ weights) @ gaps) / len(gaps), 0)
    assert experiment.settings.runs == 1


@pytest.mark.parametrize("settings", [{}, {"polarity": "reward"}, {"maxent.batch": True}])
def test_the_defaults_learn_voicing(settings):
    experiment = breeder.load("voicing", {"learner": "maxent", "trials": 200, **settings})
    assert result_of(experiment)["accuracy"] > 0.95
    assert constraint_set(experiment) is constraint_set(experiment)


def test_scaled_steps_favour_small_trees_and_generalise_better(tmp_path):
    random, stimuli = Random(0), {}
    while len(stimuli) < 150:
        vowels = random.choices("ieou", k=random.randint(2, 3))
        word = "".join(random.choice("ptkbdgszmnl") + vowel for vowel in vowels)
        stimuli[word] = int(len({vowel in "iu" for vowel in vowels}) == 1)
    lines = (
        f"{w},{n},{'train' if at % 3 else 'test'}" for at, (w, n) in enumerate(stimuli.items())
    )
    path = written(tmp_path, "\n".join(["word,label,phase", *lines]), "harmony.csv")
    scaled, equal = (
        result_of(breeder.load(path, {"learner": "maxent", "maxent.steps": steps}))["test"]
        for steps in ("scaled", "equal")
    )
    assert scaled > equal + 0.05


def test_a_second_phase_can_undo_the_first(tmp_path):
    text = 'learner = "maxent"\ntrials = 200\n'
    for name, first, second in [
        ("a", "{p,t}a{b,d}", "{b,d}a{p,t}"),
        ("b", "{b,d}a{p,t}", "{p,t}a{b,d}"),
    ]:
        text += f'[[phase]]\nname = "{name}"\nwinners = ["{first}"]\nlosers = ["{second}"]\n'
    result = result_of(loaded(tmp_path, text))
    assert result["phase:b"] > 0.95 and result["phase:a"] < 0.05


def test_no_constraints_and_no_folder_are_explained(tmp_path):
    for source, message in [
        ("given", "leaves the learner with none"),
        ("al", "Did you mean 'all'"),
    ]:
        with pytest.raises(InputError, match=message):
            constraint_set(loaded(tmp_path, VOICING, {"maxent.constraints": source}))


def test_bred_constraints_are_saved_with_the_results(tmp_path):
    path = written(tmp_path, 'constraint = [{tree = "*[-voice]]σ", freeze = ["form"]}]' + VOICING)
    bred = breeder.run(path, tmp_path / "bred", {"runs": 2, "trials": 100})
    settings = {"learner": "maxent", "maxent.constraints": tmp_path / "bred", "runs": 1}
    first = breeder.run(written(tmp_path, VOICING), tmp_path / "first", settings | {"trials": 50})
    saved = [row["constraint"] for row in rows(first.folder / "constraints.csv")]
    assert str(bred.grammar(2)[0].members[0][0]) in saved and first.result()["success"]
    assert first.curve().keys() == bred.curve().keys()
    assert first.result().keys() == bred.result().keys()
    shutil.rmtree(bred.folder)
    again = simulate(breeder.load(first.folder / "experiment.toml"), 1)
    assert again["population.csv"] == first.file(1, "population.csv").read_bytes()
