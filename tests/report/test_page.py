"""The report in Chromium."""

import shutil

import pytest
from support.saved_runs import QUICK, learn_harmony, run_text

import breeder


def listed(page):
    """The constraints in the grammar's table, with their weights."""
    rows = page.locator(".constraints tr[data-at]").all()
    return [(r.locator("th").text_content(), r.locator("td").first.text_content()) for r in rows]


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
    assert steps == [str(step.form) for step in breeder.ancestry(reported, run=2).steps[-8:]]
    words = [reported.curve(2)[side][-1] for side in ("winner", "loser")]
    cells = page.locator(".tableau tbody td:nth-last-child(2)").all_text_contents()
    shown = [float(cell.replace("−", "-")) for cell in cells]
    assert shown == pytest.approx(reported.harmony(words, 2), abs=0.006)


def test_the_keyboard_reaches_everything(reported, visit):
    page = visit(reported.folder, "#run=1")
    page.focus("#run")
    page.keyboard.press("ArrowDown")
    page.wait_for_selector("#explore[data-shown='0-2']")
    for _ in range(4):
        if page.evaluate("document.activeElement.id") != "trial":
            page.keyboard.press("Tab")
    page.keyboard.press("Home")
    assert listed(page) == [("*ω", "9.00")]
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.text_content("#now") == str(reported.history(2).trials[1])
    while not page.evaluate("Boolean(document.activeElement.closest('.constraints tr'))"):
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.text_content("#card h3") == "*ω"
    assert page.evaluate("document.activeElement.id") == "card"


def test_dragging_a_chart_moves_through_the_trials_and_the_address_remembers(reported, visit):
    page = visit(reported.folder, "#run=1")
    chart = page.locator("#charts .chart").first
    chart.hover(position={"x": 100, "y": 50})
    page.mouse.down()
    chart.hover()
    page.mouse.up()
    trial = int(page.text_content("#now"))
    assert 65 < trial < 80
    assert listed(page)[0][1] == f"{breeder.inspect(reported, 1, trial)[0].weight:.2f}"
    page.wait_for_url(f"**trial={trial}*")
    assert visit(reported.folder, "#" + page.url.split("#")[1]).text_content("#now") == str(trial)


def test_zooming_ends_the_charts_soon_after_the_rise(reported, visit):
    row = min(
        reported.table().dropna(subset="trials_to_criterion").to_dict("records"),
        key=lambda row: row["trials_to_criterion"],
    )
    page = visit(reported.folder, f"#run={row['run']}")
    page.check("#zoom")
    assert row["trials_to_criterion"] < int(page.get_attribute("#trial", "max")) < QUICK["trials"]
    assert page.text_content("#now") == page.get_attribute("#trial", "max")


def test_nothing_spills_off_a_phone(reported, visit):
    page = visit(reported.folder, "#run=nonsense&trial=1e9&constraint=-4", width=340)
    for summary in page.locator("summary").all():
        summary.click()
    page.wait_for_selector(".runs")
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    page.click(".runs [data-run='3']")
    page.wait_for_selector("#explore[data-shown='0-3']")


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
    assert page.evaluate("document.images[0].naturalWidth") and page.locator(".steps").count()
    page.select_option("#condition", index=2)
    page.wait_for_selector("#explore[data-shown='2-1']")
    assert "Copies" not in page.text_content("#grammar") and not page.locator(".steps").count()
    page.select_option("#condition", index=3)
    assert "not a run folder" in page.locator(".section:visible .problems").text_content()


def test_a_lexicon_has_its_counts(tmp_path, visit):
    results = learn_harmony(tmp_path)
    breeder.write_report(results)
    page = visit(results.folder)
    assert [text for text, _ in listed(page)] == [str(e.tree) for e in breeder.inspect(results)]
    assert "Observed" in page.text_content("#grammar")
