"""What the report shows, in each browser that is installed."""

import shutil
from itertools import combinations
from pathlib import Path
from urllib.parse import quote

import pytest
from support.pages import cells, listed, looked_up, output_of, printed, slide
from support.saved_runs import QUICK, run_text

import breeder
from breeder.report import page as report_page

FORMAT_1 = Path(__file__).parents[1] / "formats/1"


def test_it_shows_what_inspect_shows(reported, visit):
    page, grammar = visit(reported.folder, "#run=2"), breeder.inspect(reported, 2)
    heaviest = grammar.leading[0]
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
    page = visit(drifting.folder)
    steps = page.locator(".steps button").all_text_contents()
    ancestry = breeder.ancestry(drifting, run=1)
    assert len(steps) == len(ancestry.steps) == len(ancestry.drawing().trees) > 1
    assert steps[0].endswith("*ωtrial 0: founder")
    assert str(ancestry.steps[-2].form) in page.text_content(".birth")


def test_a_trials_tableau_is_the_one_that_the_learner_met(drifting, visit):
    page, curve = visit(drifting.folder, "#run=1"), drifting.curve(1)
    for trial in (1, 200, 333, 506, 700):
        slide(page, trial)
        met = int(page.text_content("[data-what=choice] figcaption").split()[4].strip(","))
        _, winner, loser = cells(page, "[data-what=choice]")
        assert trial - 50 < met <= trial and winner[0].lstrip("→ ") == curve["winner"][met - 1]
        assert float(winner[-1]) == pytest.approx(curve["probability"][met - 1], abs=0.0006)
        harmony = breeder.why(drifting, run=1, trial=met).harmony
        assert [float(winner[-3]), float(loser[-3])] == pytest.approx(harmony, abs=0.006)
    assert met == 700


def test_the_heaviest_are_named_and_the_others_open(drifting, visit):
    page = visit(drifting.folder, "#run=1&trial=506")
    trial = int(page.text_content("[data-what=grammar] figcaption span").split()[-1])
    weights = [f"{entry.weight:.2f}" for entry in breeder.inspect(drifting, 1, trial)]
    assert [weight for _, weight in listed(page)] == weights[:8]
    page.click(".others button")
    rows = cells(page, ".constraints")
    assert len(rows) > 9, "the run must have more constraints than are listed at first"
    total = sum(float(row[1]) for row in rows if " other" not in row[0])
    assert total == pytest.approx(sum(map(float, weights)))


def test_a_list_of_words_says_that_it_is_cut_and_opens(reported, visit):
    page, heaviest = visit(reported.folder, "#run=2"), breeder.inspect(reported, 2).leading[0]
    words = [
        w.text for w, m in zip(reported.evidence.words, heaviest.macro.marks, strict=True) if m
    ]
    page.click(f"#card summary:text-is('All {len(words)}')")
    page.wait_for_selector("#card [open] button")
    assert page.locator("#card [open] button").all_text_contents() == words


def test_a_constraint_that_died_is_said_to_have(drifting, visit):
    timeline = breeder.Timeline(drifting, 1)
    number = next(
        n for n in timeline.leaders(8) if n not in timeline.heaviest(len(timeline.trials) - 1)
    )
    page = visit(
        drifting.folder, f"#run=1&constraint={quote(str(timeline.as_named(number)[1].tree))}"
    )
    assert "; gone by trial" in page.text_content("#card dl")
    assert "to the end" not in page.text_content("#card dl")


def test_no_arrival_hides_the_winners(reported, visit):
    page, heaviest = visit(reported.folder, "#run=2"), breeder.inspect(reported, 2).leading[0]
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
    page = visit(drifting.folder)
    for trial in (400, 700):
        slide(page, trial)
        [found] = looked_up(page, "pig bok")
        shown = int(page.text_content("[data-what=words] figcaption span").split()[-1])
        [tableau] = breeder.why(drifting, ["ˈpig", "ˈbok"], 1, shown).tableaux
        assert trial - 50 < shown <= trial
        assert [[row[0], *row[-2:]] for row in found] == [[r[0], *r[-2:]] for r in printed(tableau)]
    [everything] = breeder.why(drifting, ["ˈpig", "ˈbok"], top=1000).tableaux
    weights = [f"{column.weight:.2f}" for column in everything.columns]
    assert [row[1] for row in cells(page, ".marking")][:3] == weights[:3]


def test_test_items_and_added_words_are_found_however_they_are_typed(drifting, visit):
    page = visit(drifting.folder, "#trial=100")
    typed = {
        "t͡ʃaːg": ["tʃa:ɡ", "ʧaːg", "/t͡ʃaːg/", "t͡ʃ aː g", "[ˈtʃaːg]"],
        "sat.ma": ["satma", "sat+ma", "-sat.ma"],
        "ˈpig": ["'pig", "(ˈpiɡ)", "p i g"],
        "zɛb": ["zɛb"],
    }
    for word, spellings in typed.items():
        harmony = drifting.harmony([word], trial=100 if word == "ˈpig" else None)[0]
        for spelling in spellings:
            [[*_, row]] = looked_up(page, spelling)
            assert row[0] == word
            assert word == "ˈpig" or float(row[-1]) == pytest.approx(harmony, abs=0.006)
    assert "For the tableau after trial 100, see" in page.text_content("#found")
    assert "the 1 that were added" in (note := page.text_content("#adding")) and "--words" in note
    [[_, weights, *rows]] = looked_up(page, "sat.ma, pig, zɛb")
    assert [row[0].lstrip("→ ") for row in rows] == ["sat.ma", "ˈpig", "zɛb"]
    for _, *numbers, harmony, _ in rows:
        parts = (float(x or 0) * float(w or 1) for x, w in zip(numbers, weights[1:], strict=False))
        assert sum(parts) == pytest.approx(float(harmony), abs=0.011)


def test_a_segment_finds_the_constraints_whose_classes_have_it(drifting, visit):
    page = visit(drifting.folder, "#run=1")
    page.click("#found button:text-is('k')")
    page.wait_for_selector(".naming")
    found = [row[0] for row in cells(page, ".naming")]
    for entry in breeder.inspect(drifting, 1).active[:10]:
        assert (str(entry.tree) in found) == any("k" in c.segments for c in entry.reading.classes)


def test_every_command_works_as_written(reported, visit, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = visit(reported.folder, "#run=2&trial=90&words=pig,sat.ma")
    assert "run 2, after trial 90" in (output := output_of(page.text_content("#found .command")))
    assert "sat.ma" in output and "ˈpig" in output
    breeder.write_report(reported, tmp_path / "report.html", ancestry=0)
    assert "founder" in output_of(visit(tmp_path).text_content("#card .command"))
    breeder.write_report(reported, tmp_path / "report.html", runs=1)
    command = visit(tmp_path, "#run=3").text_content("#notice .command")
    assert output_of(command).strip() == str(reported.folder / "report.html")


def test_among_many_runs_a_card_gives_the_command_for_what_it_lacks(
    reported, visit, tmp_path, monkeypatch
):
    monkeypatch.delitem(report_page._DETAIL, 10)
    breeder.write_report(reported, tmp_path / "report.html", ancestry=1)
    page = visit(tmp_path, "#run=1")
    assert page.locator(".steps").count() and not page.locator("#card .command").count()
    page, grammar = visit(tmp_path, "#run=2"), breeder.inspect(reported, 2)
    assert set(listed(page)) <= {(str(e.tree), f"{e.weight:.2f}") for e in grammar}
    variants, ancestry = map(output_of, page.locator("#card .command").all_text_contents())
    assert f". {page.text_content('#card h3')}\n" in variants and "founder" in ancestry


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
    (folder / "summary.json").write_text("[")
    shutil.rmtree(folder / "runs/0003")
    with pytest.warns(RuntimeWarning, match="report is incomplete"):
        assert str(tmp_path) not in breeder.write_report(folder).read_text("utf-8")
    page = visit(folder, "#run=1")
    problems = page.text_content(".section .problems")
    for part in ("history.npz", "curve.csv", "result.json", "summary.json", "2 of the 3 runs"):
        assert part in problems
    assert page.locator("#charts .chart").count() == 2 and not listed(page)
    assert listed(visit(folder, "#run=2"))


def test_a_comparison_has_its_conditions_even_if_one_is_missing(tmp_path, visit):
    vary = {"learner": ["breeder", "maxent"], "epsilon": [0.25, 0.5]}
    breeder.compare("voicing", tmp_path, vary, QUICK | {"runs": 1, "trials": 20, "maxent.size": 3})
    shutil.rmtree(next(tmp_path.glob("4-*")))
    with pytest.warns(RuntimeWarning, match="not a run folder"):
        breeder.write_report(tmp_path)
    page = visit(tmp_path)
    assert page.evaluate("document.images[0].naturalWidth") and page.locator(".steps").count()
    page.select_option("#explore .condition select", index=2)
    page.wait_for_selector("#explore[data-shown='2-1']")
    assert page.text_content("#explore h2") == "Run 1 of learner=maxent epsilon=0.25"
    assert "Copies" not in page.text_content("#grammar") and not page.locator(".steps").count()
    page.select_option("#summary .condition select", index=3)
    assert "not a run folder" in page.locator(".section:visible .problems").text_content()


def test_a_lexicons_last_refit_is_named_and_kept_off_the_charts(tmp_path, visit):
    folder = shutil.copytree(FORMAT_1 / "lexicon", tmp_path / "old")
    breeder.write_report(folder)
    page, last = visit(folder), int(breeder.Results(folder).history().trials[-1])
    assert "after the last refit" in page.text_content("[data-what=grammar] figcaption")
    labels = page.locator("[data-what=weights] text[text-anchor=middle]").all_text_contents()
    assert max(int(label) for label in labels if label.isdigit()) < last
    assert breeder.plot(folder, panels=["weights"]).axes[0].dataLim.x1 < last
