"""The page's numbers are those of the folder's files, for every kind of folder."""

import csv
import re
import shutil
from pathlib import Path
from urllib.parse import quote

import pytest
from support.pages import cells, listed, looked_up, output_of, printed, tableaux, top_of
from support.saved_runs import learn_harmony

import breeder
from breeder.report import lookup

FORMATS = Path(__file__).parents[1] / "formats"


def rows_of(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def observed_row(tableau):
    """The row of the output that was seen most, once its marks are known to add up."""
    header, weights, *rows = tableau
    end = header.index("harmony")
    for row in rows:
        pairs = zip(row[1:end], weights[1:end], strict=True)
        marks = sum(abs(float(mark or 0)) for mark in row[1:end])
        harmony = sum(float(mark or 0) * float(weight or 1) for mark, weight in pairs)
        assert harmony == pytest.approx(float(row[end]), abs=0.0051 * (2 + marks))
    return max(rows, key=lambda row: float(row[header.index("observed")]))


def test_an_experiments_runs_are_those_of_runs_csv(reported, visit):
    page, saved = visit(reported.folder), rows_of(reported.folder / "runs.csv")
    page.click(".all-runs summary")
    page.wait_for_selector(".runs")
    for shown, row in zip(cells(page, ".runs"), saved, strict=True):
        assert shown[:2] == [row["run"], f"{float(row['accuracy']):.3f}"]
        assert shown[-2:] == [row["errors"], reported.result(int(row["run"]))["solution"]]


def test_an_alternations_test_items_have_the_probabilities_of_items_csv(tmp_path, visit):
    results = breeder.run("devoicing", tmp_path, {"runs": 1, "trials": 60})
    breeder.write_report(results, words=["zob"], ancestry=0)
    page, items = visit(tmp_path), rows_of(tmp_path / "runs/0001/items.csv")
    for start in range(0, len(items), 16):
        some = items[start : start + 16]
        found = looked_up(page, ", ".join(item["word"] for item in some))
        for item, tableau in zip(some, found, strict=True):
            _, *_, harmony, _, probability = observed_row(tableau)
            assert float(probability) == pytest.approx(float(item["probability"]), abs=0.0006)
            assert float(harmony) == pytest.approx(float(item["harmony"]), abs=0.006)
    for word in ("pap", "pam", "zob"):
        assert looked_up(page, word) == list(map(printed, breeder.why(results, [word]).tableaux))
    assert [tableau[0][0] for tableau in looked_up(page, "pam")] == ["/pam/"]


def test_a_lexicon_has_its_counts_and_all_its_words(tmp_path, visit, monkeypatch):
    results = learn_harmony(tmp_path, generations=12, immigrants=100)
    monkeypatch.setattr("breeder.analysis.inspection.study.MOST_WORDS", 20)
    breeder.write_report(results, words=["qapip"])
    page, saved = visit(results.folder), rows_of(results.folder / "runs/0001/constraints.csv")
    shown = {row[0]: row[1:3] for row in cells(page, ".constraints")}
    weighted = (row for row in saved if float(row["weight"]))
    assert shown == {
        r["constraint"]: [f"{float(r['weight']):.2f}", r["observed"]] for r in weighted
    }
    words = [*(row["word"] for row in rows_of(results.folder / "lexicon.csv")), "qapip"]
    [[_, _, *rows]] = looked_up(page, " ".join(words))
    assert [float(row[-2]) for row in rows] == pytest.approx(results.harmony(words), abs=0.006)
    lines = [breeder.ancestry(results, rank + 1) for rank in range(len(shown))]
    longest = max(lines, key=lambda line: len(line.steps))
    page = visit(results.folder, f"#run=1&constraint={quote(str(longest.tree))}")
    assert longest.steps[-1].form == longest.tree and "born at generation" in longest.text()
    steps = page.locator(".steps .notation").all_text_contents()
    assert steps == [str(step.form) for step in longest.steps] or not longest.steps[1:]


@pytest.fixture(scope="module")
def solved(tmp_path_factory):
    answer = breeder.solve("lumi", folder := tmp_path_factory.mktemp("solved"), {"folds": 0})
    breeder.write_report(folder, words=["zab+u"])
    return answer, folder


def test_every_solved_word_has_the_probability_of_words_csv_and_produce(solved, visit):
    answer, folder = solved
    page, words = visit(folder), rows_of(folder / "words.csv")
    for start in range(0, len(words), 16):
        some = words[start : start + 16]
        found = looked_up(page, ", ".join(f"/{word['input']}/" for word in some))
        for word, tableau in zip(some, found, strict=True):
            row = observed_row(tableau)
            assert float(row[-1]) == pytest.approx(float(word["probability"]), abs=0.0006)
            assert row[0].startswith("→") == (word["derived"] == "yes")
            assert sum("(faithful)" in row[0] for row in tableau) == (len(tableau) > 3)
    [[_, _, winner, *_]] = looked_up(page, "zab+u")
    [produced] = breeder.produce(folder, ["zab+u"])
    assert float(winner[-1]) == pytest.approx(produced.probability, abs=0.0006)
    assert {text for text, _ in listed(page)} == set(map(str, answer.grammar.trees))


def test_a_stem_links_to_its_tableaux_which_come_into_view_on_a_phone(solved, visit):
    page = visit(solved[1], width=375)
    page.click("#overview a:text-is('river') >> nth=0")
    page.wait_for_url("**words=river*")
    expected = list(map(printed, breeder.why(solved[1], ["river"]).tableaux))
    assert tableaux(page) == expected and len(expected) == 3
    assert 0 < top_of(page, "#found .tableau") < 400
    edges = "cells => cells.map(cell => cell.getBoundingClientRect().right)"
    assert max(page.locator(".tableau .probability").evaluate_all(edges)) <= 375
    again = visit(solved[1], "#" + page.url.split("#")[1], width=375)
    assert tableaux(again) == expected and 0 < top_of(again, "#found .tableau") < 400


def test_a_problem_says_which_tableaux_are_cut(solved, tmp_path, visit, monkeypatch):
    monkeypatch.setattr(lookup, "MOST_TABLEAUX", 3)
    breeder.write_report(solved[1], tmp_path / "report.html")
    page = visit(tmp_path)
    assert not looked_up(page, "milk")
    assert "which lacks 71" in page.text_content("#found")
    assert "/n+urob/" in output_of(page.text_content("#found .command"))


def test_a_fit_leads_with_its_worst_tableaux_and_finds_any(tmp_path, visit):
    lines = [f"in{n},in{n},{3 + n % 2},1,0\nin{n},out{n},1,0,1" for n in range(250)]
    lines.append("odd,odd,0,1,0\nodd,od,30,0,1")
    (table := tmp_path / "t.csv").write_text(
        "\n".join(["input,output,frequency,NoCoda,Max", *lines])
    )
    assert "odd → od" in output_of(f"breeder fit '{table}' --out '{tmp_path}/fit'")
    breeder.write_report(folder := tmp_path / "fit")
    page, saved = visit(folder), rows_of(folder / "predictions.csv")
    weights = [f"{float(row['weight']):.4f}" for row in rows_of(folder / "weights.csv")]
    assert [row[1] for row in cells(page, "#overview .table >> nth=0 >>")] == weights
    assert tableaux(page, "#overview")[0][0][0] == "odd"
    for query, rows in (("odd", saved[-2:]), ("out249", saved[-4:-2]), ("in0", saved[:2])):
        [[_, _, *shown]] = looked_up(page, query)
        assert [row[-1] for row in shown] == [f"{float(row['predicted']):.3f}" for row in rows]
    for order in (max, min):
        page.click("thead button:text-is('error')")
        errors = [row[2] for row in cells(page, ".table:has(.filter)")]
        assert errors[0] == order(errors) and len(errors) == 251


def test_an_old_fit_still_has_every_tableau(tmp_path, visit):
    folder = shutil.copytree(FORMATS / "1/fit", tmp_path / "fit")
    with pytest.warns(RuntimeWarning, match=r"fit\.png is missing"):
        breeder.write_report(folder)
    *_, last = rows_of(folder / "predictions.csv")
    [[*_, row]] = looked_up(visit(folder), last["input"])
    assert row[-1] == f"{float(last['predicted']):.3f}"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "file", "column", "style"),
    [
        (
            "compare voicing --vary epsilon=0.1,0.5 --runs 2 --set trials=9",
            "comparison",
            "accuracy",
            ".3f",
        ),
        (
            "replay {responses} --vary maxent.rate=1,3 --set learner=maxent --set maxent.size=4",
            "ranking",
            "log_likelihood",
            ".1f",
        ),
        ("run dutch --set steps=20", "trajectory", "w(Onset)", ".4f"),
        ("run pareto --runs 1 --set generations=2", "front", "accuracy", ".4f"),
        ("run winnow-bounds --runs 2", "replications", "margin_26", ".6g"),
    ],
)
def test_any_other_folder_shows_its_main_table(command, file, column, style, tmp_path, visit):
    (responses := tmp_path / "r.csv").write_text(
        "participant,winner,loser,correct,feedback\n" + "s,pad,bat,1,yes\n" * 3
    )
    folder = tmp_path / "out"
    output_of(f"breeder {command.format(responses=responses)} --out '{folder}' --quiet --jobs 1")
    breeder.write_report(folder, ancestry=0)
    page = visit(folder)
    text = " ".join(cell for row in cells(page, "#overview .table") for cell in row)
    last = rows_of(folder / f"{file}.csv")[-1][column]
    assert format(float(last), style) in re.split(r"[\s(),]+", text)
    assert page.evaluate("document.images[0].naturalWidth")
