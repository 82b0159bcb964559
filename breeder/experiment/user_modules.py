"""Importing a user's own module as it is now on disk, whatever was imported under its name before.

A notebook outlives many edits, and two experiments may each have a `scheme.py` beside them.
"""

import ast
import contextlib
import hashlib
import importlib
import importlib.util
import sys
from collections.abc import Collection, Iterable, Iterator
from contextvars import ContextVar
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType

from phonology.errors import InputError

_NOT_THE_USERS = {"breeder", "phonology", *sys.stdlib_module_names}
_LIBRARIES = {"site-packages", "dist-packages"}

_imported: dict[tuple[str, Path], tuple[str, ModuleType]] = {}  # each with its digest then
_recorded: ContextVar[Collection[str]] = ContextVar("recorded", default=())


def is_library(module: str) -> bool:
    """Whether a module is installed, and so not likely to be edited."""
    top = module.partition(".")[0]
    if top in _NOT_THE_USERS:
        return True
    found = _location(top, sys.path)
    return found is not None and not _LIBRARIES.isdisjoint(found.parts)


def digest_of(module: str, folder: Path) -> str:
    """Of a module's source and the user's modules that it imports, or of a whole library."""
    home = _home(module, folder)
    if home is None:
        return ""
    if is_library(module):
        top = home / module.partition(".")[0]
        return _digest([*top.rglob("*.py"), *home.glob(f"{top.name}.py")])
    return _digest(_sources(module, home).values())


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
    digest = _digest(sources.values())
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


def _sources(module: str, home: Path) -> dict[str, Path]:
    """By module name, each after those that it imports, which is the order to reload them in."""
    sources: dict[str, Path] = {}
    seen = set()

    def visit(name: str) -> None:
        if not name or name in seen or name.partition(".")[0] in _NOT_THE_USERS:
            return
        seen.add(name)
        visit(name.rpartition(".")[0])
        if path := _source_file(name, home) or _source_file(name, Path.cwd()):
            for imported in _imports(name, path):
                visit(imported)
            sources[name] = path

    visit(module)
    return sources


def _source_file(module: str, folder: Path) -> Path | None:
    stem = folder.joinpath(*module.split("."))
    paths = stem / "__init__.py", stem.with_suffix(".py")
    return next((path.resolve() for path in paths if path.is_file()), None)


def _imports(module: str, path: Path) -> Iterator[str]:
    """The names that a module imports, some of which may not be modules. Nothing is run."""
    package = module if path.name == "__init__.py" else module.rpartition(".")[0]
    with contextlib.suppress(SyntaxError, ValueError, ImportError):  # importing will report it
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
                yield from (f"{base}.{alias.name}" for alias in node.names)


def _digest(files: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(sorted(path.read_bytes() for path in files))).hexdigest()
