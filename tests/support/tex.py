"""Compiling LaTeX with whatever TeX the machine has."""

import re
import shutil
import subprocess

import pytest

# What the smallest usual installation has, and all that our documents need.
NEEDED = ["article.cls", "geometry.sty", "graphicx.sty", "iftex.sty"]


def compiled(source, folder, engine="pdflatex"):
    """The log of a document that compiles and fits its pages. Skips where TeX is missing."""

    def run(*command):
        return subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")

    if not (shutil.which(engine) and shutil.which("kpsewhich")):
        pytest.skip(f"{engine} is not installed")
    options = ["-interaction=nonstopmode", "-halt-on-error"]
    (folder / "bare.tex").write_text(r"\documentclass{article}\begin{document}a\end{document}")
    (folder / "ours.tex").write_text(source, "utf-8")
    result = run(engine, *options, "ours.tex")
    if result.returncode:
        lacking = [name for name in NEEDED if not run("kpsewhich", name).stdout]
        if lacking or run(engine, *options, "bare.tex").returncode:
            pytest.skip(f"{engine} is incomplete {lacking}")
    assert result.returncode == 0, result.stdout[-2000:]
    log = (folder / "ours.log").read_text(errors="replace")
    assert re.findall(r"Overfull \\[hv]box.*|Missing character.*", log) == []
    return log
