"""Machine instructions that kernels need and numba does not offer.

`Lanes` are eight words side by side. They take `& | ^ ~ + * << >>`, and the compiler turns each
into whatever vector instructions the processor has. A few instructions see them as sixteen *halves*
of 32 bits.
"""

import operator
from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import ConcreteTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, models, register_model
from numba.np.arrayobj import populate_array

from pipeline.base.arrays import Words

ZERO = np.uint64(0)
ONE = np.uint64(1)
LANES = 8

# numba would make a float of a signed plus an unsigned word, and compile anew for each literal.
signed = cast(Callable[[Any], int], np.int64)

Lanes = Any

_WORD = ir.IntType(64)
_VECTOR = ir.VectorType(_WORD, LANES)
_HALVES = ir.VectorType(ir.IntType(32), 2 * LANES)


class LanesType(types.Type):  # type: ignore[misc]
    pass


_lanes, _word, _int = LanesType("lanes"), types.uint64, types.int64
_words, _bytes = types.Array(_word, 1, "C"), types.Array(types.uint8, 1, "C")
register_model(LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _instruction(signature: Any, emit: Callable[..., Any]) -> Any:
    """A function for kernels that compiles to `emit(builder, *arguments)`.

    An array and the index after it reach `emit` as one address.
    """

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        if signature.args[0] in (_words, _bytes):
            data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
            arguments = [builder.gep(data, [arguments[1]]), *arguments[2:]]
        result = emit(builder, *arguments)
        return context.get_dummy_value() if signature.return_type == types.none else result

    typed = signature, generate
    by_arity = [lambda _, a: typed, lambda _, a, b: typed, lambda _, a, b, c: typed]
    return intrinsic(by_arity[len(signature.args) - 1])


def _operator(function: Any, method: str, arity: int = 2) -> None:
    cases = [_lanes(*[_lanes] * arity)]
    infer_global(function)(type(method, (ConcreteTemplate,), {"cases": cases}))
    lower_builtin(function, *cases[0].args)(lambda _, b, __, args: getattr(b, method)(*args))


_operator(operator.and_, "and_")
_operator(operator.or_, "or_")
_operator(operator.xor, "xor")
_operator(operator.add, "add")
_operator(operator.mul, "mul")
_operator(operator.lshift, "shl")
_operator(operator.rshift, "lshr")
_operator(operator.invert, "not_", arity=1)


def _llvm(name: str, result: Any) -> Callable[..., Any]:
    def emit(builder: Any, lanes: Any) -> Any:
        kind = ir.FunctionType(result, [_VECTOR])
        callee = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}i64")
        return builder.call(callee, [lanes])

    return emit


def _shuffle(indices: Any) -> Callable[..., Any]:
    mask = ir.Constant(ir.VectorType(ir.IntType(32), len(indices)), list(indices))
    return lambda builder, first, second: builder.shuffle_vector(first, second, mask)


def _splat(builder: Any, word: Any) -> Any:
    first = builder.insert_element(ir.Constant(_VECTOR, None), word, _WORD(0))
    return _shuffle([0] * LANES)(builder, first, first)


def _nonzero(builder: Any, lanes: Any) -> Any:
    flags = builder.icmp_unsigned("!=", lanes, ir.Constant(lanes.type, None))
    return builder.zext(builder.bitcast(flags, ir.IntType(lanes.type.count)), _WORD)


def _funnel(bits: int) -> Callable[..., Any]:
    """Shift each half of `high` left, and fill it from the top of the same half of `low`."""

    def emit(builder: Any, high: Any, low: Any) -> Any:
        kind = ir.FunctionType(_HALVES, [_HALVES] * 3)
        callee = cgutils.get_or_insert_function(builder.module, kind, f"llvm.fshl.v{2 * LANES}i32")
        return builder.call(callee, [high, low, ir.Constant(_HALVES, [bits] * 2 * LANES)])

    return emit


def _on_halves(signature: Any, emit: Callable[..., Any]) -> Any:
    def converting(builder: Any, *arguments: Any) -> Any:
        result = emit(builder, *(builder.bitcast(each, _HALVES) for each in arguments))
        return builder.bitcast(result, _VECTOR) if result.type == _HALVES else result

    return _instruction(signature, converting)


def _majority(_: Any, a: Any, b: Any, c: Any) -> Any:
    """AVX-512 has one instruction for this, which the compiler does not find by itself."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        a, b, c = arguments
        if "+avx512f" not in context.codegen().magic_tuple()[-1]:
            return builder.or_(builder.and_(a, b), builder.and_(c, builder.xor(a, b)))
        table = ir.IntType(32)(0b1110_1000)
        kind = ir.FunctionType(_VECTOR, [_VECTOR] * 3 + [table.type])
        callee = cgutils.get_or_insert_function(
            builder.module, kind, "llvm.x86.avx512.pternlog.q.512"
        )
        callee.attributes.add("readnone")
        return builder.call(callee, [a, b, c, table])

    return _lanes(a, b, c), generate


def _load(builder: Any, address: Any) -> Any:
    return builder.load(builder.bitcast(address, _VECTOR.as_pointer()), align=1, typ=_VECTOR)


def _store(builder: Any, address: Any, lanes: Any) -> None:
    builder.store(lanes, builder.bitcast(address, _VECTOR.as_pointer()), align=1)


def _call(builder: Any, words: Any, address: Any) -> None:
    function = ir.FunctionType(ir.VoidType(), [words.type])
    builder.call(builder.inttoptr(address, function.as_pointer()), [words])


def local_words(count: int) -> Callable[[], Words]:
    """A function that gives a kernel so many words on its own stack, aligned and not cleared."""

    def generate(context: Any, builder: Any, *_: Any) -> Any:
        data = cgutils.alloca_once(builder, _WORD, size=count)
        data.align = 8 * LANES
        array = context.make_array(_words)(context, builder)
        populate_array(array, data, [_WORD(count)], [_WORD(8)], _WORD(8), meminfo=None)
        return array._getvalue()

    return cast(Callable[[], Words], intrinsic(lambda _: (_words(), generate)))


popcount: Callable[[Any], int] = _instruction(_int(_word), lambda b, word: b.ctpop(word))
lowest_bit: Callable[[Any], int] = _instruction(
    _int(_word), lambda b, word: b.cttz(word, cgutils.false_bit)
)
leading_zeros: Callable[[Any], int] = _instruction(
    _int(_word), lambda b, word: b.ctlz(word, cgutils.false_bit)
)

# `old = f(words, index, value)`: one read-modify-write that other threads cannot split.
atomic_or: Callable[[Words, int, Any], np.uint64] = _instruction(
    _word(_words, _int, _word), lambda b, at, value: b.atomic_rmw("or", at, value, "monotonic")
)
atomic_add: Callable[[Words, int, Any], np.uint64] = _instruction(
    _word(_words, _int, _word), lambda b, at, value: b.atomic_rmw("add", at, value, "monotonic")
)

load: Callable[[Words, int], Lanes] = _instruction(_lanes(_words, _int), _load)
store: Callable[[Words, int, Lanes], None] = _instruction(types.none(_words, _int, _lanes), _store)
load_bytes: Callable[[Any, int], Lanes] = _instruction(_lanes(_bytes, _int), _load)
store_bytes: Callable[[Any, int, Lanes], None] = _instruction(
    types.none(_bytes, _int, _lanes), _store
)
# `call(words, index, address)` runs the machine code there, on the words from that index.
call: Callable[[Words, int, Any], None] = _instruction(types.none(_words, _int, _word), _call)
splat: Callable[[Any], Lanes] = _instruction(_lanes(_word), _splat)
majority: Callable[[Lanes, Lanes, Lanes], Lanes] = intrinsic(_majority)
popcounts: Callable[[Lanes], Lanes] = _instruction(_lanes(_lanes), _llvm("ctpop", _VECTOR))
sum_of: Callable[[Lanes], int] = _instruction(_int(_lanes), _llvm("vector.reduce.add", _WORD))
union_of: Callable[[Lanes], Any] = _instruction(_word(_lanes), _llvm("vector.reduce.or", _WORD))
nonzero: Callable[[Lanes], Any] = _instruction(_word(_lanes), _nonzero)  # A bit for each word.

# Of sixteen consecutive words, given as two lanes: the one before each word of the second, and the
# one after each word of the first.
Binary = Callable[[Lanes, Lanes], Lanes]
_binary = _lanes(_lanes, _lanes)
preceding: Binary = _instruction(_binary, _shuffle(range(LANES - 1, 2 * LANES - 1)))
following: Binary = _instruction(_binary, _shuffle(range(1, LANES + 1)))

preceding_halves: Binary = _on_halves(_binary, _shuffle(range(2 * LANES - 1, 4 * LANES - 1)))
following_halves: Binary = _on_halves(_binary, _shuffle(range(1, 2 * LANES + 1)))
nonzero_halves: Callable[[Lanes], Any] = _on_halves(_word(_lanes), _nonzero)
# `f(high, low)`, for each pair of halves: high << 1 | low >> 31, and high << 31 | low >> 1.
upper_shifted: Binary = _on_halves(_binary, _funnel(1))
lower_shifted: Binary = _on_halves(_binary, _funnel(31))
