import itertools
import shutil

import pytest
from support.saved_runs import QUICK, run_text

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
BROWSERS = {
    "chromium": (["chromium"], {"args": QUIET}),
    "firefox": (["firefox-esr", "firefox"], {"channel": "moz-firefox"}),  # over WebDriver BiDi
}
VISITS = itertools.count()


@pytest.fixture(scope="session")
def reported(tmp_path_factory):
    """Its path has to be quoted in a command."""
    results = breeder.run("voicing", tmp_path_factory.mktemp("reported") / "Jo's out #1", QUICK)
    breeder.write_report(results)
    return results


@pytest.fixture(scope="session")
def drifting(tmp_path_factory):
    """A run with nothing to learn, so that constraints come and go whatever the seed."""
    text = """
    runs = 1
    trials = 700
    population = 300
    zeta = 0.03
    mutation.exposure_below = 1
    winners = ["ˈ{p,t,k}{i,o,u}{b,d,g}"]
    losers = ["ˈ{b,d,g}{i,o,u}{p,t,k}"]
    noise = 0.5
    test = {winners = ["sat.ma", "t͡ʃaːg"], losers = ["bad.na"]}
    """
    results = run_text(tmp_path_factory.mktemp("drifting"), text, "voicing")
    breeder.write_report(results, ancestry=1, words=["zɛb"])
    return results


@pytest.fixture(scope="package", params=BROWSERS)
def browser(request):
    playwright = pytest.importorskip("playwright.sync_api")
    names, options = BROWSERS[request.param]
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip(f"{request.param} is not installed")
    with playwright.sync_playwright() as driver:
        try:
            launched = getattr(driver, request.param).launch(executable_path=path, **options)
        except playwright.Error as error:
            pytest.skip(f"{request.param} does not start: {error.message[:200]}")
        yield launched


@pytest.fixture(scope="package")
def tab(browser):
    """One for all the tests, since a new tab takes longer to open than most of them take to run."""
    page, faults = browser.new_context(offline=True).new_page(), []
    page.set_default_timeout(10_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message))
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or faults.append(r))
    return page, faults


@pytest.fixture
def visit(tab):
    """Opens a folder's report offline. Any error, or request for another file, fails the test."""
    page, faults = tab
    faults.clear()

    def open_page(folder, address="", width=1280):
        page.set_viewport_size({"width": width, "height": 800})
        # A new query loads the page afresh, even if the tab shows it already.
        page.goto(f"{(folder / 'report.html').as_uri()}?{next(VISITS)}{address}")
        page.wait_for_selector("#explore[data-shown], body:not(:has(#explore)) .tools")
        return page

    yield open_page
    assert not list(map(str, faults))
