"""How kernels are compiled, and the bit operations that they share.

`kernel` marks a function that Python calls, and `helper` one that is compiled into its callers. A
`subroutine` is a large helper that is compiled and kept once, for all its callers.
None counts references, which would double the cost of a small call, so none may allocate:
callers pass in the arrays to fill. `kernel(allocates=True)` lifts that rule.
"""

import logging
from collections.abc import Callable
from functools import partial
from typing import Any

import numba
import numba.extending
from numba.core import event

from phonology.compiler import AllocatingCode, Code, Function, Part, ScalarCode
from phonology.kernel_cache import KernelCache, is_writable

# numba's stubs do not know how an intrinsic is called.
intrinsic: Any = numba.extending.intrinsic


def kernel(
    function: Callable[..., Any] | None = None,
    *,
    allocates: bool = False,
    vectorize: bool = True,
    **options: Any,
) -> Any:
    """Compile on first use, and keep the machine code on disk. `options` are numba's."""
    if function is None:
        return partial(kernel, allocates=allocates, vectorize=vectorize, **options)
    kind = AllocatingCode if allocates else Code if vectorize else ScalarCode
    compiled: Any = Function(function, kind, **options)
    compiled._cache = KernelCache(compiled)
    return compiled


subroutine = partial(kernel, no_cpython_wrapper=True)


def helper(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compile into the kernels that call it. `options` are numba's."""
    if function is None:
        return partial(helper, **options)
    return Function(function, Part, no_cpython_wrapper=True, **options)


@intrinsic
def popcount(_: Any, bits: Any) -> Any:
    """How many bits of a 64-bit integer are set."""
    return numba.int64(bits), lambda _, builder, __, args: builder.ctpop(args[0])


@intrinsic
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
                "Compiling for this machine, which takes up to half a minute. %s",
                "The result is kept."
                if is_writable()
                else "To keep the result, set NUMBA_CACHE_DIR to a folder that can be written.",
            )

    def on_end(self, ended: Any) -> None:
        """Nothing to add."""


event.register("numba:compile", _CompilationNotice())
