"""Compiled kernels on disk. Nothing that is wrong with the cache costs more than a compilation.

numba's own cache misses an edit to a helper or a constant in another file, and a damaged index
stops the program. Here a file is named for all that went into its code, and checks its own content.
A process that needs a kernel which another is compiling waits for it.
"""

import contextlib
import hashlib
import os
import pickle
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import llvmlite
import numba
import numpy as np
import platformdirs
from numba.core import caching, compiler, serialize
from numba.core.runtime import rtsys

from phonology.compiler import callees, link

_FORMAT = 4  # to be raised with any change to what a file holds, or to `phonology.compiler`
_CHECKSUM_BYTES = hashlib.sha256().digest_size
_PATIENCE = 5  # seconds to wait for another process's kernel, since that one may have stalled
_NUMBA_SETTINGS = ("OPT", "BOUNDSCHECK", "DEBUGINFO_DEFAULT", "LOOP_VECTORIZE", "SLP_VECTORIZE")


def cache_folder() -> Path:
    return Path(os.getenv("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("constraint-breeder"))


def is_writable() -> bool:
    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
        return os.access(cache_folder(), os.W_OK)
    except (OSError, RuntimeError):  # the second is for a user who has no home
        return False


class KernelCache(caching.NullCache):
    """What a numba dispatcher asks for machine code before it compiles."""

    takes_turns = True

    def __init__(self, kernel: Callable[..., Any]) -> None:
        self.kernel = kernel
        self._turn = contextlib.ExitStack()  # holds a lock from a miss until the code is saved

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            path = self._path(sig, target_context)
            if self.takes_turns and not path.exists():
                self._turn.enter_context(_lock_for(path))
            content = path.read_bytes()
        except (OSError, RuntimeError):
            return None
        self._turn.close()
        checksum, code = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
        if hashlib.sha256(code).digest() != checksum:
            return None
        # numba's own cache refreshes the context, which imports all that compiling needs.
        rtsys.initialize(target_context)
        called, parts = pickle.loads(code)
        link(called)
        return compiler.CompileResult._rebuild(target_context, *parts)

    def save_overload(self, sig: Any, cres: Any) -> None:
        with self._turn, contextlib.suppress(OSError, RuntimeError):
            if cres.library.has_dynamic_globals:  # addresses that hold in this process alone
                return
            code = serialize.dumps((callees(cres), cres._reduce()))
            path = self._path(sig, cres.target_context)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(hashlib.sha256(code).digest() + code)

    def _path(self, argument_types: Any, context: Any) -> Path:
        tools = sys.version, numba.__version__, llvmlite.__version__, np.__version__
        settings = [getattr(numba.config, name) for name in _NUMBA_SETTINGS]
        code = list(_ingredients(self.kernel, set()))
        key = (
            _FORMAT,
            tools,
            settings,
            context.codegen().magic_tuple(),
            _layout(argument_types),
            code,
        )
        digest = hashlib.sha256(repr(key).encode()).hexdigest()[:32]
        return cache_folder() / f"{self.kernel.__name__}-{digest}"


def _lock_for(path: Path) -> Any:
    import filelock

    return filelock.FileLock(path.parent / "locks" / path.name, timeout=_PATIENCE)


def _layout(kinds: Any) -> list[Any]:
    """numba's name for a named tuple leaves out its fields."""
    return [
        (str(kind), kind.instance_class, kind.fields, _layout(kind.types))
        if hasattr(kind, "instance_class") and hasattr(kind, "fields")
        else (str(kind), _layout(getattr(kind, "types", ())))
        for kind in kinds
    ]


def _ingredients(value: Any, seen: set[int], names: tuple[str, ...] = ()) -> Iterator[object]:
    """The bytecode and the constants behind a value, through every function that it calls.

    `names` are those that the code which uses it mentions, and so may look up in a module.
    """
    if hasattr(value, "py_func"):
        yield sorted(value.targetoptions.items()), value.kind.__name__
        value = value.py_func
    value = getattr(value, "_defn", value)  # the Python behind an intrinsic
    if isinstance(value, ModuleType):
        yield value.__name__
        if value.__name__.partition(".")[0] not in ("numpy", "numba", "math"):
            for name in sorted(vars(value).keys() & names):
                rest = tuple(other for other in names if other != name)
                yield from _ingredients(getattr(value, name), seen, rest)
    elif isinstance(value, FunctionType):
        yield value.__module__, value.__qualname__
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
