"""A float32 SIMD register as a Numba value.

LLVM's own vectorizer keeps no sums in registers across nested loops, which is the whole trick of
a fast matrix kernel. With this type a kernel spells that out in Python, and LLVM still picks the
instructions, so the same source runs on AVX-512, AVX2 and NEON.

Loads and stores take a C-contiguous array and a flat offset, and check no bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils, config
from numba.core.imputils import lower_builtin
from numba.extending import intrinsic, models, register_model, type_callable

_features = config.CPU_FEATURES
if _features is None:
    _features = binding.get_host_cpu_features().flatten()
LANES = 16 if "+avx512f" in _features else 8

PAD = 16
"""Rows are padded to a multiple of this on every machine, so that model files travel."""

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_lanes = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes_type: Any) -> None:
        super().__init__(manager, lanes_type, _VECTOR)


def padded(size: int) -> int:
    return -(-size // PAD) * PAD


def _widen(context: Any, builder: Any, value: Any, value_type: Any) -> Any:
    if value_type is _lanes:
        return value
    scalar = context.cast(builder, value, value_type, types.float32)
    first = builder.insert_element(_VECTOR(ir.Undefined), scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _INTEGERS([0] * LANES))


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.gep(data, [context.cast(builder, args[1], signature.args[1], types.intp)])


def _is_flat_float32(array: Any) -> bool:
    return isinstance(array, types.Array) and array.dtype == types.float32 and array.layout == "C"


@intrinsic
def load(_: Any, array: Any, offset: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=4, typ=_VECTOR)

    return (_lanes(array, offset), emit) if _is_flat_float32(array) else None


@intrinsic
def load_one(_: Any, array: Any, offset: Any) -> Any:
    """One cell of an array in every lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        scalar = builder.load(_address(context, builder, signature, args))
        return _widen(context, builder, scalar, types.float32)

    return (_lanes(array, offset), emit) if _is_flat_float32(array) else None


@intrinsic
def store(_: Any, array: Any, offset: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        target = builder.bitcast(_address(context, builder, signature, args), _VECTOR.as_pointer())
        builder.store(args[2], target, align=4)

    return (types.none(array, offset, _lanes), emit) if _is_flat_float32(array) else None


@intrinsic
def transpose(_: Any, array: Any, offset: Any) -> Any:
    """In place, the square of `LANES` by `LANES` adjacent cells that starts at `offset`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        first = builder.bitcast(_address(context, builder, signature, args), _VECTOR.as_pointer())
        places = [builder.gep(first, [ir.IntType(32)(row)]) for row in range(LANES)]
        rows, half = [builder.load(place, align=4) for place in places], LANES // 2
        riffles = [[at + lane // 2 + lane % 2 * LANES for lane in range(LANES)] for at in (0, half)]
        for _ in range(LANES.bit_length() - 1):
            rows = [
                builder.shuffle_vector(*pair, _INTEGERS(riffle))
                for pair in zip(rows[:half], rows[half:], strict=True)
                for riffle in riffles
            ]
        for row, place in zip(rows, places, strict=True):
            builder.store(row, place, align=4)

    return (types.none(array, offset), emit) if _is_flat_float32(array) else None


@intrinsic
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Start bringing a cell into the cache, for a step that will soon need it."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = builder.bitcast(_address(context, builder, signature, args), cgutils.voidptr_t)
        whole = ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [address.type, whole, whole, whole])
        function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        to_read, keep_close, is_data = whole(0), whole(3), whole(1)
        builder.call(function, [address, to_read, keep_close, is_data])

    return types.none(array, offset), emit


def _lower(function: Any, shape: tuple[Any, ...], emit: Callable[..., Any]) -> None:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pairs = zip(args, signature.args, strict=True)
        return emit(builder, *(_widen(context, builder, *pair) for pair in pairs))

    lower_builtin(function, *shape)(lower)


def _arithmetic(function: Any, instruction: str) -> None:
    """Teach Numba an operator for lanes; a plain number on the right fills every lane."""

    def typer(left: Any, right: Any) -> Any:
        fits = left is _lanes and (right is _lanes or isinstance(right, types.Number))
        return _lanes if fits else None

    def emit(builder: Any, left: Any, right: Any) -> Any:
        return getattr(builder, instruction)(left, right, flags=("contract",))

    type_callable(function)(lambda _: typer)
    _lower(function, (_lanes, _lanes), emit)
    _lower(function, (_lanes, types.Number), emit)


_arithmetic(operator.add, "fadd")
_arithmetic(operator.sub, "fsub")
_arithmetic(operator.mul, "fmul")
_arithmetic(operator.truediv, "fdiv")


@intrinsic
def spread(_: Any, number: Any) -> Any:
    """One number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _widen(context, builder, args[0], signature.args[0])

    return _lanes(number), emit


@intrinsic
def total(_: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(ir.FloatType(), [ir.FloatType(), _VECTOR])
        name = f"llvm.vector.reduce.fadd.v{LANES}f32"
        function = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.call(function, [ir.FloatType()(-0.0), args[0]], fastmath=("reassoc",))

    return types.float32(_lanes), emit


@intrinsic
def root(_: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind, name = ir.FunctionType(_VECTOR, [_VECTOR]), f"llvm.sqrt.v{LANES}f32"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)

    return _lanes(_lanes), emit


def _chooser(comparison: str) -> Any:
    @intrinsic
    def choose(_: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return builder.select(builder.fcmp_ordered(comparison, *args), *args)

        return _lanes(_lanes, _lanes), emit

    return choose


larger, smaller = _chooser(">"), _chooser("<")


@intrinsic
def reaching(_: Any, lanes: Any, bar: Any) -> Any:
    """A bit for each lane that is at least `bar`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        flags = builder.fcmp_ordered(">=", args[0], _widen(context, builder, args[1], bar))
        return builder.zext(builder.bitcast(flags, ir.IntType(LANES)), ir.IntType(64))

    return types.int64(_lanes, bar), emit


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """The position of the lowest bit that is set."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.true_bit)

    return types.int64(types.int64), emit
