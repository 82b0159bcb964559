"""Slices and copies of genomes for the innermost loops, with the width of a row compiled in.

With numba's own slices and loops in their place, breeding takes a fifth longer.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils

from phonology.jit import intrinsic
from phonology.trees.genome import COLUMNS

unsigned = np.uint64  # as an index, it spares a test for a negative one

_TABLE = numba.types.Array(numba.int64, 2, "C")
_INTEGER, _FALSE = ir.IntType(64), ir.Constant(ir.IntType(1), False)
_CELL_BYTES = 8
_ROW_BYTES = _CELL_BYTES * COLUMNS


def _rows_from(context: Any, builder: Any, table: Any, start: Any) -> Any:
    view = cgutils.create_struct_proxy(_TABLE)(context, builder, value=table)
    rows = builder.sub(builder.extract_value(view.shape, 0), start)
    pair = ir.ArrayType(_INTEGER, 2)
    view.data = builder.gep(view.data, [builder.mul(start, _INTEGER(COLUMNS))])
    view.nitems = builder.mul(rows, _INTEGER(COLUMNS))
    view.shape = builder.insert_value(pair([0, COLUMNS]), rows, 0)
    view.strides = pair([_ROW_BYTES, _CELL_BYTES])
    return view


@intrinsic
def rows_from(_: Any, table: Any, start: Any) -> Any:
    """`table[start:]`, for a start within the table, in code that does not allocate."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return _rows_from(context, builder, *args)._getvalue()

    return _TABLE(_TABLE, numba.int64), emit


@intrinsic
def copy_rows(_: Any, source: Any, start: Any, target: Any, place: Any, count: Any) -> Any:
    """`target[place:][:count] = source[start:][:count]`, where the two may overlap."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> None:
        old, new = (_rows_from(context, builder, *pair).data for pair in (args[:2], args[2:4]))
        move = builder.module.declare_intrinsic("llvm.memmove", [new.type, old.type, _INTEGER])
        builder.call(move, [new, old, builder.mul(args[4], _INTEGER(_ROW_BYTES)), _FALSE])

    return numba.void(_TABLE.copy(readonly=True), numba.int64, _TABLE, *[numba.int64] * 2), emit
