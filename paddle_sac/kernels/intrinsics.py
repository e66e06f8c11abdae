"""Single machine operations that Numba has no word for."""

import sys
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from paddle_sac.kernels.processor import IS_X86

_YIELD = "SwitchToThread" if sys.platform == "win32" else "sched_yield"


def instruction(result: Any) -> Any:
    """Turn `emit(builder, *values)` into a function for kernels, with this result type.

    `result` may be a function of the first argument's type. Integers arrive as 64 bits.
    """

    def define(emit: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            value = emit(builder, *cgutils.unpack_tuple(builder, values[0]))
            return context.get_dummy_value() if value is None else value

        def resolve(_: Any, *arguments: Any) -> Any:
            kinds = [types.unliteral(kind) for kind in arguments]
            returned = result if isinstance(result, types.Type) else result(kinds[0])
            return returned(types.StarArgTuple.from_types(kinds)), generate

        resolve.__name__ = emit.__name__
        return intrinsic(resolve)

    return define


@instruction(lambda pointer: pointer)
def at(builder: Any, pointer: Any, offset: Any) -> Any:
    """The pointer `offset` elements further on."""
    return builder.gep(pointer, [offset])


@instruction(types.CPointer(types.float32))
def absent(builder: Any) -> Any:
    """The address 0."""
    return ir.FloatType().as_pointer()(None)


@instruction(types.boolean)
def is_given(builder: Any, pointer: Any) -> Any:
    return cgutils.is_not_null(builder, pointer)


@instruction(types.CPointer(types.int64))
def as_ints(builder: Any, pointer: Any) -> Any:
    return builder.bitcast(pointer, ir.IntType(64).as_pointer())


@instruction(types.int64)
def as_number(builder: Any, pointer: Any) -> Any:
    return builder.ptrtoint(pointer, ir.IntType(64))


@instruction(types.float32)
def power_of_two(builder: Any, exponent: Any) -> Any:
    """2 ** exponent, for a float32 that holds a whole number from -126 to 127."""
    int32 = ir.IntType(32)
    biased = builder.add(builder.fptosi(exponent, int32), int32(127))
    return builder.bitcast(builder.shl(biased, int32(23)), ir.FloatType())


@instruction(types.int64)
def atomic_load(builder: Any, pointer: Any) -> Any:
    return builder.load_atomic(pointer, "acquire", 8)


@instruction(types.void)
def atomic_store(builder: Any, pointer: Any, value: Any) -> None:
    builder.store_atomic(value, pointer, "release", 8)


@instruction(types.boolean)
def compare_and_swap(builder: Any, pointer: Any, expected: Any, value: Any) -> Any:
    return builder.extract_value(builder.cmpxchg(pointer, expected, value, "acq_rel", "acquire"), 1)


@instruction(types.void)
def pause(builder: Any) -> None:
    """Tell the core that this thread is only waiting."""
    if IS_X86:
        kind = ir.FunctionType(ir.VoidType(), [])
        builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.sse2.pause"), [])


@instruction(types.void)
def yield_core(builder: Any) -> None:
    """Let any other thread that wants this core have it."""
    kind = ir.FunctionType(ir.IntType(32), [])
    builder.call(cgutils.get_or_insert_function(builder.module, kind, _YIELD), [])


@instruction(types.void)
def call_address(builder: Any, address: Any, *arguments: Any) -> None:
    kind = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
    builder.call(builder.inttoptr(address, kind.as_pointer()), arguments)


@instruction(types.float32)
def larger(builder: Any, first: Any, second: Any) -> Any:
    """A maximum that a loop can vectorise. It passes over NaN."""
    kind = ir.FunctionType(first.type, [first.type] * 2)
    maximum = cgutils.get_or_insert_function(builder.module, kind, "llvm.maxnum.f32")
    return builder.call(maximum, [first, second], fastmath=("nsz",))
