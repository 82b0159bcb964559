"""Slices and copies of genomes for the innermost loops, with the width of a row compiled in."""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils

from phonology.jit import intrinsic
from phonology.trees.genome import COLUMNS

unsigned = np.uint64  # as an index, it spares a test for a negative one

_TABLE = numba.types.Array(numba.int64, 2, "C")
_ROW_BYTES = 8 * COLUMNS


def _address(context: Any, builder: Any, table: Any, row: Any) -> Any:
    first = context.make_array(_TABLE)(context, builder, table).data
    return cgutils.pointer_add(builder, first, builder.mul(row, row.type(_ROW_BYTES)))


@intrinsic
def rows_from(_: Any, table: Any, start: Any) -> Any:
    """`table[start:]`, for a start within the table, in code that does not allocate."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        view, integer = context.make_array(_TABLE)(context, builder, args[0]), args[1].type
        rows = builder.sub(builder.extract_value(view.shape, 0), args[1])
        view.data = _address(context, builder, *args)
        view.nitems = builder.mul(rows, integer(COLUMNS))
        view.shape = cgutils.pack_array(builder, [rows, integer(COLUMNS)])
        view.strides = cgutils.pack_array(builder, [integer(_ROW_BYTES), integer(8)])
        return view._getvalue()

    return _TABLE(_TABLE, numba.int64), emit


@intrinsic
def copy_rows(_: Any, source: Any, start: Any, target: Any, place: Any, count: Any) -> Any:
    """`target[place:][:count] = source[start:][:count]`, where the two may overlap."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> None:
        old, new = _address(context, builder, *args[:2]), _address(context, builder, *args[2:4])
        cgutils.raw_memmove(builder, new, old, args[4], args[4].type(_ROW_BYTES))

    return numba.void(_TABLE.copy(readonly=True), numba.int64, _TABLE, *[numba.int64] * 2), emit


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Have the processor fetch `array[index]` without waiting for it."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> None:
        item = builder.gep(context.make_array(array)(context, builder, args[0]).data, [args[1]])
        arguments = [builder.bitcast(item, cgutils.voidptr_t), *map(cgutils.int32_t, (0, 3, 1))]
        kind = ir.FunctionType(ir.VoidType(), [each.type for each in arguments])
        builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), arguments
        )

    return numba.void(array, index), emit
