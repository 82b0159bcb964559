import shutil

import pytest
from support.saved_runs import QUICK

import breeder

# Chromium would otherwise call home as it starts.
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="session")
def reported(tmp_path_factory):
    results = breeder.run("voicing", tmp_path_factory.mktemp("reported") / "out", QUICK)
    breeder.write_report(results)
    return results


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def visit(browser):
    """Opens a folder's report offline. Any error, or request for another file, fails the test."""
    context, faults = browser.new_context(offline=True), []

    def open_page(folder, address="", width=1280):
        page, home = context.new_page(), (folder / "report.html").as_uri()
        page.set_viewport_size({"width": width, "height": 800})
        page.on("pageerror", faults.append)
        page.on("console", faults.append)
        page.on("request", lambda sent: sent.url.startswith((home, "data:")) or faults.append(sent))
        page.goto(home + address)
        page.wait_for_selector("#explore[data-shown]")
        return page

    yield open_page
    context.close()
    assert not list(map(str, faults))
