"""Taking things out of the report: as SVG, PNG, LaTeX and print."""

import re
from xml.etree import ElementTree

import pytest
from matplotlib.image import imread
from support.pages import looked_up, output_of, printed
from support.saved_runs import FIXED, run_text

import breeder
from phonology import Drawing
from phonology.latex import escape

BLUE = [0, 114, 178]  # the heaviest constraint's


@pytest.fixture(scope="module")
def tested(tmp_path_factory):
    text = FIXED + 'test = {winners = ["sat.ma"], losers = ["bad"]}'
    breeder.write_report(results := run_text(tmp_path_factory.mktemp("tested"), text))
    return results


def saved(page, figure, label):
    page.wait_for_timeout(100)  # Chromium drops downloads beyond ten a second
    with page.expect_download() as download:
        page.click(f"{figure} .tools button:text-is('{label}')")
    assert download.value.suggested_filename.endswith(f".{label.lower()}")
    return download.value.path()


def copied(page, figure):
    page.click(f"{figure} .tools button:text-is('LaTeX')")
    page.wait_for_selector(f"{figure} .tools button:text-is('Copied')")
    page.evaluate("document.body.prepend(document.createElement('textarea'))")
    page.locator("textarea").first.press("ControlOrMeta+v")
    return page.locator("textarea").first.input_value()


def test_every_figure_saves_as_svg_with_all_its_text_and_colours(reported, visit):
    page = visit(reported.folder, "#run=2&words=pig")
    kinds = page.locator("figure[data-what]").evaluate_all("all => all.map(f => f.dataset.what)")
    assert set(kinds) >= {
        "runs",
        "curve",
        "weights",
        "choice",
        "words",
        "tree",
        "ancestry",
        "birth",
    }
    for kind in kinds:
        figure = f"[data-what={kind}]"
        markup = saved(page, figure, "SVG").read_text("utf-8")
        image = ElementTree.fromstring(markup)
        text = "".join("".join(image.itertext()).split())
        assert 100 < float(image.get("width")) < 2500
        assert "var(" not in markup and "currentcolor" not in markup.lower() and "voicing" in text
        for part in page.locator(f"{figure} :is(.legend > *, text, th, td)").all_text_contents():
            assert "".join(part.split()) in text


def test_a_png_has_the_colours_and_the_legend(reported, visit):
    page = visit(reported.folder, "#run=2")
    pixels = (imread(saved(page, "[data-what=weights]", "PNG"), "png") * 255).round()
    chart = page.locator("[data-what=weights] .chart").bounding_box()
    is_blue = (pixels[..., :3] == BLUE).all(axis=2)
    assert pixels.shape[1] >= 3 * chart["width"] and pixels[0, 0].tolist() == [255] * 4
    assert is_blue.mean() > 0.01 and is_blue[int(3 * (chart["height"] + 35)) :].any()


def test_trees_and_tableaux_copy_as_the_commands_print_them(reported, visit):
    page = visit(reported.folder, "#run=2&words=pig,bok")
    tree = breeder.inspect(reported, 2).leading[0].tree
    assert copied(page, "[data-what=tree]") == Drawing(tree, captions=False).forest()
    latex = copied(page, "[data-what=ancestry]")
    assert all(escape(step.cause) in latex for step in breeder.ancestry(reported, run=2).steps)


@pytest.mark.parametrize("words", [["pab", "bit"], ["ˈtad"], ["sat.ma", "bad", "bit"]])
def test_the_pages_own_tableau_is_that_of_why_cell_for_cell(tested, visit, words):
    page, explanation = visit(tested.folder), breeder.why(tested, [w.lstrip("ˈ") for w in words])
    assert looked_up(page, " ".join(words)) == [printed(explanation.tableaux[0])]
    notes = page.locator("[data-what=words] > .aside").all_text_contents()
    assert notes == explanation.tableaux[0].cells().notes
    assert copied(page, "[data-what=words]") == explanation.latex()


def test_a_commands_own_figure_and_tables_save_too(tmp_path, visit):
    output_of(f"breeder run dutch --set steps=20 --out '{tmp_path}' --quiet")
    breeder.write_report(tmp_path)
    page = visit(tmp_path)
    assert saved(page, ".image", "SVG").read_bytes() == (tmp_path / "trajectory.svg").read_bytes()
    assert imread(saved(page, ".image", "PNG"), "png").shape[1] > 2000
    assert re.search(r"\nOnset & \d+\.\d{4} ", copied(page, "figure:has-text('Onset')"))


def test_it_prints_whole(drifting, visit, browser, request):
    if browser.browser_type.name != "chromium":
        pytest.skip("only Chromium can be made to show its print style")
    page = visit(drifting.folder, "#run=1&words=pig,bok")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    request.addfinalizer(lambda: page.emulate_media(media="null"))
    page.set_viewport_size({"width": 700, "height": 1000})
    clipped = """[...document.querySelectorAll("main :is(div, ol, table, pre)")].filter(each =>
        each.getBoundingClientRect().right > 701 || getComputedStyle(each).overflow != "visible")"""
    assert page.evaluate(f"{clipped}.map(each => each.outerHTML.slice(0, 60))") == []
    for part in (".settings", ".runs", ".raw table", ".constraints .lighter", ".steps"):
        assert page.locator(part).first.is_visible()
    assert not page.locator(".tools:visible").count()
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert not page.locator("details[open]").count()
