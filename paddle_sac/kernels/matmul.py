"""Matrix products on one thread, with the bias and ReLU applied before a tile is stored.

Each element is summed in one fixed order, so results do not depend on how threads share the rows.
"""

from typing import NamedTuple

import numpy as np

from paddle_sac.kernels import tiles
from paddle_sac.kernels.compiler import Floats, helper
from paddle_sac.kernels.intrinsics import at, is_given
from paddle_sac.kernels.tiles import LANES, PANEL, TILE_ROWS

NO_FLOOR = np.float32(-np.inf)


class Matrix(NamedTuple):
    """Rows that lie `stride` floats apart; `transposed` reads them as columns."""

    data: Floats
    stride: int
    transposed: bool


def scratch_floats(rows: int, depth: int) -> int:
    """The working memory of `product`."""
    return (rows + 2 * PANEL) * (depth // PANEL + 1) * PANEL


@helper
def _pack_rows(source: Floats, stride: int, depth: int, columns: int, bf16: bool, panel: Floats) -> None:
    if bf16:
        for row in range(0, depth, 2):
            even, odd_columns = at(source, row * stride), columns if row + 1 < depth else 0
            tiles.zip_rows(even, columns, at(even, stride), odd_columns, at(panel, row * LANES))
    else:
        for row in range(depth):
            tiles.copy_row(at(source, row * stride), columns, at(panel, row * PANEL))


@helper
def _pack_columns(source: Floats, stride: int, depth: int, columns: int, bf16: bool, panel: Floats) -> None:
    per_word = 2 if bf16 else 1
    for column in range(0, columns, LANES):
        for row in range(0, depth, LANES * per_word):
            block, target = at(source, column * stride + row), at(panel, row // per_word * PANEL + column)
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
    padded = (words + LANES - 1) // LANES * LANES
    panel, packed = scratch, at(scratch, padded * PANEL)

    if left.transposed:
        for row in range(0, rows, PANEL):
            _pack_rows(at(left.data, row), left.stride, depth, rows - row, bf16, at(packed, row * padded))
    elif bf16:
        for row in range(rows):
            for word in range(0, words, LANES):
                source = at(left.data, row * left.stride + 2 * word)
                tiles.round_words(source, depth - 2 * word, at(packed, row * padded + word))

    for column in range(0, columns, PANEL):
        width = min(PANEL, columns - column)
        if right.transposed:
            _pack_columns(at(right.data, column * right.stride), right.stride, depth, width, bf16, panel)
        else:
            _pack_rows(at(right.data, column), right.stride, depth, width, bf16, panel)
        panel_bias = at(bias, column if is_given(bias) else 0)
        for row in range(0, rows, TILE_ROWS):
            if left.transposed:
                start, row_stride, word_stride = at(packed, (row - row % PANEL) * padded + row % PANEL), 1, PANEL
            elif bf16:
                start, row_stride, word_stride = at(packed, row * padded), padded, 1
            else:
                start, row_stride, word_stride = at(left.data, row * left.stride), left.stride, 1
            source = (start, row_stride, word_stride, rows - row)
            corner = at(result.data, row * result.stride + column)
            target = (corner, result.stride, width, panel_bias, floor)
            if bf16:
                tiles.multiply_bfloat16(source, panel, words, target)
            elif width > LANES:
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
