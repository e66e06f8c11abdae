"""The vector code at the centre of a matrix product, written as LLVM instructions.

A *word* is one float32, or two bfloat16 that are neighbours along the summed axis. A *panel* is
PANEL columns of the right-hand matrix, as one row of words after another. A *tile* is TILE_ROWS
rows of a panel's result, and stays in registers until it is complete.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from paddle_sac.kernels.intrinsics import instruction
from paddle_sac.kernels.processor import HAS_AVX512, HAS_BFLOAT16

LANES = 16 if HAS_AVX512 else 8
TILE_ROWS = 8 if HAS_AVX512 else 4
PANEL = 2 * LANES

_INT32, _INT64 = ir.IntType(32), ir.IntType(64)
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_WORDS = ir.VectorType(_INT32, LANES)
_HALVES = ir.VectorType(ir.IntType(16), 2 * LANES)


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def _shuffle(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(_INT32, len(order))(order))


def _splat(builder: Any, value: Any) -> Any:
    vector = builder.insert_element(ir.VectorType(value.type, LANES)(None), value, _INT32(0))
    return _shuffle(builder, vector, vector, [0] * LANES)


def _lanes_below(builder: Any, count: Any, start: int) -> Any:
    lanes = _WORDS(list(range(start, start + LANES)))
    return builder.icmp_signed("<", lanes, _splat(builder, builder.trunc(count, _INT32)))


def _vector_at(builder: Any, pointer: Any, start: int) -> Any:
    return builder.bitcast(builder.gep(pointer, [_INT64(start)]), _VECTOR.as_pointer())


def _load(builder: Any, pointer: Any, start: int, count: Any = None) -> Any:
    """LANES floats from `start` on, with zeros for those at or past `count`."""
    address = _vector_at(builder, pointer, start)
    if count is None:
        return builder.load(address, align=4)
    name, mask = f"llvm.masked.load.v{LANES}f32.p0", _lanes_below(builder, count, start)
    return _call(builder, name, _VECTOR, address, _INT32(4), mask, _VECTOR(None))


def _store(builder: Any, vector: Any, pointer: Any, start: int, count: Any = None) -> None:
    address = _vector_at(builder, pointer, start)
    if count is None:
        builder.store(vector, address, align=4)
    else:
        name, mask = f"llvm.masked.store.v{LANES}f32.p0", _lanes_below(builder, count, start)
        _call(builder, name, ir.VoidType(), vector, address, _INT32(4), mask)


def _row(builder: Any, pointer: Any, stride: Any, row: int, rows: Any) -> Any:
    """The start of a row. Rows past the end repeat the last, so that no tile is ragged."""
    inside = builder.icmp_signed("<", _INT64(row), rows)
    index = builder.select(inside, _INT64(row), builder.sub(rows, _INT64(1)))
    return builder.gep(pointer, [builder.mul(index, stride)])


def _zip_order(count: int, start: int) -> list[int]:
    return [start + index // 2 + index % 2 * LANES for index in range(count)]


def _to_bfloat16(builder: Any, first: Any, second: Any, zipped: bool = False) -> Any:
    """Round two vectors into one: end to end, or lane by lane if `zipped`."""
    if not HAS_BFLOAT16:
        return first  # never run, but it must compile
    halves = _call(builder, "llvm.x86.avx512bf16.cvtne2ps2bf16.512", _HALVES, second, first)
    if zipped:
        halves = _shuffle(builder, halves, halves, _zip_order(2 * LANES, 0))
    return builder.bitcast(halves, _VECTOR)


def _load_words(builder: Any, pointer: Any, count: Any, bfloat16: bool) -> Any:
    first = _load(builder, pointer, 0, count)
    return _to_bfloat16(builder, first, _load(builder, pointer, LANES, count)) if bfloat16 else first


def _multiply_add(builder: Any, left: Any, right: Any, total: Any, bfloat16: bool) -> Any:
    if bfloat16 and HAS_BFLOAT16:
        pairs = builder.bitcast(left, _WORDS), builder.bitcast(right, _WORDS)
        return _call(builder, "llvm.x86.avx512bf16.dpbf16ps.512", _VECTOR, total, *pairs)
    return _call(builder, f"llvm.fmuladd.v{LANES}f32", _VECTOR, left, right, total)


@instruction(types.void)
def copy_row(builder: Any, source: Any, columns: Any, panel: Any) -> None:
    """One row of a float32 panel."""
    for start in (0, LANES):
        _store(builder, _load(builder, source, start, columns), panel, start)


@instruction(types.void)
def zip_rows(builder: Any, even: Any, columns: Any, odd: Any, odd_columns: Any, panel: Any) -> None:
    """One row of a bfloat16 panel, from two rows of floats."""
    for start in (0, LANES):
        rows = _load(builder, even, start, columns), _load(builder, odd, start, odd_columns)
        _store(builder, _to_bfloat16(builder, *rows, zipped=True), panel, start)


@instruction(types.void)
def round_words(builder: Any, source: Any, count: Any, words: Any) -> None:
    """LANES bfloat16 words, from up to twice as many floats in a row."""
    _store(builder, _load_words(builder, source, count, bfloat16=True), words, 0)


def _transposer(bfloat16: bool) -> Any:
    def transpose(builder: Any, source: Any, stride: Any, rows: Any, count: Any, panel: Any) -> None:
        """LANES words from each of LANES rows, written as columns of a panel."""
        starts = [_row(builder, source, stride, row, rows) for row in range(LANES)]
        block = [_load_words(builder, start, count, bfloat16) for start in starts]
        half = LANES // 2
        for _ in range(half.bit_length()):
            block = [
                _shuffle(builder, block[row], block[row + half], _zip_order(LANES, start))
                for row in range(half)
                for start in (0, half)
            ]
        for row, vector in enumerate(block):
            _store(builder, vector, panel, row * PANEL)

    return instruction(types.void)(transpose)


def _multiplier(vectors: int, bfloat16: bool) -> Any:
    starts = range(0, vectors * LANES, LANES)

    def multiply(builder: Any, left_tile: Any, panel: Any, words: Any, result_tile: Any) -> None:
        """result = max(left @ panel + bias, floor), for one tile."""
        left, row_stride, word_stride, rows = cgutils.unpack_tuple(builder, left_tile)
        result, stride, columns, bias, floor = cgutils.unpack_tuple(builder, result_tile)
        biased = cgutils.is_not_null(builder, bias)
        bias = builder.select(biased, bias, panel)  # even an empty load from address 0 is slow
        count = builder.select(biased, columns, _INT64(0))
        biases = [_load(builder, bias, start, count) for start in starts]
        lefts = [_row(builder, left, row_stride, row, rows) for row in range(TILE_ROWS)]
        totals = [[cgutils.alloca_once_value(builder, value) for value in biases] for _ in lefts]

        with cgutils.for_range(builder, words) as loop:
            panel_row = builder.gep(panel, [builder.mul(loop.index, _INT64(PANEL))])
            rights = [_load(builder, panel_row, start) for start in starts]
            offset = builder.mul(loop.index, word_stride)
            for left_row, row_totals in zip(lefts, totals, strict=True):
                word = _splat(builder, builder.load(builder.gep(left_row, [offset])))
                for right, total in zip(rights, row_totals, strict=True):
                    summed = _multiply_add(builder, word, right, builder.load(total), bfloat16)
                    builder.store(summed, total)

        floors = _splat(builder, floor)
        for row, row_totals in enumerate(totals):
            result_row = _row(builder, result, stride, row, rows)
            for start, total in zip(starts, row_totals, strict=True):
                value = builder.load(total)
                value = builder.select(builder.fcmp_ordered("<", value, floors), floors, value)
                _store(builder, value, result_row, start, columns)

    return instruction(types.void)(multiply)


transpose_float32 = _transposer(bfloat16=False)
transpose_bfloat16 = _transposer(bfloat16=True)
multiply_narrow = _multiplier(1, bfloat16=False)
multiply_float32 = _multiplier(2, bfloat16=False)
multiply_bfloat16 = _multiplier(2, bfloat16=True)
