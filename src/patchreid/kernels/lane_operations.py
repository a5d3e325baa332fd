"""Teaches Numba the vectors of `lanes`, as plain LLVM vectors that compile for any processor.

A vector holds float32, int32 or bool. Python's operators, `min` and `max` work lane by lane, and a number
beside a vector takes the vector's type. Nothing checks an index.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from patchreid.kernels.lanes import LANES, ROWS

_INT = ir.IntType(32)


class Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Lanes) -> None:
        super().__init__(manager, kind, ir.VectorType(manager.lookup(kind.dtype).get_value_type(), LANES))


_FLOATS, _INTEGERS, _MASK = Lanes(types.float32), Lanes(types.int32), Lanes(types.boolean)


def _holding(dtype: Any) -> Lanes:
    return _FLOATS if isinstance(dtype, types.Float) else _INTEGERS


def _shuffle(builder: Any, vector: Any, places: Any) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INT, len(places))(list(places)))


def _vector(context: Any, builder: Any, value: Any, given: Any, wanted: Lanes) -> Any:
    if isinstance(given, Lanes):
        return value
    number = context.cast(builder, value, given, wanted.dtype)
    first = builder.insert_element(context.get_value_type(wanted)(ir.Undefined), number, _INT(0))
    return _shuffle(builder, first, [0] * LANES)


def _convert(builder: Any, vector: Any, given: Any, wanted: Any) -> Any:
    """Floats round to the nearest integer. The caller keeps values within the new type's range."""
    if given == wanted:
        return vector
    if isinstance(wanted, types.Float):
        return (builder.sitofp if given.signed else builder.uitofp)(
            vector, ir.VectorType(ir.FloatType(), LANES)
        )
    if isinstance(given, types.Float):
        rounded = _call(builder, f"llvm.rint.v{LANES}f32", vector)
        return _convert(builder, builder.fptosi(rounded, ir.VectorType(_INT, LANES)), types.int32, wanted)
    resize = (
        builder.trunc if wanted.bitwidth < given.bitwidth else builder.sext if given.signed else builder.zext
    )
    return resize(vector, ir.VectorType(ir.IntType(wanted.bitwidth), LANES))


def _call(builder: Any, name: str, vector: Any) -> Any:
    signature = ir.FunctionType(vector.type, [vector.type])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), [vector])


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
        return _convert(builder, vector, array.dtype, signature.return_type.dtype)

    return (_holding(array.dtype)(array, index), emit) if array.layout == "C" else None


@intrinsic
def store(typing: Any, array: Any, index: Any, vector: Any) -> Any:
    """The reverse of `load`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        converted = _convert(builder, values[2], vector.dtype, array.dtype)
        builder.store(converted, _address(context, builder, signature.args, values), align=1)
        return context.get_dummy_value()

    return (types.none(array, index, vector), emit) if array.layout == "C" else None


def _conversion(wanted: Lanes) -> Any:
    def convert(typing: Any, given: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            if isinstance(given, Lanes):
                return _convert(builder, values[0], given.dtype, wanted.dtype)
            return _vector(context, builder, values[0], given, wanted)

        return wanted(given), emit

    return intrinsic(convert)


floats, integers = _conversion(_FLOATS), _conversion(_INTEGERS)
"""From a vector of the other type, or from one number for all lanes."""


@intrinsic
def where(typing: Any, truth: Any, chosen: Any, otherwise: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(values[0], _vector(context, builder, values[1], chosen, otherwise), values[2])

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
        return builder.bitcast(builder.trunc(values[0], ir.IntType(LANES)), context.get_value_type(_MASK))

    return _MASK(types.int64), emit


@intrinsic
def lowest_bit(typing: Any, number: Any) -> Any:
    """The first lane in the result of `bits`."""
    return number(number), lambda context, builder, signature, values: builder.cttz(
        values[0], cgutils.true_bit
    )


@intrinsic
def count_bits(typing: Any, number: Any) -> Any:
    return number(number), lambda context, builder, signature, values: builder.ctpop(values[0])


@intrinsic
def total(typing: Any, vector: Any) -> Any:
    """The sum of a vector of floats."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        sums = values[0]
        while (half := sums.type.count // 2) > 0:
            sums = builder.fadd(
                _shuffle(builder, sums, range(half)), _shuffle(builder, sums, range(half, 2 * half))
            )
        return builder.extract_element(sums, _INT(0))

    return types.float32(_FLOATS), emit


@intrinsic
def root(typing: Any, vector: Any) -> Any:
    return vector(vector), lambda _, builder, __, values: _call(builder, f"llvm.sqrt.v{LANES}f32", values[0])


def _add_products(builder: Any, totals: Any, *sides: Any) -> Any:
    """x86 processors have one instruction for this, which does twice the work of a float32 multiply-add."""
    halves, wide = ir.VectorType(ir.IntType(16), 2 * LANES), ir.VectorType(_INT, 2 * LANES)
    products = builder.mul(*(builder.sext(builder.bitcast(side, halves), wide) for side in sides))
    alternate = (_shuffle(builder, products, range(first, 2 * LANES, 2)) for first in (0, 1))
    return builder.add(totals, builder.add(*alternate))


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
        vector = context.get_value_type(_INTEGERS)
        totals = [cgutils.alloca_once_value(builder, vector(None)) for _ in range(ROWS)]
        with cgutils.for_range(builder, pairs) as loop:
            across = builder.load(
                builder.gep(builder.bitcast(column, vector.as_pointer()), [loop.index]), align=1
            )
            for number, total in enumerate(totals):
                place = builder.add(builder.mul(pairs, pairs.type(number)), loop.index)
                own = _vector(
                    context, builder, builder.load(builder.gep(row, [place])), types.int32, _INTEGERS
                )
                builder.store(_add_products(builder, builder.load(total), across, own), total)
        return context.make_tuple(builder, signature.return_type, list(map(builder.load, totals)))

    fits = rows.dtype == columns.dtype == types.int32 and rows.layout == columns.layout == "C"
    return (types.UniTuple(_INTEGERS, ROWS)(rows, row_index, columns, column_index), emit) if fits else None


def _define(function: Any, emit: Callable[[Any, bool, Any, Any], Any], result: Lanes | None = None) -> None:
    @type_callable(function)
    def typing(context: Any) -> Any:
        def result_type(left: Any, right: Any) -> Lanes | None:
            fits = isinstance(left, Lanes) and (right == left or isinstance(right, types.Number))
            return (result or left) if fits else None

        return result_type

    @lower_builtin(function, Lanes, types.Any)
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        right = _vector(context, builder, values[1], signature.args[1], signature.args[0])
        return emit(builder, signature.args[0] == _FLOATS, values[0], right)


def _arithmetic(on_floats: str, on_integers: str) -> Any:
    return lambda builder, floating, *sides: getattr(builder, on_floats if floating else on_integers)(*sides)


def _comparison(sign: str) -> Any:
    return lambda builder, floating, *sides: (builder.fcmp_ordered if floating else builder.icmp_signed)(
        sign, *sides
    )


def _extreme(sign: str) -> Any:
    return lambda builder, floating, *sides: builder.select(
        _comparison(sign)(builder, floating, *sides), *sides
    )


for _function, _names in {
    operator.add: ("fadd", "add"),
    operator.sub: ("fsub", "sub"),
    operator.mul: ("fmul", "mul"),
    operator.truediv: ("fdiv", ""),
    operator.lshift: ("", "shl"),
    operator.rshift: ("", "ashr"),
    operator.and_: ("", "and_"),
}.items():
    _define(_function, _arithmetic(*_names))
for _function, _sign in {operator.lt: "<", operator.gt: ">"}.items():
    _define(_function, _comparison(_sign), _MASK)
_define(min, _extreme("<"))
_define(max, _extreme(">"))
