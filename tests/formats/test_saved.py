"""What was saved in each released format still opens, whole. Never regenerate these folders."""

import json
import shutil
from pathlib import Path

import pytest

import breeder
from phonology import InputError, from_graphml, from_json, mark_table, parse
from phonology.tables import read_table

FIRST, SECOND = (Path(__file__).parent / number for number in "12")


def column(path, key, value):
    table = read_table(path)
    return {row[key]: table.number(row, value) for row in table.records(key, value)}


def test_an_experiment_gives_the_harmonies_and_the_trees_that_it_saved():
    results = breeder.Results(FIRST / "experiment")
    harmonies = column(results.file(1, "items.csv"), "word", "harmony")
    assert results.harmony(harmonies) == pytest.approx(list(harmonies.values()), abs=1e-5)
    trees, weights = results.history().grammar()
    saved = column(results.file(1, "population.csv"), "constraint", "weight")
    assert dict(zip(map(str, trees), weights, strict=True)) == pytest.approx(saved)
    assert (results.settings.population, len(results.curves())) == (40, 40)


def test_an_alternation_gives_the_harmonies_that_it_gave():
    """Its words have metathesis, secondary stress and morphemes, none of which format 1 knew."""
    results = breeder.Results(FIRST / "alternation")
    gave = column(FIRST / "alternation-harmonies.csv", "word", "harmony")
    assert results.harmony(gave) == pytest.approx(list(gave.values()))
    trees, weights = results.history().grammar()
    saved = column(results.file(1, "population.csv"), "constraint", "weight")
    assert dict(zip(map(str, trees), weights, strict=True)) == pytest.approx(saved)
    assert {"Max", "Dep", "Ident(voice)"} <= saved.keys()


def test_exported_trees_open():
    assert from_json((FIRST / "tree.json").read_text(encoding="utf-8")) == parse("Ident(voice)")
    text = (FIRST / "tree.graphml").read_text(encoding="utf-8")
    assert from_graphml(text) == parse("*ˈ[σ [αvoice] … ]σ₁ … σ₁ on tier C")


def test_a_lexicons_grammar_scores_by_the_constraints_that_it_saved():
    results, words = breeder.Results(FIRST / "lexicon"), ["pite", "pito", "ptie", "ipt"]
    saved = column(results.file(1, "constraints.csv"), "constraint", "weight")
    expected = -(list(saved.values()) @ mark_table(saved, words))
    assert expected.any()
    assert results.harmony(words) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("kind", ["experiment", "lexicon", "alternation"])
def test_a_report_can_be_made(kind, tmp_path):
    folder = shutil.copytree(FIRST / kind, tmp_path / kind)
    breeder.write_report(folder)
    assert (folder / "report.html").stat().st_size > 10_000


def test_a_fit_gives_the_weights_that_it_saved():
    saved = json.loads((FIRST / "grammar.json").read_text(encoding="utf-8"))
    assert breeder.maxent.read_weights(FIRST / "grammar.json") == saved["weights"]


@pytest.mark.parametrize("kind", ["fit", "comparison"])
def test_a_folder_of_format_1_can_be_saved_elsewhere(kind, tmp_path):
    results = breeder.Results(FIRST / kind)
    assert results.save(tmp_path).to_frame().equals(results.to_frame())


def test_a_later_format_is_refused(tmp_path):
    manifest = json.loads((FIRST / "experiment" / "manifest.json").read_text(encoding="utf-8"))
    (tmp_path / "manifest.json").write_text(json.dumps(manifest | {"format": 99}))
    with pytest.raises(InputError, match="later format"):
        breeder.Results(tmp_path)


@pytest.mark.parametrize("kind", ["experiment", "lexicon"])
def test_a_grammar_of_format_2_gives_the_harmonies_that_it_gave(kind):
    gave = column(SECOND / f"{kind}-harmonies.csv", "word", "harmony")
    assert breeder.score(SECOND / kind, list(gave)).harmony == pytest.approx(list(gave.values()))


@pytest.mark.parametrize("kind", ["paradigms", "inputs", "stress"])
def test_an_answer_of_format_2_produces_the_words_that_it_produced(kind):
    known = SECOND / "paradigms-known.csv" if kind == "paradigms" else None
    rows = breeder.produce(SECOND / kind, SECOND / f"{kind}-items.csv", known=known)
    table = read_table(SECOND / f"{kind}-produced.csv")
    best = list(table.records("word", "probability"))[::2]  # it has two outputs for most items
    assert [row.word for row in rows] == [row["word"] for row in best]
    gave = [table.number(row, "probability") for row in best]
    assert [row.probability for row in rows] == pytest.approx(gave, abs=0.01)


def test_a_run_of_format_2_replays_into_its_saved_population():
    assert breeder.pedigree_of(SECOND / "experiment")


@pytest.mark.parametrize("folder", sorted(SECOND.glob("*/")), ids=lambda folder: folder.name)
def test_every_kind_of_format_2_opens(folder):
    results = breeder.Results(folder)
    assert results.manifest["format"] == 2
    assert len(results.to_frame()) > 0
    assert str(results) and str(breeder.inspect(results))
