"""What follows a hidden layer's product, row by row: dropout, LayerNorm and the activation."""

import numpy as np

from paddle_sac.kernels.compiler import Floats, Ints, helper
from paddle_sac.kernels.dense_job import (
    DELTA,
    INVERSE_STD,
    NORM_DELTA,
    NORMED,
    SLOPE,
    VALUE,
    DenseJob,
    dropout_mask,
    layer_parts,
    tape_row,
    width_of,
)
from paddle_sac.kernels.dense_layout import ACTIVATIONS, LAYER_NORM_EPSILON
from paddle_sac.kernels.elementary import ONE, ZERO, exp, tanh_and_slope
from paddle_sac.kernels.intrinsics import at, is_given

_RELU, _SILU, _TANH = (ACTIVATIONS.index(name) for name in ("relu", "silu", "tanh"))
_EPSILON = np.float32(LAYER_NORM_EPSILON)


@helper
def _multiply(values: Floats, factors: Floats, count: int) -> None:
    for index in range(count):
        values[index] *= factors[index]


@helper
def _activate(activation: int, values: Floats, slopes: Floats, count: int) -> None:
    if activation == _RELU:
        for index in range(count):
            x = values[index]
            values[index], slopes[index] = ZERO if x < ZERO else x, ONE if x > ZERO else ZERO
    elif activation == _SILU:
        for index in range(count):
            x = values[index]
            gate = ONE / (ONE + exp(-x))
            values[index], slopes[index] = x * gate, gate * (ONE + x * (ONE - gate))
    elif activation == _TANH:
        for index in range(count):
            values[index], slopes[index] = tanh_and_slope(values[index])
    else:
        for index in range(count):
            x = values[index]
            growth = exp(x)
            values[index], slopes[index] = x if x > ZERO else growth - ONE, ONE if x > ZERO else growth


@helper
def _normalise(values: Floats, normed: Floats, gain: Floats, shift: Floats, width: int) -> np.float32:
    total = squares = ZERO
    for index in range(width):
        total += values[index]
    mean = total / np.float32(width)
    for index in range(width):
        squares += (values[index] - mean) * (values[index] - mean)
    inverse_std = ONE / np.sqrt(squares / np.float32(width) + _EPSILON)
    for index in range(width):
        normed[index] = (values[index] - mean) * inverse_std
    for index in range(width):
        values[index] = normed[index] * gain[index] + shift[index]
    return inverse_std


@helper
def _normalise_backward(
    deltas: Floats, kept: Floats, normed: Floats, gain: Floats, inverse_std: np.float32, width: int
) -> None:
    total = along = ZERO
    for index in range(width):
        kept[index] = deltas[index]
    for index in range(width):
        total += kept[index] * gain[index]
        along += kept[index] * gain[index] * normed[index]
    total, along = total / np.float32(width), along / np.float32(width)
    for index in range(width):
        deltas[index] = (kept[index] * gain[index] - total - normed[index] * along) * inverse_std


@helper
def finish_rows(job: DenseJob, member: int, slot: int, start: int, count: int) -> None:
    width = width_of(job, slot)
    _, _, gain, shift = layer_parts(job, job.weights, member, slot)
    values, slopes = tape_row(job, VALUE, member, slot, 0), tape_row(job, SLOPE, member, slot, 0)
    normed, inverse_stds = tape_row(job, NORMED, member, slot, 0), tape_row(job, INVERSE_STD, member, slot, 0)
    for row in range(start, start + count):
        row_values = at(values, row * width)
        if is_given(job.dropout_table):
            _multiply(row_values, dropout_mask(job, member, slot, row), width)
        if job.layer_norm:
            inverse_stds[row] = _normalise(row_values, at(normed, row * width), gain, shift, width)
        _activate(job.activation, row_values, at(slopes, row * width), width)


@helper
def finish_rows_backward(job: DenseJob, member: int, slot: int, start: int, rows: Ints, count: int) -> None:
    """Deltas lie one after another from `start`; `rows` says whose they are."""
    width = width_of(job, slot)
    _, _, gain, _ = layer_parts(job, job.weights, member, slot)
    deltas, kept = tape_row(job, DELTA, member, slot, start), tape_row(job, NORM_DELTA, member, slot, start)
    values, slopes = tape_row(job, VALUE, member, slot, 0), tape_row(job, SLOPE, member, slot, 0)
    normed, inverse_stds = tape_row(job, NORMED, member, slot, 0), tape_row(job, INVERSE_STD, member, slot, 0)
    for position in range(count):
        row, row_deltas = rows[position], at(deltas, position * width)
        if job.plain:
            row_values = at(values, row * width)
            for index in range(width):
                row_deltas[index] *= ONE if row_values[index] > ZERO else ZERO
            continue
        _multiply(row_deltas, at(slopes, row * width), width)
        if job.layer_norm:
            row_kept, row_normed = at(kept, position * width), at(normed, row * width)
            _normalise_backward(row_deltas, row_kept, row_normed, gain, inverse_stds[row], width)
        if is_given(job.dropout_table):
            _multiply(row_deltas, dropout_mask(job, member, slot, row), width)
