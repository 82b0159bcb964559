"""Importing a user's own module as it is now on disk, whatever was imported under its name before.

A notebook outlives many edits, and two experiments may each have a `scheme.py` beside them.
"""

import contextlib
import hashlib
import importlib
import importlib.util
import modulefinder
import sys
from collections.abc import Collection, Iterator
from contextvars import ContextVar
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from phonology.errors import InputError

_OURS = ("breeder", "phonology")
_LIBRARIES = {"site-packages", "dist-packages"}

_imported: dict[tuple[str, Path], tuple[str, ModuleType]] = {}  # each with its digest then
_recorded: ContextVar[Collection[str]] = ContextVar("recorded", default=())


def is_library(module: str) -> bool:
    """Whether a module is installed, and so not likely to be edited."""
    top = module.partition(".")[0]
    if top in _OURS or top in sys.stdlib_module_names:
        return True
    found = _location(top, sys.path)
    return found is not None and not _LIBRARIES.isdisjoint(found.parts)


def digest_of(module: str, folder: Path) -> str:
    """Of a module's source, and that of the user's modules which it imports."""
    home = _home(module, folder)
    return _digest(_sources(module, home)) if home else ""


@contextlib.contextmanager
def as_recorded(digests: Collection[str]) -> Iterator[None]:
    """While a job runs, its modules stay those whose digests its manifest has."""
    token = _recorded.set(digests)
    try:
        yield
    finally:
        _recorded.reset(token)


def import_module(module: str, folder: Path) -> ModuleType:
    """A library, or else the module that is in `folder`, in the working one, or on the path."""
    home = _home(module, folder)
    if home is None or is_library(module):
        return importlib.import_module(module)
    earlier = _imported.get((module, home))
    if earlier and earlier[0] in _recorded.get():
        return earlier[1]
    sources = _sources(module, home)
    digest = _digest(sources)
    if _recorded.get() and digest not in _recorded.get():
        raise InputError(f"{module} was edited after the runs began.")
    if not earlier or earlier[0] != digest:
        _imported[module, home] = digest, _afresh(module, sources, home)
    return _imported[module, home][1]


def _afresh(module: str, sources: dict[str, Path], home: Path) -> ModuleType:
    importlib.invalidate_caches()
    for name, path in sources.items():
        # Python trusts its bytecode after an edit that keeps the size and the second.
        with contextlib.suppress(OSError):
            Path(importlib.util.cache_from_source(str(path))).unlink()
        file = getattr(sys.modules.get(name), "__file__", None)
        if file and Path(file).resolve() != path:
            del sys.modules[name]
    stale = [name for name in sources if name in sys.modules]
    usual = sys.path
    sys.path = [str(home), *usual, str(Path.cwd())]
    try:
        for name in stale:
            importlib.reload(sys.modules[name])
        return importlib.import_module(module)
    finally:
        sys.path = usual


def _home(module: str, folder: Path) -> Path | None:
    """The folder that holds a module, or its package."""
    top = module.partition(".")[0]
    own = [] if is_library(module) else [str(folder.resolve()), str(Path.cwd())]
    found = _location(top, [*own, *sys.path])
    return found.parent if found else None


def _location(top: str, places: list[str]) -> Path | None:
    spec = None if top == "__main__" else PathFinder.find_spec(top, places)
    if spec is None:
        return None
    return Path(next(iter(spec.submodule_search_locations or [spec.origin or ""]))).resolve()


class _Finder(modulefinder.ModuleFinder):
    """Lists each module after those that it imports, which is the order to reload them in."""

    def __init__(self, places: list[str]) -> None:
        super().__init__(places, excludes=[*_OURS, *sys.stdlib_module_names])
        self.sources: dict[str, Path] = {}

    def load_module(self, fqname: str, fp: Any, pathname: str, file_info: Any) -> Any:
        try:
            return super().load_module(fqname, fp, pathname, file_info)
        finally:
            if pathname and pathname.endswith(".py"):
                self.sources[fqname] = Path(pathname).resolve()


def _sources(module: str, home: Path) -> dict[str, Path]:
    """By module name. Nothing is run."""
    top = home / module.partition(".")[0]
    finder = _Finder([str(home), str(Path.cwd())])
    if not is_library(module):
        # Importing it will say what is wrong.
        with contextlib.suppress(SyntaxError, ValueError, AttributeError, ImportError):
            finder.import_hook(module)
    if module not in finder.sources:  # as in a package that has no __init__.py
        for path in sorted([*top.rglob("*.py"), *home.glob(f"{top.name}.py")]):
            finder.sources.setdefault(".".join(path.relative_to(home).with_suffix("").parts), path)
    return finder.sources


def _digest(sources: dict[str, Path]) -> str:
    files = (sources[name].read_bytes() for name in sorted(sources))
    return hashlib.sha256(b"".join(files)).hexdigest()
