"""What the report shows, in each browser that is installed."""

import shutil
from itertools import combinations
from pathlib import Path
from urllib.parse import quote

import pytest
from support.pages import cells, listed, output_of, slide
from support.saved_runs import QUICK, learn_harmony, run_text

import breeder

FORMAT_1 = Path(__file__).parents[1] / "formats/1"


def test_it_shows_what_inspect_shows(reported, visit):
    page, grammar = visit(reported.folder, "#run=2"), breeder.inspect(reported, 2)
    heaviest = grammar.active[0]
    assert (str(heaviest.tree), f"{heaviest.weight:.2f}") in listed(page)
    assert f"Accuracy {grammar.accuracy:.3f}" in page.text_content("#grammar")
    lost = page.text_content(".constraints .chosen td:last-child").replace("−", "-")
    assert float(lost) == pytest.approx(heaviest.accuracy_lost, abs=0.0006)
    assert heaviest.reading.gloss[1:] in page.text_content("#card .gloss")
    assert page.locator("#card mark").count() and page.locator("#card .portrait svg").count()
    steps = page.locator(".steps .notation").all_text_contents()
    assert steps == [str(step.form) for step in breeder.ancestry(reported, run=2).steps]
    assert set(listed(page)) <= {(str(e.tree), f"{e.weight:.2f}") for e in grammar}


def test_a_long_ancestry_goes_back_to_its_founder(drifting, visit):
    steps = visit(drifting.folder, "#run=4").locator(".steps button").all_text_contents()
    ancestry = breeder.ancestry(drifting, run=4)
    assert len(steps) == len(ancestry.steps) == len(ancestry.drawing().trees) > 8
    assert steps[0].endswith("*ωtrial 0: founder")


def test_a_trials_tableau_is_the_one_that_the_learner_met(drifting, visit):
    page, curve = visit(drifting.folder, "#run=4"), drifting.curve(4)
    for trial in (1, 200, 333, 506, 700):
        slide(page, trial)
        met = int(page.text_content("[data-what=choice] figcaption").split()[4].strip(","))
        _, winner, loser = cells(page, "[data-what=choice]")
        assert trial - 20 < met <= trial and winner[0] == f"{curve['winner'][met - 1]} winner"
        assert float(winner[-1]) == pytest.approx(curve["probability"][met - 1], abs=0.0006)
        harmony = breeder.why(drifting, run=4, trial=met).harmony
        assert [float(winner[-2]), float(loser[-2])] == pytest.approx(harmony, abs=0.006)
    assert met == 700


def test_the_heaviest_are_named_and_the_others_open(drifting, visit):
    page = visit(drifting.folder, "#run=4&trial=506")
    trial = int(page.text_content("[data-what=grammar] figcaption span").split()[-1])
    weights = [f"{entry.weight:.2f}" for entry in breeder.inspect(drifting, 4, trial)]
    assert [weight for _, weight in listed(page)] == weights[:8]
    page.click(".others button")
    assert [weight for _, weight in listed(page)] == weights and weights[8:]


def test_a_list_of_words_says_that_it_is_cut_and_opens(reported, visit):
    page, heaviest = visit(reported.folder, "#run=2"), breeder.inspect(reported, 2).active[0]
    words = [
        w.text for w, m in zip(reported.evidence.words, heaviest.macro.marks, strict=True) if m
    ]
    page.click(f"#card summary:text-is('All {len(words)}')")
    page.wait_for_selector("#card [open] button")
    assert page.locator("#card [open] button").all_text_contents() == words


def test_a_constraint_that_died_is_said_to_have(drifting, visit):
    timeline = breeder.Timeline(drifting, 4)
    number = next(
        n for n in timeline.leaders(8) if n not in timeline.heaviest(len(timeline.trials) - 1)
    )
    page = visit(
        drifting.folder, f"#run=4&constraint={quote(str(timeline.portrait(number)[1].tree))}"
    )
    assert "; gone by trial" in page.text_content("#card dl")
    assert "to the end" not in page.text_content("#card dl")


def test_no_arrival_hides_the_winners(reported, visit):
    page, heaviest = visit(reported.folder, "#run=2"), breeder.inspect(reported, 2).active[0]
    assert page.locator(".arrival").last.get_attribute("stroke") == "var(--c0)"
    flags = page.locator(".flag").all()
    assert flags[-1].locator("title").text_content().startswith(f"{heaviest.tree} arrives")
    boxes = [flag.locator("circle").bounding_box() for flag in flags]
    places = [(box["x"], box["y"]) for box in boxes]
    gaps = [max(abs(a[0] - b[0]), abs(a[1] - b[1])) for a, b in combinations(places, 2)]
    assert min(gaps) >= boxes[0]["width"] - 0.5


def test_each_form_of_a_solution_opens_that_constraint(reported, visit):
    page = visit(reported.folder)
    for link in page.locator(".solutions a").all():
        link.click()
        run = link.get_attribute("title").split()[-1]
        page.wait_for_selector(f"#explore[data-shown='0-{run}']")
        assert page.text_content("#card h3") in link.text_content().split(" with ")


def test_words_are_looked_up_as_why_shows_them(drifting, visit):
    page = visit(drifting.folder, "#run=4")
    for trial in (700, 400):
        slide(page, trial)
        page.fill("#words", "pig bok")
        shown = int(page.text_content("[data-what=words] figcaption span").split()[-1])
        tableau = breeder.why(drifting, ["ˈpig", "ˈbok"], 4, shown)
        assert trial - 20 < shown <= trial
        assert cells(page, "[data-what=words]") == tableau.grid().rows[1:]
    everything = breeder.why(drifting, ["ˈpig", "ˈbok"], 4, shown, top=1000).columns
    assert [row[1] for row in cells(page, ".marking")] == [f"{c.weight:.2f}" for c in everything]


def test_a_segment_finds_the_constraints_whose_classes_have_it(drifting, visit):
    page = visit(drifting.folder, "#run=4")
    page.click("#found button:text-is('k')")
    page.wait_for_selector(".naming")
    found = [row[0] for row in cells(page, ".naming")]
    for entry in breeder.inspect(drifting, 4).active[:10]:
        assert (str(entry.tree) in found) == any("k" in c.segments for c in entry.reading.classes)


def test_every_command_works_as_written(reported, drifting, visit, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = visit(reported.folder, "#run=2&trial=90&words=pig,sat.ma")
    assert "run 2, after trial 90" in (output := output_of(page.text_content("#found .command")))
    assert "sat.ma" in output and "ˈpig" in output
    page = visit(drifting.folder, "#run=4&trial=506")
    assert "founder" in output_of(page.text_content("#card .command"))
    breeder.write_report(reported, tmp_path / "report.html", runs=1)
    command = visit(tmp_path, "#run=3").text_content("#notice .command")
    assert output_of(command).strip() == str(reported.folder / "report.html")


def test_a_users_text_stays_text(tmp_path, visit):
    markup = "</script><b>&amp;"
    (tmp_path / "chart.csv").write_text(",syll,<b>\na,+,-\n<b>,-,+\n&,-,-\n", "utf-8")
    text = f"""
    description = "{markup}"
    features = "chart.csv"
    runs = 2
    trials = 10
    learner = "maxent"
    maxent.size = 2
    groups."{markup}" = {{winners = ["& a"], losers = ["<b> a"]}}
    """
    results = run_text(tmp_path, text, "a&lt;")
    breeder.write_report(results)
    page = visit(results.folder)
    assert page.text_content("h1") == "a&lt;" and not page.locator("b").count()
    assert markup in page.text_content("#charts") and markup in page.text_content(".section")
    assert "<b> a" in page.text_content(".tableau")


def test_a_damaged_folder_shows_what_is_whole(reported, tmp_path, visit):
    folder = shutil.copytree(reported.folder, tmp_path / "copy")
    (folder / "runs/0001/history.npz").write_bytes(b"")
    (folder / "runs/0002/curve.csv").write_text("trial\n1\n")
    (folder / "runs/0002/result.json").write_text("{")
    (folder / "summary.txt").unlink()
    shutil.rmtree(folder / "runs/0003")
    assert str(tmp_path) not in breeder.write_report(folder).read_text("utf-8")
    page = visit(folder, "#run=1")
    problems = page.text_content(".section .problems")
    for part in ("history.npz", "curve.csv", "result.json", "summary.txt", "2 of the 3 runs"):
        assert part in problems
    assert page.locator("#charts .chart").count() == 2 and not listed(page)
    assert listed(visit(folder, "#run=2"))


def test_a_comparison_has_its_conditions_even_if_one_is_missing(tmp_path, visit):
    vary = {"learner": ["breeder", "maxent"], "epsilon": [0.25, 0.5]}
    breeder.compare("voicing", tmp_path, vary, QUICK | {"runs": 1, "trials": 20, "maxent.size": 3})
    shutil.rmtree(next(tmp_path.glob("4-*")))
    breeder.write_report(tmp_path)
    page = visit(tmp_path)
    assert "Which condition leads" in page.locator("#overview h3").all_text_contents()
    assert cells(page, "#overview figure >> nth=0 >>")[0][:3] == ["breeder", "0.25", "1"]
    assert page.evaluate("document.images[0].naturalWidth") and page.locator(".steps").count()
    page.select_option("#explore .condition select", index=2)
    page.wait_for_selector("#explore[data-shown='2-1']")
    assert page.text_content("#explore h2") == "Run 1 of learner=maxent epsilon=0.25"
    assert "Copies" not in page.text_content("#grammar") and not page.locator(".steps").count()
    page.select_option("#summary .condition select", index=3)
    assert "not a run folder" in page.locator(".section:visible .problems").text_content()


def test_a_lexicon_has_its_counts(tmp_path, visit):
    results = learn_harmony(tmp_path)
    breeder.write_report(results)
    page = visit(results.folder)
    assert [text for text, _ in listed(page)] == [str(e.tree) for e in breeder.inspect(results)]
    assert "Observed" in page.text_content("#grammar")
    page.fill("#words", "papap")
    harmony = float(cells(page, "[data-what=words]")[1][-1])
    assert harmony == pytest.approx(results.harmony(["papap"])[0], abs=0.006)


def test_a_lexicons_constraint_has_the_ancestry_that_was_saved(tmp_path, visit):
    results = learn_harmony(tmp_path, generations=12, immigrants=100)
    breeder.write_report(results)
    lines = [breeder.ancestry(results, rank + 1) for rank in range(len(breeder.inspect(results)))]
    longest = max(lines, key=lambda line: len(line.steps))
    page = visit(results.folder, f"#run=1&constraint={quote(str(longest.tree))}")
    assert longest.steps[-1].form == longest.tree and "born at generation" in longest.text()
    steps = page.locator(".steps .notation").all_text_contents()
    assert steps == [str(step.form) for step in longest.steps] and steps[1:]


def test_a_lexicons_last_refit_is_named_and_kept_off_the_charts(tmp_path, visit):
    folder = shutil.copytree(FORMAT_1 / "lexicon", tmp_path / "old")
    breeder.write_report(folder)
    page, last = visit(folder), int(breeder.Results(folder).history().trials[-1])
    assert "after the last refit" in page.text_content("[data-what=grammar] figcaption")
    labels = page.locator("[data-what=weights] text[text-anchor=middle]").all_text_contents()
    assert max(int(label) for label in labels if label.isdigit()) < last
    assert breeder.plot(folder, panels=["weights"]).axes[0].dataLim.x1 < last


def test_a_problem_has_its_answer_and_its_search(tmp_path, visit):
    answer = breeder.solve("lumi", tmp_path, {"restarts": 0})
    breeder.write_report(tmp_path)
    page = visit(tmp_path)
    assert {"Lexicon", "Grammar"} <= set(page.locator("#overview h2").all_text_contents())
    rows = cells(page, "#overview figure")
    assert [row[0] for row in rows if row[0] in ("stone", "plural")] == ["plural", "stone"]
    assert any(row[0].startswith("→ ") for row in rows) and not page.locator(".condition").count()
    assert {text for text, _ in listed(page)} == set(map(str, answer.grammar.trees))
    page.fill("#words", "tobu")
    assert "to.b+u" in cells(page, "[data-what=words]")[1][0]


def test_a_fit_has_its_tableaux(tmp_path, visit):
    (table := tmp_path / "t.csv").write_text(
        "input,output,frequency,NoCoda,Max\nbat,bat,3,1,0\nbat,ba,1,0,1\nkip,kip,3,1,0\nkip,ki,1,0,1\n"
    )
    output_of(f"breeder fit '{table}' --out '{tmp_path}/fit'")
    breeder.write_report(tmp_path / "fit")
    page = visit(tmp_path / "fit")
    page.fill("[data-items=figure] input", "kip")
    rows = cells(page, "[data-items=figure] figure:visible")
    assert [(row[0], row[-2]) for row in rows[1:]] == [("kip", "0.750"), ("ki", "0.250")]
