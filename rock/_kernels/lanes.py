"""A type for kernels: sixteen single-precision numbers, on which one instruction works at once.

LLVM does not vectorise a sum over a row's items by itself. It splits these lanes to suit the processor.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 16

_FLOATS, _INTEGERS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(ir.IntType(32), LANES)
_BYTES = 4 * LANES
_FRACTION_BITS = 23
_ROOT_OF_A_HALF = int(np.sqrt(np.float32(0.5)).view(np.int32))


def lanes_for(rows: int, columns: int) -> np.ndarray:
    """Zeros, with the columns filled up to whole lanes. Each lies within one cache line."""
    width = -(-columns // LANES) * LANES
    memory = np.zeros(rows * width + LANES, np.float32)
    start = -memory.ctypes.data % _BYTES // 4
    return memory[start : start + rows * width].reshape(rows, width)


def in_lanes(table: np.ndarray, columns: int = 0) -> np.ndarray:
    """A copy of a table, with room for at least so many columns."""
    wider = lanes_for(len(table), max(columns, table.shape[1]))
    wider[:, : table.shape[1]] = table
    return wider


class _Lanes(types.Type):
    pass


_lanes = _Lanes("Lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def _instruction(result: Any, build: Callable[..., Any]) -> Any:
    """An intrinsic of two arguments. `build` gets both as lanes, with a number spread over all."""

    def typed(_typing: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            pairs = zip(arguments, signature.args, strict=True)
            return build(builder, *(_spread(context, builder, value, kind) for value, kind in pairs))

        return result(left, right), generate

    return intrinsic(typed)


def _spread(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _lanes:
        return value
    number = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(_FLOATS(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _INTEGERS(None))


def _overload(function: Any, name: str) -> None:
    instruction = _instruction(
        _lanes, lambda builder, *both: getattr(builder, name)(*both, flags=["contract"])
    )

    def on_lanes(left: Any, right: Any) -> Any:
        return instruction(left, right)

    @overload(function)
    def if_lanes(left: Any, right: Any) -> Any:
        return on_lanes if _lanes in (left, right) else None


_overload(operator.add, "fadd")
_overload(operator.sub, "fsub")
_overload(operator.mul, "fmul")
_overload(operator.truediv, "fdiv")


def _larger(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


def _any_above(builder: Any, left: Any, right: Any) -> Any:
    flags = builder.bitcast(builder.fcmp_ordered(">", left, right), ir.IntType(LANES))
    return builder.icmp_unsigned("!=", flags, ir.IntType(LANES)(0))


def _folded(join: Callable[..., Any]) -> Any:
    """An intrinsic that joins all lanes into one number, in an order that is the same on every processor."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        values = arguments[0]
        for half in (LANES >> shift for shift in range(1, LANES.bit_length())):
            other = builder.shuffle_vector(values, values, _INTEGERS([lane ^ half for lane in range(LANES)]))
            values = join(builder, values, other)
        return builder.extract_element(values, ir.IntType(32)(0))

    return intrinsic(lambda _typing, values: (types.float32(_lanes), generate))


maximum = _instruction(_lanes, _larger)
any_above = _instruction(types.boolean, _any_above)
above = _instruction(_lanes, lambda builder, *both: builder.uitofp(builder.fcmp_ordered(">", *both), _FLOATS))
"""1 in the lanes where the first argument is the larger, and 0 in the others."""
highest = _folded(_larger)
total = _folded(lambda builder, left, right: builder.fadd(left, right))


@intrinsic
def spread(_typing: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _spread(context, builder, arguments[0], signature.args[0])

    return _lanes(number), generate


@intrinsic
def split(_typing: Any, values: Any) -> Any:
    """Positive numbers as a fraction between √½ and √2, and the power of 2 that it is multiplied by."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits, shift = builder.bitcast(arguments[0], _INTEGERS), _INTEGERS([_FRACTION_BITS] * LANES)
        power = builder.ashr(builder.sub(bits, _INTEGERS([_ROOT_OF_A_HALF] * LANES)), shift)
        fraction = builder.bitcast(builder.sub(bits, builder.shl(power, shift)), _FLOATS)
        return context.make_tuple(builder, signature.return_type, [fraction, builder.sitofp(power, _FLOATS)])

    return types.UniTuple(_lanes, 2)(_lanes), generate


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind = signature.args[0]
    table = context.make_array(kind)(context, builder, arguments[0])
    return builder.bitcast(
        cgutils.get_item_pointer(context, builder, kind, table, arguments[1:3]), _FLOATS.as_pointer()
    )


@intrinsic
def load(_typing: Any, table: Any, row: Any, first: Any) -> Any:
    """From a table that `lanes_for` made."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _lanes(types.float32[:, ::1], types.intp, types.intp), generate


@intrinsic
def store(_typing: Any, table: Any, row: Any, first: Any, values: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, signature, arguments), align=4)

    return types.void(types.float32[:, ::1], types.intp, types.intp, _lanes), generate
