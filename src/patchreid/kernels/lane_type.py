"""Teaches Numba the vectors of `lanes`, as plain LLVM vectors that compile for any processor.

A vector holds float32, int32 or bool. Python's operators, `min` and `max` work lane by lane, and a number
beside a vector takes the vector's type.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from patchreid.kernels.lanes import LANES

INT = ir.IntType(32)


class Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Lanes) -> None:
        super().__init__(manager, kind, ir.VectorType(manager.lookup(kind.dtype).get_value_type(), LANES))


FLOATS, INTEGERS, MASK = Lanes(types.float32), Lanes(types.int32), Lanes(types.boolean)


def shuffled(builder: Any, vector: Any, places: Any) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(INT, len(places))(list(places)))


def as_vector(context: Any, builder: Any, value: Any, given: Any, wanted: Lanes) -> Any:
    if isinstance(given, Lanes):
        return value
    number = context.cast(builder, value, given, wanted.dtype)
    first = builder.insert_element(context.get_value_type(wanted)(ir.Undefined), number, INT(0))
    return shuffled(builder, first, [0] * LANES)


def converted(builder: Any, vector: Any, given: Any, wanted: Any) -> Any:
    """Floats round to the nearest integer. The caller keeps values within the new type's range."""
    if given == wanted:
        return vector
    if isinstance(wanted, types.Float):
        return (builder.sitofp if given.signed else builder.uitofp)(
            vector, ir.VectorType(ir.FloatType(), LANES)
        )
    if isinstance(given, types.Float):
        rounded = called(builder, f"llvm.rint.v{LANES}f32", vector)
        return converted(builder, builder.fptosi(rounded, ir.VectorType(INT, LANES)), types.int32, wanted)
    resize = (
        builder.trunc if wanted.bitwidth < given.bitwidth else builder.sext if given.signed else builder.zext
    )
    return resize(vector, ir.VectorType(ir.IntType(wanted.bitwidth), LANES))


def called(builder: Any, name: str, vector: Any) -> Any:
    signature = ir.FunctionType(vector.type, [vector.type])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), [vector])


def _define(function: Any, emit: Callable[[Any, bool, Any, Any], Any], result: Lanes | None = None) -> None:
    @type_callable(function)
    def typing(context: Any) -> Any:
        def result_type(left: Any, right: Any) -> Lanes | None:
            fits = isinstance(left, Lanes) and (right == left or isinstance(right, types.Number))
            return (result or left) if fits else None

        return result_type

    @lower_builtin(function, Lanes, types.Any)
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        right = as_vector(context, builder, values[1], signature.args[1], signature.args[0])
        return emit(builder, signature.args[0] == FLOATS, values[0], right)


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
    _define(_function, _comparison(_sign), MASK)
_define(min, _extreme("<"))
_define(max, _extreme(">"))
