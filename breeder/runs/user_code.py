"""Telling whether a `module:function` that settings name has changed, without running it."""

import modulefinder
import re
import sys
import sysconfig
from collections.abc import Iterator
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

import msgspec

from breeder.runs.record import digest

_NAME = re.compile(r"([A-Za-z_][\w.]*):[A-Za-z_][\w.]*")


def digests_of_code(settings: msgspec.Struct, home: Path) -> dict[str, str]:
    """For each function, a digest of its module and of the user's modules which that imports."""
    named = (found for text in texts_in(settings) if (found := _NAME.match(text)))
    return {
        f"the code of {name[0]}": digest(b"".join(path.read_bytes() for path in sorted(files)))
        for name in named
        if (files := _source_files(name[1], home))
    }


def texts_in(value: Any) -> Iterator[str]:
    """Every text among some settings."""
    if isinstance(value, msgspec.Struct):
        value = msgspec.structs.astuple(value)
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from texts_in(part)


def _source_files(module: str, home: Path) -> set[Path]:
    places = [*sys.path, str(home), str(Path.cwd())]
    spec = PathFinder.find_spec(module.partition(".")[0], places)
    if spec is None:
        return set()
    top = Path(next(iter(spec.submodule_search_locations or [spec.origin or ""])))
    own = set(top.rglob("*.py")) if top.is_dir() else {top}
    if any(top.is_relative_to(sysconfig.get_path(key)) for key in ("purelib", "platlib", "stdlib")):
        return own
    finder = modulefinder.ModuleFinder([str(top.parent)], excludes=["breeder", "phonology"])
    for path in own:
        try:
            finder.run_script(str(path))
        except (SyntaxError, ValueError, AttributeError):  # importing it will say what is wrong
            continue
    imported = (getattr(each, "__file__", None) for each in finder.modules.values())
    return own | {Path(file) for file in imported if file}
