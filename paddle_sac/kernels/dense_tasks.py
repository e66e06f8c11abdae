"""The dense stack's passes. Threads take whole members where they can, and share rows otherwise."""

from collections.abc import Sequence

from numpy import float32

from paddle_sac.kernels.compiler import Floats, Ints, helper
from paddle_sac.kernels.dense_job import (
    DELTA,
    NORM_DELTA,
    NORMED,
    VALUE,
    DenseJob,
    copy_block,
    in_bfloat16,
    layer_parts,
    member_share,
    tape_row,
    width_of,
)
from paddle_sac.kernels.dense_rows import finish_rows, finish_rows_backward
from paddle_sac.kernels.elementary import ZERO
from paddle_sac.kernels.intrinsics import absent, as_ints, at, is_given
from paddle_sac.kernels.matmul import NO_FLOOR, Matrix, column_sums, product, row_product
from paddle_sac.kernels.memory import CACHE_LINE
from paddle_sac.kernels.pool import Task, share_of


@Task
def forward(jobs: Sequence[DenseJob], part: int, parts: int, scratch: Floats) -> None:
    job = jobs[0]
    for member in range(job.members):
        start, end = member_share(job.rows, job.members, member, part, parts)
        count = end - start
        if count <= 0:
            continue
        width, first = width_of(job, 0), job.first_input_width
        values, second = tape_row(job, VALUE, member, 0, start), width - first
        copy_block(at(job.first_input, start * first), first, values, width, count, first)
        copy_block(at(job.second_input, start * second), second, at(values, first), width, count, second)

        for slot in range(1, job.layers + 1):
            inputs, depth = values, width
            values, width = tape_row(job, VALUE, member, slot, start), width_of(job, slot)
            matrix, bias, _, _ = layer_parts(job, job.weights, member, slot)
            hidden = slot <= job.hidden_layers
            floor = ZERO if hidden and job.plain else NO_FLOOR
            if job.rows == 1:
                row_product(inputs, matrix, values, depth, width, bias, floor)
            else:
                left, right = Matrix(inputs, depth, False), Matrix(matrix, width, False)
                result, shape = Matrix(values, width, False), (count, depth, width)
                product(left, right, result, shape, bias, floor, in_bfloat16(job, slot), scratch)
            if hidden and not job.plain:
                finish_rows(job, member, slot, start, count)

        first, row = job.first_output_width, member * job.rows + start
        second = width - first
        copy_block(values, width, at(job.first_output, row * first), first, count, first)
        if is_given(job.second_output):
            outputs = at(job.second_output, row * second)
            copy_block(at(values, first), width, outputs, second, count, second)
            low, high = float32(job.second_output_low), float32(job.second_output_high)
            for index in range(count * second):
                outputs[index] = (
                    low if outputs[index] < low else high if outputs[index] > high else outputs[index]
                )


@helper
def _gather_deltas(job: DenseJob, member: int, start: int, end: int, rows: Ints) -> int:
    """Put the outputs' gradients on the tape, list their rows in `rows` and count them.

    Under a minimum over critics most rows get no gradient. Unless the weights need the tape's rows
    aligned, those are left out.
    """
    width, first = width_of(job, job.layers), job.first_output_width
    deltas, count = tape_row(job, DELTA, member, job.layers, start), 0
    values = tape_row(job, VALUE, member, job.layers, 0)
    for row in range(start, end):
        source, target = member * job.rows + row, at(deltas, count * width)
        for column in range(first):
            target[column] = job.first_output[source * first + column]
        for column in range(width - first):
            unclipped = job.second_output_low < values[row * width + first + column] < job.second_output_high
            target[first + column] = (
                job.second_output[source * (width - first) + column] if unclipped else ZERO
            )
        needed = is_given(job.weights_gradient)
        for column in range(width):
            needed |= target[column] != ZERO
        rows[count] = row
        count += needed
    return count


@helper
def _spread_rows(
    deltas: Floats, stride: int, width: int, start: int, end: int, rows: Ints, count: int
) -> None:
    """Undo the gathering: each row back in its place, and zeros in those left out."""
    for row in range(end - 1, start - 1, -1):
        kept = count > 0 and rows[count - 1] == row
        count -= kept
        for column in range(width):
            deltas[(row - start) * stride + column] = deltas[count * stride + column] if kept else ZERO


@Task
def backward_deltas(jobs: Sequence[DenseJob], part: int, parts: int, scratch: Floats) -> None:
    """The gradient at every slot, from the outputs down."""
    job = jobs[0]
    rows, scratch = as_ints(scratch), at(scratch, (2 * job.rows // CACHE_LINE + 1) * CACHE_LINE)
    split = job.first_input_width
    first_wanted = 0 if is_given(job.first_input) else split
    end_wanted = width_of(job, 0) if is_given(job.second_input) else split
    for member in range(job.members):
        start, end = member_share(job.rows, job.members, member, part, parts)
        if end <= start:
            continue
        count = _gather_deltas(job, member, start, end, rows)
        for slot in range(job.layers, 0, -1):
            if slot <= job.hidden_layers:
                finish_rows_backward(job, member, slot, start, rows, count)
            depth, width = width_of(job, slot), width_of(job, slot - 1)
            column, end_column = (first_wanted, end_wanted) if slot == 1 else (0, width)
            left = Matrix(tape_row(job, DELTA, member, slot, start), depth, False)
            right = Matrix(at(layer_parts(job, job.weights, member, slot)[0], column * depth), depth, True)
            result = Matrix(at(tape_row(job, DELTA, member, slot - 1, start), column), width, False)
            shape = (count, depth, end_column - column)
            product(left, right, result, shape, absent(), NO_FLOOR, in_bfloat16(job, slot), scratch)
        if first_wanted < end_wanted:
            deltas = at(tape_row(job, DELTA, member, 0, start), first_wanted)
            _spread_rows(deltas, width_of(job, 0), end_wanted - first_wanted, start, end, rows, count)


@helper
def _weights_gradient(job: DenseJob, member: int, slot: int, start: int, end: int, scratch: Floats) -> None:
    fan_in, width = width_of(job, slot - 1), width_of(job, slot)
    matrix, bias, gain, shift = layer_parts(job, job.weights_gradient, member, slot)
    deltas = tape_row(job, DELTA, member, slot, 0)
    left = Matrix(at(tape_row(job, VALUE, member, slot - 1, 0), start), fan_in, True)
    right, result = Matrix(deltas, width, False), Matrix(at(matrix, start * width), width, False)
    product(
        left,
        right,
        result,
        (end - start, job.rows, width),
        absent(),
        NO_FLOOR,
        in_bfloat16(job, slot),
        scratch,
    )
    if start == 0:
        column_sums(deltas, absent(), job.rows, width, bias)
    if end == fan_in and job.layer_norm and slot <= job.hidden_layers:
        norm_deltas = tape_row(job, NORM_DELTA, member, slot, 0)
        column_sums(norm_deltas, tape_row(job, NORMED, member, slot, 0), job.rows, width, gain)
        column_sums(norm_deltas, absent(), job.rows, width, shift)


@helper
def _input_gradient(job: DenseJob, gradient: Floats, column: int, width: int, start: int, end: int) -> None:
    """Every member read the same input, so their gradients add up."""
    stride = width_of(job, 0)
    for index in range(start * width, end * width):
        gradient[index] = ZERO
    for member in range(job.members):
        deltas = at(tape_row(job, DELTA, member, 0, 0), column)
        for row in range(start, end):
            for index in range(width):
                gradient[row * width + index] += deltas[row * stride + index]


@Task
def backward_gradients(jobs: Sequence[DenseJob], part: int, parts: int, scratch: Floats) -> None:
    """The weights' and inputs' gradients, once every row's deltas are known."""
    job = jobs[0]
    if is_given(job.weights_gradient):
        for member in range(job.members):
            for slot in range(1, job.layers + 1):
                start, end = member_share(width_of(job, slot - 1), job.members, member, part, parts)
                if start < end:
                    _weights_gradient(job, member, slot, start, end, scratch)
    start, end = share_of(job.rows, part, parts)
    split = job.first_input_width
    if is_given(job.first_input):
        _input_gradient(job, job.first_input, 0, split, start, end)
    if is_given(job.second_input):
        _input_gradient(job, job.second_input, split, width_of(job, 0) - split, start, end)
