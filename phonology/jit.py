"""How kernels are compiled and cached, and the bit operations that they share.

`kernel` marks a function that Python calls, and `helper` one that only compiled code calls.
Neither counts references, which would double the cost of a small call, so neither may allocate:
callers pass in the arrays to fill. `kernel(allocates=True)` lifts that rule.
"""

import hashlib
import logging
import re
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core import event
from numba.extending import intrinsic

# numba's stubs know neither its `_nrt` option nor how an intrinsic is called.
_njit: Any = numba.njit
_intrinsic: Any = intrinsic

_PACKAGES = Path(__file__).parent.parent
_OWN_IMPORT = re.compile(rb"^from ((?:phonology|breeder)[\w.]*) import (\w*)", re.MULTILINE)


@cache
def _digest(source: Path) -> str:
    """Changes when the file does, or any of our modules that it imports from."""
    text = source.read_bytes()
    # What is imported may itself be a module, as in `from phonology import genome`.
    names = (name for found in _OWN_IMPORT.findall(text) for name in (found[0], b".".join(found)))
    imported = (_PACKAGES / (name.decode().replace(".", "/") + ".py") for name in names)
    digests = "".join(_digest(path) for path in imported if path.exists())
    return hashlib.sha256(text + digests.encode()).hexdigest()[:16]


def kernel(function: Callable[..., Any] | None = None, *, allocates: bool = False) -> Any:
    """Compile on first use, and keep the machine code on disk."""
    if function is None:
        return partial(kernel, allocates=allocates)
    # numba's own cache would miss an edit to a helper or a constant in another file.
    config: Any = numba.config
    chosen = config.CACHE_DIR
    home = Path(chosen or platformdirs.user_cache_dir("constraint-breeder"))
    config.CACHE_DIR = str(home / _digest(Path(function.__code__.co_filename)))
    try:
        return _njit(cache=True, error_model="numpy", _nrt=allocates)(function)
    finally:
        config.CACHE_DIR = chosen


def helper(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compile into the kernels that call it. `options` are numba's."""
    if function is None:
        return partial(helper, **options)
    unwrapped = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return _njit(error_model="numpy", _nrt=False, **unwrapped, **options)(function)


@_intrinsic
def popcount(_: Any, bits: Any) -> Any:
    """How many bits of a 64-bit integer are set."""
    return numba.int64(bits), lambda _, builder, __, args: builder.ctpop(args[0])


@_intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """The index of the lowest set bit of a 64-bit integer."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.cttz(args[0], context.get_constant(numba.boolean, False))

    return numba.int64(bits), emit


class _CompilationNotice(event.Listener):
    """Explains the wait, once."""

    said = False

    def on_start(self, started: Any) -> None:
        module = started.data["dispatcher"].py_func.__module__ or ""
        if not self.said and module.startswith(("phonology.", "breeder.")):
            self.said = True
            logging.getLogger(__name__).warning(
                "Compiling for this machine. This takes under a minute, and the result is kept."
            )

    def on_end(self, ended: Any) -> None:
        """Nothing to add."""


event.register("numba:compile", _CompilationNotice())
