"""Kernels in numba's cache on disk, so kept that no fault there costs more than a compilation.

Left to itself, that cache misses an edit to a helper or a constant in another file, and runs
whatever a damaged file holds. So each kernel has a folder that is named for all that goes into its
code, and a checksum. A process that needs a kernel which another is compiling waits for it.
"""

import contextlib
import hashlib
import inspect
import logging
import os
import shutil
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
import platformdirs
from numba.core import event

from phonology.collector import collector_paused

PATIENCE = 60  # seconds to wait for another process's kernel, since that one may have stalled
_NUMBA_SETTINGS = ("NUMBA_OPT", "NUMBA_BOUNDSCHECK", "NUMBA_DEBUGINFO")
_first_calls = threading.RLock()


def cache_folder() -> Path:
    return Path(os.getenv("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("constraint-breeder"))


def is_writable() -> bool:
    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
        return os.access(cache_folder(), os.W_OK)
    except (OSError, RuntimeError):  # the second is for a user who has no home
        return False


class _Compilations(event.Listener):
    """Notes which functions have new code, and explains the wait once."""

    def __init__(self) -> None:
        self.unsealed: set[Callable[..., Any]] = set()
        self.has_explained = False

    def on_start(self, started: Any) -> None:
        function = started.data["dispatcher"].py_func
        self.unsealed.add(function)
        is_ours = (function.__module__ or "").startswith(("phonology.", "breeder."))
        if is_ours and not self.has_explained:
            self.has_explained = True
            logging.getLogger("phonology.jit").warning(
                "Compiling what this needs for this machine, which takes up to a minute. %s",
                "The result is kept."
                if is_writable()
                else "To keep the result, set NUMBA_CACHE_DIR to a folder that can be written.",
            )

    def on_end(self, ended: Any) -> None:
        """Nothing to add."""


_compilations = _Compilations()
event.register("numba:compile", _compilations)


class CachedKernel:
    """A function that is loaded or compiled when it is first called. `options` are numba's."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        self.function, self.options = function, options
        self.compiled: Any = None
        self.folder: Path | None = None

    def call(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        if self.compiled is None:
            with _first_calls, collector_paused(), contextlib.ExitStack() as turn:
                self.compiled = self.compiled or self._open(arguments, turn)
                return self.call(arguments, keywords)
        try:
            result = self.compiled(*arguments, **keywords)
        except OSError:  # from saving the code, which is in memory all the same
            result = self.compiled(*arguments, **keywords)
        if self.function in _compilations.unsealed and self.folder:
            _compilations.unsealed.discard(self.function)
            _seal(self.folder)
        return result

    def _open(self, arguments: tuple[Any, ...], turn: contextlib.ExitStack) -> Any:
        """numba's function, on a folder that is whole, or else empty and locked during `turn`."""
        try:
            folder = self._folder_for(arguments)
            if not _is_sealed(folder):
                _wait_for(folder, turn)
            if not _is_sealed(folder):
                _empty(folder)
        except (OSError, RuntimeError):
            return numba.njit(**self.options)(self.function)
        # Where it cannot write, numba turns to a folder that nothing here would check.
        self.folder = folder if os.access(folder, os.W_OK) else None
        config: Any = numba.config  # whose settings numba's stubs do not list
        usual, config.CACHE_DIR = config.CACHE_DIR, str(folder)
        try:
            return numba.njit(cache=bool(self.folder), **self.options)(self.function)
        finally:
            config.CACHE_DIR = usual

    def _folder_for(self, arguments: tuple[Any, ...]) -> Path:
        tools = sys.version, numba.__version__, np.__version__, *map(os.getenv, _NUMBA_SETTINGS)
        code = tools, _tuple_types(arguments), *_ingredients(self.function, set())
        source = Path(inspect.getfile(self.function)).absolute()
        name = f"{self.function.__name__}-{_digest(repr(code).encode())}"
        return cache_folder().absolute() / _digest(bytes(source.parent)) / name


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _checksum(folder: Path) -> bytes:
    """Of numba's indexes and files of code."""
    return _digest(b"".join(path.read_bytes() for path in sorted(folder.glob("*/*.nb?")))).encode()


def _is_sealed(folder: Path) -> bool:
    try:
        return (folder / "checksum").read_bytes() == _checksum(folder)
    except OSError:
        return False


def _seal(folder: Path) -> None:
    if not _is_sealed(folder):
        with contextlib.suppress(OSError):
            (folder / "checksum").write_bytes(_checksum(folder))


def _wait_for(folder: Path, turn: contextlib.ExitStack) -> None:
    import filelock

    with contextlib.suppress(OSError):  # as on a disk without locks, or when patience runs out
        turn.enter_context(filelock.FileLock(f"{folder}.lock", timeout=PATIENCE))


def _empty(folder: Path) -> None:
    with contextlib.suppress(FileNotFoundError):
        shutil.rmtree(folder)
    folder.mkdir(parents=True, exist_ok=True)


def _tuple_types(values: tuple[Any, ...]) -> list[Any]:
    """numba knows a named tuple by its class, which may since have moved or changed its fields."""
    nested = [_tuple_types(value) for value in values if isinstance(value, tuple)]
    return [type(values), getattr(values, "_fields", None), *nested]


def _ingredients(value: Any, seen: set[int], names: tuple[str, ...] = ()) -> Iterator[object]:
    """The bytecode and the constants behind a value, through every function that it calls.

    `names` are those that the code which uses it mentions, and so may look up in a module.
    """
    if callable(value):
        value = inspect.unwrap(value)  # the Python behind a kernel or an intrinsic
    if isinstance(value, ModuleType):
        yield value.__name__
        if value.__name__.partition(".")[0] not in ("numpy", "numba", "math"):
            for name in sorted(vars(value).keys() & names):
                rest = tuple(other for other in names if other != name)
                yield from _ingredients(getattr(value, name), seen, rest)
    elif isinstance(value, FunctionType):
        yield value.__module__, value.__qualname__, vars(value)
        if id(value) not in seen:
            seen.add(id(value))
            used = tuple(sorted(set(_names(value.__code__))))
            named = [value.__globals__[name] for name in used if name in value.__globals__]
            closed = [cell.cell_contents for cell in value.__closure__ or ()]
            yield from _ingredients(
                (value.__code__, value.__defaults__, *closed, *named), seen, used
            )
    elif isinstance(value, CodeType):
        yield value.co_code, value.co_names, value.co_varnames, value.co_exceptiontable
        yield from _ingredients(value.co_consts, seen)
    elif isinstance(value, tuple | frozenset):
        yield len(value), getattr(value, "_fields", None)
        for item in value if isinstance(value, tuple) else sorted(value, key=repr):
            yield from _ingredients(item, seen, names)
    elif isinstance(value, np.ndarray):
        yield value.dtype, value.shape, value.tobytes()
    else:
        yield repr(value), getattr(value, "_fields", None), getattr(value, "_field_defaults", None)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)
