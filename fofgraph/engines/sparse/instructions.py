"""Operations that Numba has no word for. LLVM picks the best instructions that the processor has."""

from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

LANES = 32

intrinsic: Any = extending.intrinsic  # its own annotation keeps the first parameter, which callers never pass


def _address(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    return builder.gep(context.make_array(array_type)(context, builder, array).data, [index])


@intrinsic
def count_bits(_: Any, bits: Any) -> Any:
    return bits(bits), lambda context, builder, signature, values: builder.ctpop(*values)


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set."""
    return bits(bits), lambda context, builder, signature, values: builder.cttz(*values, cgutils.false_bit)


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Starts to fetch `array[index]` without waiting for it. An index out of bounds is harmless."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = builder.bitcast(_address(context, builder, array, *values), cgutils.voidptr_t)
        operands = [address, *map(cgutils.int32_t, (0, 3, 1))]  # to read, into every cache level, as data
        kind = ir.FunctionType(ir.VoidType(), [operand.type for operand in operands])
        builder.call(builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind), operands)

    return types.void(array, types.int64), emit


@intrinsic
def above(_: Any, array: Any, start: Any, bar: Any) -> Any:
    """A bit for each of the LANES integers from `array[start]` on, set if it is above `bar`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = ir.VectorType(ir.IntType(array.dtype.bitwidth), LANES)
        address = builder.bitcast(_address(context, builder, array, *values[:2]), vector.as_pointer())
        first = builder.insert_element(vector(None), values[2], cgutils.int32_t(0))
        bars = builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, LANES)(None))
        higher = builder.icmp_signed(">", builder.load(address, align=array.dtype.bitwidth // 8), bars)
        return builder.zext(builder.bitcast(higher, ir.IntType(LANES)), ir.IntType(64))

    return types.int64(array, types.int64, array.dtype), emit


@intrinsic(prefer_literal=True)
def on_stack(_: Any, size: Any, dtype: Any) -> Any:
    """A pointer to room for so many values. LLVM sees that nothing else points there, so it can use vectors."""

    def emit(context: Any, builder: Any, *_: Any) -> Any:
        return cgutils.alloca_once(builder, context.get_data_type(dtype.instance_type), size.literal_value)  # type: ignore[no-untyped-call]

    return types.CPointer(dtype.instance_type)(size, dtype), emit  # type: ignore[no-untyped-call]
