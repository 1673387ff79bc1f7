"""Distances to 64 rows at a time, as numba intrinsics.

numba will not keep 64 running sums in registers across a loop over features, so these few operations
are written as LLVM vector instructions. They compile to whatever SIMD the processor has. No step is
fused or reordered, so every machine gets the same bits.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

WIDTH = 64
_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)


@intrinsic
def squared_gaps(_: Any, lows: Any, highs: Any, columns: Any, query: Any, out: Any) -> Any:
    """out[lane] = sum over i of the squared gap from query[i] to [lows, highs][columns[i], lane].

    With `highs` None, the lanes are points, not boxes. All arrays are contiguous float32, but `columns`.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def array(position: int) -> Any:
            return context.make_array(signature.args[position])(context, builder, arguments[position])

        def lanes(position: int, row: Any) -> Any:
            rows = builder.bitcast(array(position).data, _FLOATS.as_pointer())
            return builder.gep(rows, [row], source_etype=_FLOATS)

        def larger(left: Any, right: Any) -> Any:
            return builder.select(builder.fcmp_ordered(">", left, right), left, right)

        zero = ir.Constant(_FLOATS, None)
        total = cgutils.alloca_once_value(builder, zero)
        with cgutils.for_range(builder, array(2).nitems) as loop:
            column = builder.load(builder.gep(array(2).data, [loop.index]))
            value = _spread(builder, builder.load(builder.gep(array(3).data, [loop.index])))
            gap = builder.fsub(builder.load(lanes(0, column), align=4), value)
            if highs is not types.none:
                above = builder.fsub(value, builder.load(lanes(1, column), align=4))
                gap = larger(larger(gap, above), zero)
            builder.store(builder.fadd(builder.load(total), builder.fmul(gap, gap)), total)
        builder.store(builder.load(total), lanes(4, ir.Constant(ir.IntType(64), 0)), align=4)

    return types.none(lows, highs, columns, query, out), generate


@intrinsic
def at_most(_: Any, values: Any, limit: Any) -> Any:
    """A bit for each of the 64 `values` that is <= `limit`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        vector = builder.load(builder.bitcast(data, _FLOATS.as_pointer()), align=4)
        within = builder.fcmp_ordered("<=", vector, _spread(builder, arguments[1]))
        return builder.bitcast(within, ir.IntType(WIDTH))

    return types.int64(values, types.float32), generate


def _spread(builder: Any, value: Any) -> Any:
    first = builder.insert_element(ir.Constant(_FLOATS, None), value, ir.Constant(ir.IntType(32), 0))
    return builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(ir.IntType(32), WIDTH), None))
