"""Vectors of sixteen 32-bit floats for kernels, with plain names.

LLVM maps them to whatever the processor has: one AVX-512 register, two of AVX2, four of NEON. The width and the order
of additions are fixed and nothing is fused, so every processor gives the same bits.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 16
INT = ir.IntType(32)
FLOATS, INTS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(INT, LANES)
ZEROS = FLOATS([0.0] * LANES)


class Vector(types.Type):
    """Numba's type for a vector."""


vector = Vector("Vector")
register_model(Vector)(lambda manager, kind: models.PrimitiveModel(manager, kind, FLOATS))


def operation(result: types.Type, *casts: types.Type | None) -> Callable[[Callable[..., Any]], Any]:
    """Make a function that emits LLVM instructions callable from kernels. An array arrives as its data's address."""

    def declare(emit: Callable[..., Any]) -> Any:
        def typed(*given: types.Type) -> Any:
            def build(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> Any:
                plain = [
                    context.make_array(kind)(context, builder, value).data if isinstance(kind, types.Array) else value
                    for kind, value in zip(signature.args, values, strict=True)
                ]
                return emit(builder, *plain) or context.get_dummy_value()

            return result(*(cast or kind for cast, kind in zip(casts, given, strict=True))), build

        # Numba reads the number of arguments from the definition.
        definitions = (lambda _, a: typed(a), lambda _, a, b: typed(a, b), lambda _, a, b, c: typed(a, b, c))
        return intrinsic(definitions[len(casts) - 1])

    return declare


def _spread(builder: ir.IRBuilder, value: ir.Value) -> ir.Value:
    empty = ir.VectorType(value.type, LANES)(ir.Undefined)
    return builder.shuffle_vector(builder.insert_element(empty, value, INT(0)), empty, INTS([0] * LANES))


def _address(builder: ir.IRBuilder, array: ir.Value, at: ir.Value) -> ir.Value:
    return builder.bitcast(builder.gep(array, [at]), ir.VectorType(array.type.pointee, LANES).as_pointer())


@operation(vector, types.float32)
def spread(builder: ir.IRBuilder, value: ir.Value) -> ir.Value:
    """One number in every lane."""
    return _spread(builder, value)


@operation(vector, None, types.int64)
def load(builder: ir.IRBuilder, array: ir.Value, at: ir.Value) -> ir.Value:
    """`array[at : at + LANES]`, as floats."""
    values = builder.load(_address(builder, array, at), align=1)
    return values if values.type == FLOATS else builder.sitofp(builder.zext(values, INTS), FLOATS)


@operation(types.void, None, types.int64, vector)
def store(builder: ir.IRBuilder, array: ir.Value, at: ir.Value, values: ir.Value) -> None:
    """`array[at : at + LANES] = values`."""
    builder.store(values, _address(builder, array, at), align=1)


@operation(vector, vector)
def running_sum(builder: ir.IRBuilder, values: ir.Value) -> ir.Value:
    """Each lane's sum with all lanes before it."""
    for step in (1, 2, 4, 8):
        earlier = builder.shuffle_vector(values, ZEROS, INTS([i - step if i >= step else LANES for i in range(LANES)]))
        values = builder.fadd(values, earlier)
    return values


@operation(types.float32, vector, types.int64)
def lane(builder: ir.IRBuilder, values: ir.Value, index: ir.Value) -> ir.Value:
    """`values[index]`."""
    return builder.extract_element(values, index)


@operation(types.int64, vector, vector)
def count_at_most(builder: ir.IRBuilder, values: ir.Value, limits: ir.Value) -> ir.Value:
    """How many lanes are at most their limit."""
    mask = builder.bitcast(builder.fcmp_ordered("<=", values, limits), ir.IntType(LANES))
    return builder.zext(builder.ctpop(mask), ir.IntType(64))


@operation(types.void, None, types.int64)
def prefetch(builder: ir.IRBuilder, array: ir.Value, at: ir.Value) -> None:
    """Start to fetch `array[at]` from memory. The place need not exist."""
    address = builder.bitcast(builder.gep(array, [at]), cgutils.voidptr_t)
    kind = ir.FunctionType(ir.VoidType(), [address.type, INT, INT, INT])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(function, [address, INT(0), INT(3), INT(1)])


def _define(symbol: Callable[..., Any], instruction: str) -> None:
    apply = operation(vector, vector, vector)(lambda builder, a, b: getattr(builder, instruction)(a, b))
    overload(symbol)(lambda a, b: (lambda a, b: apply(a, b)) if a == b == vector else None)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
