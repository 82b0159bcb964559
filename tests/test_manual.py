"""The manual's examples run, its links lead somewhere, and `help()` explains every argument."""

import importlib
import inspect
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
PACKAGES = ["breeder", "breeder.maxent", "phonology"]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def examples(page):
    """A page's blocks, but for those that install the project: test_installing covers them."""
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [(kind, code) for kind, code in blocks if not re.search("venv|pip install", code)]


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [page for page in PAGES if examples(page)], ids=lambda page: page.name
)
def test_a_pages_examples_run_in_order_in_an_empty_folder(page, tmp_path):
    # One Python process runs them all, so that a block can use the names of those before it.
    steps = [code if kind == "python" else f"_shell({code!r})\n" for kind, code in examples(page)]
    shell = "import subprocess\n_shell = lambda s: subprocess.run(['bash', '-ec', s], check=True)\n"
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    command = [sys.executable, "-c", shell + "".join(steps)]
    done = subprocess.run(
        command, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-3000:]


@pytest.mark.slow
def test_the_notebook_runs(tmp_path):
    nbclient, nbformat = map(pytest.importorskip, ["nbclient", "nbformat"])
    notebook = nbformat.read(ROOT / "docs" / "selection.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=tmp_path)
    shown = [
        output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])
    ]
    pages = "".join(each.get("text/html", "") for each in shown)
    assert "selection=small_first" in pages and "Held-out score" in pages
    assert "image/svg+xml" in shown[-1]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            slugs = [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
            assert anchor in slugs, f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme] == []


@pytest.mark.parametrize("package", PACKAGES)
def test_the_api_page_lists_the_public_names_and_no_others(package):
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    section = page.split(f"\n## {package}\n")[1].split("\n## ")[0]
    cells = re.findall(r"^\| (`.*?) \|", section, re.MULTILINE)
    public = set(importlib.import_module(package).__all__) - {"maxent"}
    assert set(re.findall(r"`(\w+)`", " ".join(cells))) == public


@pytest.mark.parametrize("package", PACKAGES)
def test_public_names_describe_their_arguments(package):
    module = importlib.import_module(package)
    undescribed = []
    for name in set(module.__all__) - {"InputError"}:  # an exception has no signature
        if callable(public := getattr(module, name)):
            # An entry is a line of names, perhaps with a type, above an indented description.
            entries = re.findall(r"^([\w*, ]+?)(?: :.*)?\n {4}\S", inspect.getdoc(public), re.M)
            described = set(re.findall(r"\w+", " ".join(entries)))
            undescribed += [
                f"{name}({argument.name})"
                for argument in inspect.signature(public).parameters.values()
                if argument.kind is not argument.VAR_KEYWORD
                and not argument.name.startswith("_")
                and argument.name not in described
            ]
    assert undescribed == []
