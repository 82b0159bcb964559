"""Telling whether a `module:function` that settings name has changed, without running it."""

import contextlib
import modulefinder
import sys
import sysconfig
from importlib.machinery import PathFinder
from pathlib import Path

import msgspec

from breeder.experiment.callables import named_code
from breeder.runs.record import digest


def digests_of_code(settings: msgspec.Struct, home: Path) -> dict[str, str]:
    """For each function, a digest of its module and of the user's modules which that imports."""
    named = (text.partition("(")[0].strip() for text in named_code(settings).values())
    return {
        f"the code of {name}": digest(b"".join(path.read_bytes() for path in sorted(files)))
        for name in named
        if (files := _source_files(name.partition(":")[0].strip(), home))
    }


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
    # Importing it will say what is wrong.
    with contextlib.suppress(SyntaxError, ValueError, AttributeError, ImportError):
        finder.import_hook(module)
    imported = (getattr(each, "__file__", None) for each in finder.modules.values())
    return own | {Path(file) for file in imported if file}
