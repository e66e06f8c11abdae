"""Matrix products on one thread, with the bias and ReLU applied before a tile is stored.

Each element is summed in one fixed order, so results do not depend on how threads share the rows.
"""

from typing import NamedTuple

import numpy as np

from paddle_sac.kernels import tiles
from paddle_sac.kernels.compiler import Floats, helper
from paddle_sac.kernels.elementary import ZERO
from paddle_sac.kernels.intrinsics import at, is_given
from paddle_sac.kernels.tiles import LANES, PANEL, TILE_ROWS

NO_FLOOR = np.float32(-np.inf)
_STRIP = 4 * PANEL  # columns packed at once: long enough runs for the prefetcher, and fits in L2


class Matrix(NamedTuple):
    """Rows that lie `stride` floats apart; `transposed` reads them as columns."""

    data: Floats
    stride: int
    transposed: bool


def scratch_floats(rows: int, width: int) -> int:
    """The working memory of `product`, for a left matrix up to `rows` by `width`, either way round."""
    shapes = (rows, width), (width, rows)
    return max((height + PANEL + _STRIP) * (depth // LANES + 2) * LANES for height, depth in shapes)


@helper
def _pack_rows(
    source: Floats, stride: int, depth: int, columns: int, bf16: bool, panels: Floats, padded: int
) -> None:
    """Panels of `padded` rows each, from a matrix that is summed down its columns."""
    for row in range(0, depth, 2 if bf16 else 1):
        for column in range(0, columns, PANEL):
            even, rest = at(source, row * stride + column), columns - column
            if bf16:
                target = at(panels, column * padded + row * LANES)
                tiles.zip_rows(even, rest, at(even, stride), rest if row + 1 < depth else 0, target)
            else:
                tiles.copy_row(even, rest, at(panels, column * padded + row * PANEL))


@helper
def _pack_columns(
    source: Floats, stride: int, depth: int, columns: int, bf16: bool, panels: Floats, padded: int
) -> None:
    """The same, from a matrix that is summed along its rows."""
    per_word = 2 if bf16 else 1
    for column in range(0, columns, LANES):
        panel = at(panels, (column - column % PANEL) * padded + column % PANEL)
        for row in range(0, depth, LANES * per_word):
            block, target = at(source, column * stride + row), at(panel, row // per_word * PANEL)
            if bf16:
                tiles.transpose_bfloat16(block, stride, columns - column, depth - row, target)
            else:
                tiles.transpose_float32(block, stride, columns - column, depth - row, target)


@helper
def product(
    left: Matrix,
    right: Matrix,
    result: Matrix,
    shape: tuple[int, int, int],
    bias: Floats,
    floor: np.float32,
    bf16: bool,
    scratch: Floats,
) -> None:
    """result = max(left @ right + bias, floor), where `shape` is (rows, depth, columns)."""
    rows, depth, columns = shape
    words = (depth + 1) // 2 if bf16 else depth
    padded = ((words + LANES - 1) // LANES + 1) * LANES  # with a gap, so rows fall in different cache sets
    panels, packed = scratch, at(scratch, padded * _STRIP)

    if left.transposed:
        _pack_rows(left.data, left.stride, depth, rows, bf16, packed, padded)
    elif bf16:
        for row in range(rows):
            for word in range(0, words, LANES):
                source = at(left.data, row * left.stride + 2 * word)
                tiles.round_words(source, depth - 2 * word, at(packed, row * padded + word))

    for strip in range(0, columns, _STRIP):
        width = min(_STRIP, columns - strip)
        if right.transposed:
            _pack_columns(
                at(right.data, strip * right.stride), right.stride, depth, width, bf16, panels, padded
            )
        else:
            _pack_rows(at(right.data, strip), right.stride, depth, width, bf16, panels, padded)
        for row in range(0, rows, TILE_ROWS):
            if left.transposed:
                start, row_stride, word_stride = (
                    at(packed, (row - row % PANEL) * padded + row % PANEL),
                    1,
                    PANEL,
                )
            elif bf16:
                start, row_stride, word_stride = at(packed, row * padded), padded, 1
            else:
                start, row_stride, word_stride = at(left.data, row * left.stride), left.stride, 1
            source = (start, row_stride, word_stride, rows - row)
            for column in range(strip, strip + width, PANEL):
                panel, corner = (
                    at(panels, (column - strip) * padded),
                    at(result.data, row * result.stride + column),
                )
                target = (
                    corner,
                    result.stride,
                    columns - column,
                    at(bias, column if is_given(bias) else 0),
                    floor,
                )
                if bf16:
                    tiles.multiply_bfloat16(source, panel, words, target)
                elif columns - column > LANES:
                    tiles.multiply_float32(source, panel, words, target)
                else:
                    tiles.multiply_narrow(source, panel, words, target)


@helper
def row_product(
    row: Floats, weights: Floats, result: Floats, depth: int, columns: int, bias: Floats, floor: np.float32
) -> None:
    """`product` for a single row, which would not repay the packing."""
    for column in range(columns):
        result[column] = bias[column]
    for index in range(depth):
        value, weight_row = row[index], at(weights, index * columns)
        if value != 0:  # half of a ReLU layer's outputs
            for column in range(columns):
                result[column] += value * weight_row[column]
    for column in range(columns):
        result[column] = floor if result[column] < floor else result[column]


@helper
def column_sums(values: Floats, factors: Floats, rows: int, width: int, sums: Floats) -> None:
    """Of `values`, times `factors` if those are given."""
    for column in range(width):
        sums[column] = ZERO
    for row in range(rows):
        row_values, row_factors = at(values, row * width), at(factors, row * width)
        if is_given(factors):
            for column in range(width):
                sums[column] += row_values[column] * row_factors[column]
        else:
            for column in range(width):
                sums[column] += row_values[column]
