"""Arithmetic on 64 rows at a time, as numba intrinsics.

numba will not keep 64 running sums in registers across a loop over features, so these few operations
are written as LLVM vector instructions. They compile to whatever SIMD the processor has.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

WIDTH = 64
_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_ZERO = ir.Constant(_FLOATS, None)
_FIRST = ir.Constant(ir.IntType(64), 0)


def into_lanes(rows: np.ndarray, fill: float) -> np.ndarray:
    """Rows as (block, column, lane), with `fill` in the unused lanes."""
    padded = np.full((len(rows) + -len(rows) % WIDTH, rows.shape[1]), fill, rows.dtype)
    padded[: len(rows)] = rows
    return np.ascontiguousarray(padded.reshape(-1, WIDTH, rows.shape[1]).transpose(0, 2, 1))


class _Emitter:
    """Loads and stores for an intrinsic's arguments, by position. Arrays must be contiguous."""

    def __init__(self, context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        self._builder = builder
        self._array = lambda position: context.make_array(signature.args[position])(
            context, builder, arguments[position]
        )

    def size(self, position: int) -> Any:
        return self._array(position).nitems

    def item(self, position: int, index: Any) -> Any:
        return self._builder.load(self._builder.gep(self._array(position).data, [index]))

    def lanes(self, position: int, row: Any = _FIRST) -> Any:
        return self._builder.load(self._row(position, row), align=4)

    def store(self, position: int, lanes: Any) -> None:
        self._builder.store(lanes, self._row(position, _FIRST), align=4)

    def spread(self, value: Any) -> Any:
        first = self._builder.insert_element(_ZERO, value, ir.Constant(ir.IntType(32), 0))
        return self._builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(ir.IntType(32), WIDTH), None))

    def larger(self, left: Any, right: Any) -> Any:
        return self._builder.select(self._builder.fcmp_ordered(">", left, right), left, right)

    def _row(self, position: int, row: Any) -> Any:
        rows = self._builder.bitcast(self._array(position).data, _FLOATS.as_pointer())
        return self._builder.gep(rows, [row], source_etype=_FLOATS)


@intrinsic
def squared_gaps(_: Any, lows: Any, highs: Any, columns: Any, query: Any, out: Any) -> Any:
    """out[lane] = sum over i of the squared gap from query[i] to [lows, highs][columns[i], lane].

    With `highs` None, the lanes are points, not boxes. No step is fused or reordered, so every machine
    gets the same bits.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        emit = _Emitter(context, builder, signature, arguments)
        total = cgutils.alloca_once_value(builder, _ZERO)
        with cgutils.for_range(builder, emit.size(2)) as loop:
            column, value = emit.item(2, loop.index), emit.spread(emit.item(3, loop.index))
            gap = builder.fsub(emit.lanes(0, column), value)
            if highs is not types.none:
                gap = emit.larger(emit.larger(gap, builder.fsub(value, emit.lanes(1, column))), _ZERO)
            builder.store(builder.fadd(builder.load(total), builder.fmul(gap, gap)), total)
        emit.store(4, builder.load(total))

    return types.none(lows, highs, columns, query, out), generate


@intrinsic
def at_most(_: Any, values: Any, limit: Any) -> Any:
    """A bit for each of the 64 `values` that is <= `limit`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        emit = _Emitter(context, builder, signature, arguments)
        within = builder.fcmp_ordered("<=", emit.lanes(0), emit.spread(arguments[1]))
        return builder.bitcast(within, ir.IntType(WIDTH))

    return types.int64(values, types.float32), generate


@intrinsic
def add_where(_: Any, totals: Any, bits: Any, value: Any) -> Any:
    """Add `value` to each of the 64 `totals` whose bit is set."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        emit = _Emitter(context, builder, signature, arguments)
        chosen = builder.bitcast(arguments[1], ir.VectorType(ir.IntType(1), WIDTH))
        emit.store(0, builder.fadd(emit.lanes(0), builder.select(chosen, emit.spread(arguments[2]), _ZERO)))

    return types.none(totals, types.int64, types.float32), generate


@intrinsic
def neuron(_: Any, inputs: Any, weights: Any, floor: Any, out: Any) -> Any:
    """out[lane] = max(floor, weights[-1] + sum over i of weights[i] x inputs[i, lane])"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        emit = _Emitter(context, builder, signature, arguments)
        count = builder.sub(emit.size(1), ir.Constant(_FIRST.type, 1))
        total = cgutils.alloca_once_value(builder, emit.spread(emit.item(1, count)))
        with cgutils.for_range(builder, count) as loop:
            term = builder.fmul(emit.spread(emit.item(1, loop.index)), emit.lanes(0, loop.index), flags=["contract"])
            builder.store(builder.fadd(builder.load(total), term, flags=["contract"]), total)
        emit.store(3, emit.larger(builder.load(total), emit.spread(arguments[2])))

    return types.none(inputs, weights, types.float32, out), generate
