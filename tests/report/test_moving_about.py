"""Keeping one's place in the report: by keyboard, by address, and on a phone."""

import pytest
from support.pages import listed, slide, top_of
from support.saved_runs import QUICK

import breeder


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
    for _ in range(40):
        if not page.evaluate("Boolean(document.activeElement.closest('.constraints tr'))"):
            page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.wait_for_selector("#card:focus")
    assert page.text_content("#card h3") == "*ω"


def test_dragging_a_chart_moves_through_the_trials_and_a_bookmark_returns_there(reported, visit):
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
    again = visit(reported.folder, "#" + page.url.split("#")[1])
    assert again.text_content("#now") == str(trial) and abs(top_of(again, "#explore")) < 2


def test_back_retraces_the_views_and_no_link_forgets_one(reported, visit):
    page = visit(reported.folder)
    first = page.get_attribute("#explore", "data-shown")
    assert "#" not in page.url.rpartition("/")[2] and page.evaluate("scrollY") == 0
    page.click("header a")
    page.select_option("#run", "3")
    page.wait_for_selector("#explore[data-shown='0-3']")
    heaviest = page.text_content("#card h3")
    page.click(".constraints tr:nth-child(2) button")
    page.wait_for_selector("#card:focus")
    second = page.text_content("#card h3")
    page.click("header a")
    page.wait_for_selector("#explore:focus")
    assert "run=3" in page.url and page.text_content("#card h3") == second != heaviest
    page.evaluate("history.go(-2)")
    page.wait_for_selector(".constraints tr:first-child.chosen")
    assert page.text_content("#card h3") == heaviest
    page.evaluate("history.go(-2)")
    page.wait_for_selector(f"#explore[data-shown='{first}']")
    page.wait_for_selector("h1:visible")
    assert page.evaluate("location.hash") == ""


def test_zooming_ends_the_charts_soon_after_the_rise(reported, visit):
    row = min(
        reported.table().dropna(subset="trials_to_criterion").to_dict("records"),
        key=lambda row: row["trials_to_criterion"],
    )
    page = visit(reported.folder, f"#run={row['run']}")
    page.check("#zoom")
    page.wait_for_url("**zoom=true*")
    assert row["trials_to_criterion"] < int(page.get_attribute("#trial", "max")) < QUICK["trials"]
    assert page.text_content("#now") == page.get_attribute("#trial", "max")


def test_a_scrolled_table_keeps_its_headings_its_place_and_the_focus(drifting, visit):
    page, box = visit(drifting.folder, "#run=1&trial=506"), "[data-key=constraints]"
    page.click(".others button")
    row = page.locator(".constraints .lighter button").first
    row.focus()
    key = row.get_attribute("data-key")
    page.locator(box).evaluate("box => box.scrollTop = 90")
    slide(page, 510)
    assert page.locator(box).evaluate("box => box.scrollTop") == 90
    assert page.evaluate("document.activeElement.dataset.key") == key
    assert top_of(page, ".constraints thead") == pytest.approx(top_of(page, box), abs=1)


def test_nothing_spills_off_a_phone(drifting, visit):
    address = "#run=nonsense&trial=1e9&constraint=-4&at=]&words=pig,bok,sat.ma"
    page = visit(drifting.folder, address, width=375)
    for summary in page.locator("summary").all():
        summary.click()
    page.wait_for_selector(".runs")
    page.click(".runs a:text-is('1')")
    page.wait_for_selector("#explore[data-shown='0-1']")
    page.fill("#words", "pig, bok, sat.ma")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    left = "cell => cell.getBoundingClientRect().left"
    word = page.locator("[data-what=words] tbody th").last
    before = word.evaluate(left)
    assert page.locator("[data-what=words] .scroll").evaluate(
        "b => (b.scrollLeft = 40, b.scrollLeft)"
    )
    assert word.evaluate(left) == before
