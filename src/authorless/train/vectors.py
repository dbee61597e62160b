"""Vectors of sixteen 32-bit floats for kernels, with plain names.

LLVM maps them to whatever the processor has: one AVX-512 register, two of AVX2, four of NEON. The width and the order
of additions are fixed and nothing is fused, so every processor gives the same bits.

Some operations read the entries of a page's list, which are 32-bit numbers: topic × 65536 + count.
"""

import operator
import sys
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from authorless.train.lanes import LANES

INT, LONG = ir.IntType(32), ir.IntType(64)
FLOATS, INTS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(INT, LANES)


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
        definition = definitions[len(casts) - 1]
        definition.__module__, definition.__name__ = emit.__module__, emit.__name__
        return intrinsic(definition)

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


def _bits(builder: ir.IRBuilder, mask: ir.Value) -> ir.Value:
    return builder.zext(builder.bitcast(mask, ir.IntType(LANES)), LONG)


def _sums(builder: ir.IRBuilder, values: ir.Value) -> tuple[ir.Value, ir.Value]:
    """Each lane's sum with those before it, and the total in every lane, by doubling the lanes covered."""
    running = total = values
    for step in (1, 2, 4, 8):
        partner = builder.shuffle_vector(total, total, INTS([lane ^ step for lane in range(LANES)]))
        is_later = ir.VectorType(ir.IntType(1), LANES)([bool(lane & step) for lane in range(LANES)])
        running = builder.select(is_later, builder.fadd(running, partner), running)
        total = builder.fadd(total, partner)
    return running, total


@operation(types.float32, vector)
def total(builder: ir.IRBuilder, values: ir.Value) -> ir.Value:
    """The sum of the lanes."""
    return builder.extract_element(_sums(builder, values)[1], INT(0))


@operation(types.int64, vector, types.float32, types.float32)
def choose_lane(builder: ir.IRBuilder, weights: ir.Value, remainder: ir.Value, uniform: ir.Value) -> ir.Value:
    """A lane, in proportion to its weight; or `LANES`, in proportion to the remainder."""
    running, whole = _sums(builder, weights)
    target = builder.fmul(builder.fadd(whole, _spread(builder, remainder)), _spread(builder, uniform))
    return builder.ctpop(_bits(builder, builder.fcmp_ordered("<=", running, target)))


@operation(types.int64, types.boolean, types.int64, types.int64)
def either(builder: ir.IRBuilder, condition: ir.Value, if_true: ir.Value, if_false: ir.Value) -> ir.Value:
    """`if_true if condition else if_false`, without a branch for the processor to guess wrongly."""
    chosen = builder.select(condition, if_true, if_false)
    chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
    return chosen


@operation(types.int64, vector, vector, types.int64)
def is_at_most(builder: ir.IRBuilder, values: ir.Value, limits: ir.Value, lane: ir.Value) -> ir.Value:
    """1 if `values[lane] <= limits[lane]`, and else 0."""
    return builder.and_(builder.lshr(_bits(builder, builder.fcmp_ordered("<=", values, limits)), lane), LONG(1))


@operation(vector, vector, vector, vector)
def count_at_most(builder: ir.IRBuilder, counts: ir.Value, values: ir.Value, limits: ir.Value) -> ir.Value:
    """`counts + (values <= limits)`."""
    more = builder.fadd(counts, FLOATS([1.0] * LANES))
    return builder.select(builder.fcmp_ordered("<=", values, limits), more, counts)


def _entries(builder: ir.IRBuilder, entries: ir.Value, at: ir.Value) -> ir.Value:
    return builder.load(_address(builder, entries, at), align=1)


def _counts(builder: ir.IRBuilder, entries: ir.Value) -> ir.Value:
    return builder.and_(entries, INTS([0xFFFF] * LANES))


def _has_topic(builder: ir.IRBuilder, entries: ir.Value, topic: ir.Value) -> ir.Value:
    return builder.icmp_unsigned("==", builder.lshr(entries, INTS([16] * LANES)), _spread(builder, topic))


@operation(vector, None, None, types.int64)
def gather(builder: ir.IRBuilder, by_topic: ir.Value, entries: ir.Value, at: ir.Value) -> ir.Value:
    """`by_topic[k]`, for the topic k of each of `entries[at : at + LANES]`."""
    halves = builder.bitcast(builder.gep(entries, [at]), ir.IntType(16).as_pointer())
    values = FLOATS(ir.Undefined)
    for lane in range(LANES):
        topic = builder.load(builder.gep(halves, [INT(2 * lane + (sys.byteorder == "little"))]))
        value = builder.load(builder.gep(by_topic, [builder.zext(topic, LONG)]))
        values = builder.insert_element(values, value, INT(lane))
    return values


@operation(vector, None, types.int64, types.uint32)
def take_out(builder: ir.IRBuilder, entries: ir.Value, at: ir.Value, topic: ir.Value) -> ir.Value:
    """Lower a topic's count by one, if it is among `entries[at : at + LANES]`, and give their counts."""
    before = _entries(builder, entries, at)
    after = builder.add(before, builder.sext(_has_topic(builder, before, topic), INTS))
    builder.store(after, _address(builder, entries, at), align=1)
    return builder.sitofp(_counts(builder, after), FLOATS)


def _first(builder: ir.IRBuilder, mask: ir.Value) -> ir.Value:
    return builder.cttz(builder.or_(_bits(builder, mask), LONG(1 << LANES)), ir.IntType(1)(1))


@operation(types.int64, None, types.int64, types.uint32)
def find_topic(builder: ir.IRBuilder, entries: ir.Value, at: ir.Value, topic: ir.Value) -> ir.Value:
    """The lane of `entries[at : at + LANES]` that has a topic, or `LANES`."""
    return _first(builder, _has_topic(builder, _entries(builder, entries, at), topic))


@operation(types.int64, None, types.int64)
def find_unused(builder: ir.IRBuilder, entries: ir.Value, at: ir.Value) -> ir.Value:
    """The first lane of `entries[at : at + LANES]` whose count is zero, or `LANES`."""
    counts = _counts(builder, _entries(builder, entries, at))
    return _first(builder, builder.icmp_unsigned("==", counts, INTS([0] * LANES)))


@operation(types.void, None, types.int64)
def prefetch(builder: ir.IRBuilder, array: ir.Value, at: ir.Value) -> None:
    """Start to fetch `array[at]` from memory. The place need not exist."""
    address = builder.bitcast(builder.gep(array, [at]), cgutils.voidptr_t)
    kind = ir.FunctionType(ir.VoidType(), [address.type, INT, INT, INT])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(function, [address, INT(0), INT(3), INT(1)])


@operation(types.int64, None)
def itemsize(builder: ir.IRBuilder, array: ir.Value) -> ir.Value:
    """The bytes in an entry of an array of whole numbers, as a constant."""
    return LONG(array.type.pointee.width // 8)


def _define(symbol: Callable[..., Any], instruction: str) -> None:
    apply = operation(vector, vector, vector)(lambda builder, a, b: getattr(builder, instruction)(a, b))
    overload(symbol)(lambda a, b: (lambda a, b: apply(a, b)) if a == b == vector else None)


_define(operator.add, "fadd")
_define(operator.mul, "fmul")
