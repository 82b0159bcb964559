"""How kernels are compiled, and the bit operations that they share.

`kernel` marks a function that Python calls, `helper` one that only kernels call, and `subroutine` a
helper that calls itself. None counts references, which would double the cost of a small call, so
none may allocate or return an array: callers pass in the arrays to fill. `kernel(allocates=True)`
lifts that rule.

numba compiles each helper again as a part of every function above it. So a large one, such as the
matcher, should have few layers between it and the kernel.
"""

import functools
from collections.abc import Callable
from typing import Any

import numba
import numba.extending
from llvmlite import ir

from phonology.kernel_cache import CachedKernel

# numba's stubs do not know how an intrinsic is called.
intrinsic: Any = numba.extending.intrinsic


def _options(function: Any, allocates: bool = False, forceinline: bool = False) -> Any:
    """numba's options, which the function bears so that its cache can depend on them.

    All are stated, since a helper would inherit the others from each of its callers.
    `_nrt` is described in the docstring of `numba.extending.register_jitable`.
    """
    function.options = {"error_model": "numpy", "_nrt": allocates, "forceinline": forceinline}
    return function.options


def kernel(function: Callable[..., Any] | None = None, *, allocates: bool = False) -> Any:
    """Compile on first use, and keep the machine code on disk."""
    if function is None:
        return functools.partial(kernel, allocates=allocates)
    options = _options(function, allocates)
    cached = CachedKernel(function, options)

    @functools.wraps(function)
    def compiled(*arguments: Any, **keywords: Any) -> Any:
        return cached.call(arguments, keywords)

    # To another kernel, it is a helper.
    as_helper = numba.extending.overload(compiled, jit_options=options, strict=False)
    as_helper(lambda *_: function)
    return compiled


def helper(function: Callable[..., Any] | None = None, *, forceinline: bool = False) -> Any:
    """Compile into the kernels that call it."""
    if function is None:
        return functools.partial(helper, forceinline=forceinline)
    return numba.extending.register_jitable(**_options(function, False, forceinline))(function)


def subroutine(function: Callable[..., Any]) -> Any:
    """Like `helper`, but it may call itself, with arguments of the same types and no constants."""
    return numba.njit(**_options(function))(function)


@intrinsic
def popcount(_: Any, bits: Any) -> Any:
    """How many bits of a 64-bit integer are set."""
    return numba.int64(bits), lambda _, builder, __, args: builder.ctpop(args[0])


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """The index of the lowest set bit of a 64-bit integer, or 64 if there is none."""
    zero_is_undefined = ir.Constant(ir.IntType(1), False)
    return numba.int64(bits), lambda _, builder, __, args: builder.cttz(args[0], zero_is_undefined)
