"""What a kernel calls as `lanes.load`, `lanes.tile` and so on. Nothing checks an index."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from patchreid.kernels.lane_type import (
    FLOATS,
    INT,
    INTEGERS,
    MASK,
    Lanes,
    as_vector,
    called,
    converted,
    shuffled,
)
from patchreid.kernels.lanes import LANES, ROWS


def _holding(dtype: Any) -> Lanes:
    return FLOATS if isinstance(dtype, types.Float) else INTEGERS


def _first(context: Any, builder: Any, kinds: Any, values: Any) -> Any:
    """The address of array[index], with zeros for the axes that `index` leaves out."""
    array = context.make_array(kinds[0])(context, builder, values[0])
    index = [
        context.cast(builder, value, kind, types.intp)
        for value, kind in zip(cgutils.unpack_tuple(builder, values[1]), kinds[1], strict=True)
    ]
    index += [cgutils.intp_t(0)] * (kinds[0].ndim - len(index))
    return cgutils.get_item_pointer(context, builder, kinds[0], array, index)


def _address(context: Any, builder: Any, kinds: Any, values: Any) -> Any:
    vector = ir.VectorType(context.get_data_type(kinds[0].dtype), LANES)
    return builder.bitcast(_first(context, builder, kinds, values), vector.as_pointer())


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """The LANES values of a C-ordered `array` from the tuple `index` on. Short integers become int32."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = builder.load(_address(context, builder, signature.args, values), align=1)
        return converted(builder, vector, array.dtype, signature.return_type.dtype)

    return (_holding(array.dtype)(array, index), emit) if array.layout == "C" else None


@intrinsic
def store(typing: Any, array: Any, index: Any, vector: Any) -> Any:
    """The reverse of `load`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        narrowed = converted(builder, values[2], vector.dtype, array.dtype)
        builder.store(narrowed, _address(context, builder, signature.args, values), align=1)
        return context.get_dummy_value()

    return (types.none(array, index, vector), emit) if array.layout == "C" else None


def _conversion(wanted: Lanes) -> Any:
    def convert(typing: Any, given: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            if isinstance(given, Lanes):
                return converted(builder, values[0], given.dtype, wanted.dtype)
            return as_vector(context, builder, values[0], given, wanted)

        return wanted(given), emit

    return intrinsic(convert)


floats, integers = _conversion(FLOATS), _conversion(INTEGERS)
"""From a vector of the other type, or from one number for all lanes."""


@intrinsic
def where(typing: Any, truth: Any, chosen: Any, otherwise: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(values[0], as_vector(context, builder, values[1], chosen, otherwise), values[2])

    return otherwise(truth, chosen, otherwise), emit


@intrinsic
def bits(typing: Any, truth: Any) -> Any:
    """A number whose bit k is set where lane k is true."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.zext(builder.bitcast(values[0], ir.IntType(LANES)), ir.IntType(64))

    return types.int64(truth), emit


@intrinsic
def mask(typing: Any, number: Any) -> Any:
    """The reverse of `bits`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.bitcast(builder.trunc(values[0], ir.IntType(LANES)), context.get_value_type(MASK))

    return MASK(types.int64), emit


@intrinsic
def lowest_bit(typing: Any, number: Any) -> Any:
    """The first lane in the result of `bits`."""
    return number(number), lambda _, builder, __, values: builder.cttz(values[0], cgutils.true_bit)


@intrinsic
def count_bits(typing: Any, number: Any) -> Any:
    return number(number), lambda _, builder, __, values: builder.ctpop(values[0])


@intrinsic
def total(typing: Any, vector: Any) -> Any:
    """The sum of a vector of floats."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        sums = values[0]
        while (half := sums.type.count // 2) > 0:
            sums = builder.fadd(
                shuffled(builder, sums, range(half)), shuffled(builder, sums, range(half, 2 * half))
            )
        return builder.extract_element(sums, INT(0))

    return types.float32(FLOATS), emit


@intrinsic
def root(typing: Any, vector: Any) -> Any:
    return vector(vector), lambda _, builder, __, values: called(builder, f"llvm.sqrt.v{LANES}f32", values[0])


def _add_products(builder: Any, totals: Any, *sides: Any) -> Any:
    """Add each lane's two products. LLVM finds a processor's instructions only in the form that they take."""
    halves = [builder.bitcast(side, ir.VectorType(ir.IntType(16), 2 * LANES)) for side in sides]
    alternate = range(0, 2 * LANES, 2), range(1, 2 * LANES, 2)

    def product(*factors: Any) -> Any:
        return builder.mul(*(builder.sext(each, ir.VectorType(INT, each.type.count)) for each in factors))

    if builder.module.triple.startswith("x86"):
        # One instruction, which does twice the work of a float32 multiply-add.
        products = product(*halves)
        return builder.add(totals, builder.add(*(shuffled(builder, products, own) for own in alternate)))
    for own in alternate:
        totals = builder.add(totals, product(*(shuffled(builder, side, own) for side in halves)))
    return totals


@intrinsic
def add_squares(typing: Any, totals: Any, pairs: Any) -> Any:
    """`totals` + the squares of the two int16 in each lane of `pairs`."""
    return totals(totals, pairs), lambda _, builder, __, values: _add_products(builder, *values, values[1])


@intrinsic
def tile(typing: Any, rows: Any, row_index: Any, columns: Any, column_index: Any) -> Any:
    """A tuple of ROWS vectors: the exact products of `paired` rows and columns.

    It takes ROWS rows [pair] from rows[row_index] on, and the matrix [pair, lane] at columns[column_index].
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        row = _first(context, builder, signature.args[:2], values[:2])
        column = _first(context, builder, signature.args[2:], values[2:])
        pairs = builder.extract_value(
            context.make_array(rows)(context, builder, values[0]).shape, rows.ndim - 1
        )
        vector = context.get_value_type(INTEGERS)
        totals = [cgutils.alloca_once_value(builder, vector(None)) for _ in range(ROWS)]
        column = builder.bitcast(column, vector.as_pointer())
        # Only AVX-512 has the registers for a whole tile.
        together = ROWS if "+avx512bw" in context.codegen().magic_tuple()[-1] else ROWS // 2
        for first in range(0, ROWS, together):
            with cgutils.for_range(builder, pairs) as loop:
                across = builder.load(builder.gep(column, [loop.index]), align=1)
                for number in range(first, first + together):
                    place = builder.add(builder.mul(pairs, pairs.type(number)), loop.index)
                    pair = builder.load(builder.gep(row, [place]))
                    sides = across, as_vector(context, builder, pair, types.int32, INTEGERS)
                    builder.store(
                        _add_products(builder, builder.load(totals[number]), *sides), totals[number]
                    )
        return context.make_tuple(builder, signature.return_type, list(map(builder.load, totals)))

    fits = rows.dtype == columns.dtype == types.int32 and rows.layout == columns.layout == "C"
    return (types.UniTuple(INTEGERS, ROWS)(rows, row_index, columns, column_index), emit) if fits else None
