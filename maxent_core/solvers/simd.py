"""Eight numbers at a time, for numba.

A row of W is only a few vectors long. LLVM's own vectoriser unrolls for long loops and leaves such
short ones mostly to scalar code, so the kernels say explicitly what is a vector. LLVM lowers these
to whatever the processor has. Arrays must be C-contiguous, and nothing checks their bounds.
"""

import math
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANES = 8
_FAST = ("fast",)


class Vector(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Vector({dtype})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        lane = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(lane, LANES))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Of `array.flat[index]`, the first two arguments."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(
        array.data, [context.cast(builder, arguments[1], signature.args[1], types.intp)]
    )


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    """An LLVM intrinsic whose name ends in the type of its last argument, a vector."""
    bits = 32 if isinstance(arguments[-1].type.element, ir.FloatType) else 64
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f{bits}")
    return builder.call(function, arguments, fastmath=_FAST)


def _as_vector(context: Any, builder: Any, value: Any, its_type: Any, vector: Vector) -> Any:
    if isinstance(its_type, Vector):
        return value
    lane = context.cast(builder, value, its_type, vector.dtype)
    empty = context.get_value_type(vector)(ir.Undefined)
    first = builder.insert_element(empty, lane, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(ir.IntType(32), LANES)(None))


@intrinsic
def load(context: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = context.get_value_type(signature.return_type)
        address = _address(context, builder, signature, arguments)
        return builder.load(builder.bitcast(address, kind.as_pointer()), align=4)

    return Vector(array.dtype)(array, index), generate


@intrinsic
def store(context: Any, array: Any, index: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments)
        builder.store(
            arguments[2], builder.bitcast(address, arguments[2].type.as_pointer()), align=4
        )

    return types.void(array, index, Vector(array.dtype)), generate


@intrinsic
def prefetch(context: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = builder.bitcast(
            _address(context, builder, signature, arguments), cgutils.voidptr_t
        )
        word = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, word(0), word(2), word(1)])  # to read, into L2, data

    return types.void(array, index), generate


@intrinsic
def zeros_for(context: Any, array: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return context.get_value_type(signature.return_type)(None)

    return Vector(array.dtype)(array), generate


def _lane_by_lane(emit: Callable[..., Any]) -> Any:
    """An operation on a vector and another vector or a number."""

    def typed(context: Any, a: Any, b: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return emit(builder, arguments[0], _as_vector(context, builder, arguments[1], b, a))

        return a(a, b), generate

    return intrinsic(typed)


add = _lane_by_lane(lambda builder, a, b: builder.fadd(a, b, flags=("contract",)))
subtract = _lane_by_lane(lambda builder, a, b: builder.fsub(a, b, flags=("contract",)))
times = _lane_by_lane(lambda builder, a, b: builder.fmul(a, b, flags=("contract",)))
over = _lane_by_lane(lambda builder, a, b: builder.fdiv(a, b))
larger = _lane_by_lane(lambda builder, a, b: _call(builder, "maxnum", a.type, a, b))


def _across(emit: Callable[..., Any]) -> Any:
    def typed(context: Any, vector: Any) -> Any:
        return vector.dtype(vector), lambda _, builder, __, arguments: emit(builder, arguments[0])

    return intrinsic(typed)


total = _across(lambda b, v: _call(b, "vector.reduce.fadd", v.type.element, v.type.element(0), v))
largest = _across(lambda b, v: _call(b, "vector.reduce.fmax", v.type.element, v))


@intrinsic
def exp_below(context: Any, vector: Any, bound: Any) -> Any:
    """exp(x) where −40 < x < bound, and 0 elsewhere. Denormal products would be very slow."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        x = arguments[0]

        def constant(value: float) -> Any:
            return x.type([value] * LANES)

        if vector.dtype == types.float64:
            result = _call(builder, "exp", x.type, x)
        else:
            # 2^whole · e^rest, with Taylor's series for the rest, which is within ±0.35.
            whole = _call(builder, "rint", x.type, builder.fmul(x, constant(1 / math.log(2))))
            rest = builder.fsub(x, builder.fmul(whole, constant(math.log(2))))
            result = constant(1 / math.factorial(6))
            for power in range(5, -1, -1):
                term = constant(1 / math.factorial(power))
                result = _call(builder, "fmuladd", x.type, result, rest, term)
            words = ir.VectorType(ir.IntType(32), LANES)
            exponent = builder.shl(builder.fptosi(whole, words), words([23] * LANES))
            result = builder.bitcast(builder.add(builder.bitcast(result, words), exponent), x.type)
        limit = _as_vector(context, builder, arguments[1], bound, vector)
        inside = builder.and_(
            builder.fcmp_ordered(">", x, constant(-40.0)), builder.fcmp_ordered("<", x, limit)
        )
        return builder.select(inside, result, constant(0.0))

    return vector(vector, bound), generate
