import itertools
import json
import random
import shutil

import networkx as nx
import numpy as np
import pytest
from support.saved_runs import QUICK, learn_harmony
from support.tex import compiled

import breeder
import phonology
from breeder.analysis.inspection.pedigree import SavedPedigree
from breeder.search.history import history_of
from breeder.search.model import Constraint, Model
from phonology import InputError
from phonology.matching.corpus import Inventory


def alive(results, trial):
    return set(results.history(1).grammar(trial)[0])


def test_every_birth_agrees_with_the_saved_populations(bred):
    pedigree = breeder.pedigree_of(bred, 1)
    living = {trial: alive(bred, trial) for trial in range(QUICK["trials"] + 1)}
    born = {trial: set() for trial in living}
    for event in range(len(pedigree)):
        birth = pedigree.birth(event)
        born[birth.trial].add(birth.tree)
        if birth.trial:
            assert birth.parents and set(birth.parents) <= living[birth.trial - 1]
            assert birth.mutations or birth.unmutated == birth.tree
            assert len(birth.parents) == 2 or birth.unmutated == birth.parents[0]
            assert birth.cause
    assert born == {trial: living[trial] - living.get(trial - 1, set()) for trial in living}


def test_the_line_runs_from_a_founder_to_the_constraint(bred, command, tmp_path):
    found, heaviest = breeder.ancestry(bred), breeder.inspect(bred).leading[0]
    assert found.tree in dict(heaviest.members) and found.steps[-1].form == heaviest.macro.form
    assert found.steps[0].birth.cause == "founder"
    assert nx.is_directed_acyclic_graph(found.graph) and nx.is_path(found.graph, found.line)
    assert nx.ancestors(found.graph, found.event) == set(found.graph) - {found.event}
    saved = tmp_path / "all.graphml"
    listed = command("ancestry", bred.folder, heaviest.rank, "--json", "--out", saved).stdout
    assert json.loads(listed)[-1]["constraint"] == str(heaviest.macro.form)
    assert len(nx.read_graphml(saved)) == len(found.graph)
    assert "Parent" in command("ancestry", bred.folder, heaviest.tree, "--step", 2).stdout


def test_a_births_parents_have_the_names_that_the_steps_gave_them(bred, tmp_path):
    found = breeder.ancestry(bred)
    for before, step in itertools.pairwise(found.steps):
        labels = [f"{role} {tree}" for role, tree in step.stages()]
        assert before.form in step.parents and str(step.form) in labels[-1]
        assert all(str(name) in label for name, label in zip(step.parents, labels, strict=False))
    compiled(found.drawing().tex(), tmp_path)


def test_a_constraint_bred_after_the_last_numbered_generation_has_an_origin():
    mother, child = (phonology.parse(text).genome for text in ("*[+voice]", "*[+voice]]σ"))
    first = Constraint(np.array(mother), 2.0)
    late = Constraint(np.array(child), 3.0, generation=9, parents=(first,))
    held = {0: first, 4: late, 5: late}
    models = {trial: Model([each], np.ones(1), np.ones(1)) for trial, each in held.items()}
    history = history_of(models, Inventory(["a", "b", "p"], phonology.IPA), 0)
    pedigree, [tree] = SavedPedigree(history, phonology.Evidence(["ba"])), history.grammar().trees
    for trial in (4, 5):
        birth = pedigree.birth(pedigree.origin(tree, trial))
        assert birth.trial == 5 and len(birth.parents) == 1


def test_the_pedigree_of_a_search_traces_what_its_folder_does(tmp_path):
    found = breeder.ancestry(results := learn_harmony(tmp_path))
    assert str(breeder.Ancestry(breeder.pedigree_of(results), found.tree)) == str(found)


def test_a_constraint_that_died_out_is_traced_at_its_trial(bred):
    trial = int(bred.history(1).trials[3])
    tree = next(iter(alive(bred, trial) - alive(bred, None)))
    assert breeder.ancestry(bred, tree, trial=trial).tree == tree
    with pytest.raises(InputError, match="is not in run 1"):
        breeder.ancestry(bred, "*p…t…p…t on tier [-voice]", trial=0)


def test_a_frozen_constraint_is_a_founder(fixed):
    (step,) = breeder.ancestry(fixed).steps
    assert step.birth.cause == "founder" and str(step.form) == "*[-voice]]σ"


def test_a_replay_that_ends_elsewhere_is_refused(copy):
    shutil.copy(copy / "runs/0002/history.npz", copy / "runs/0001")
    with pytest.raises(InputError, match="does not replay"):
        breeder.ancestry(copy)


def test_code_that_a_folder_names_is_never_run(copy, command, monkeypatch):
    (copy / "scheme.py").write_text("open(__file__ + '.ran', 'w').close()")
    settings = copy / "experiment.toml"
    text = settings.read_text("utf-8")
    settings.write_text(text.replace('"winnow"', '"scheme:select"'), "utf-8")
    monkeypatch.chdir(copy)
    assert "never run" in command("ancestry", copy, status=2).stderr
    for arguments in (["inspect"], ["why"], ["solutions"], ["report", "--quiet"]):
        command(*arguments, copy)
    assert not list(copy.glob("*.ran"))


def test_maxent_has_none(maxent):
    with pytest.raises(InputError, match="ancestry"):
        breeder.ancestry(maxent)


def test_ones_own_operators_are_recorded_on_request():
    toolbox = breeder.toolbox("voicing", {"population": 30, "retries": 2, "mating": False})
    devoicing = phonology.parse("*[-voice]]σ")

    def mutate(individual):
        individual.genome = devoicing.genome
        return (individual,)

    toolbox.register("mutate", mutate)
    run = breeder.Run(toolbox, seed=1)
    pedigree = breeder.Pedigree(run)
    run.step(40)
    founder, mutant = breeder.Ancestry(pedigree, devoicing).steps
    assert mutant.birth.parents == (founder.birth.tree,)
    assert mutant.birth.cause == "your own operators"


def test_a_cross_is_repeatable_and_leaves_the_parents_and_the_random_state(command):
    parents = phonology.parse("*[σ V"), phonology.parse("*[Dor][-back]")
    state = random.getstate()
    birth = breeder.cross(*parents, seed=3)
    assert birth == breeder.cross(*map(str, parents), seed=3) and random.getstate() == state
    assert list(map(str, birth.parents)) == ["*[σ[+syll]", "*[Dor][-back]"]
    assert birth.tree != birth.unmutated
    assert command("mate", *parents, "--seed", 3).stdout == f"{birth.drawing()}\n"
