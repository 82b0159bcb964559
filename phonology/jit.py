"""How kernels are compiled, and the bit operations that they share.

`kernel` marks a function that Python calls, and `helper` one that only compiled code calls.
Neither counts references, which would double the cost of a small call, so neither may allocate:
callers pass in the arrays to fill. `kernel(allocates=True)` lifts that rule.
"""

import logging
from collections.abc import Callable
from functools import partial
from typing import Any

import numba
from numba.core import event
from numba.extending import intrinsic

from phonology.compiler import Compiled
from phonology.kernel_cache import KernelCache

# numba's stubs do not know how an intrinsic is called.
_intrinsic: Any = intrinsic


def kernel(function: Callable[..., Any] | None = None, *, allocates: bool = False) -> Any:
    """Compile on first use, and keep the machine code on disk."""
    if function is None:
        return partial(kernel, allocates=allocates)
    compiled = Compiled(function, _nrt=allocates)
    compiled._cache = KernelCache(compiled)
    return compiled


def helper(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compile into the kernels that call it. `options` are numba's."""
    if function is None:
        return partial(helper, **options)
    return Compiled(function, _nrt=False, no_cpython_wrapper=True, **options)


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
