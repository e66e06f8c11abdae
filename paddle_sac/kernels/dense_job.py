"""What the dense kernels are told, and how they find their way around the tape.

The tape keeps what the backward pass needs. It has a [rows, width] matrix for each plane, member
and slot. Slot 0 is the input, and slot n the output of the nth layer.
"""

from typing import NamedTuple

from paddle_sac.kernels.compiler import Floats, Ints, helper
from paddle_sac.kernels.intrinsics import at
from paddle_sac.kernels.memory import CACHE_LINE

# Planes. The first two are all that a plain ReLU stack touches.
VALUE, DELTA, SLOPE, NORMED, NORM_DELTA, INVERSE_STD = range(6)
PLAIN_PLANES, ALL_PLANES = 2, 6

# Below this width, rounding to bfloat16 costs more than it saves.
_NARROWEST_BFLOAT16 = 64


class DenseJob(NamedTuple):
    """One pass. Going backward, the inputs and outputs are their gradients; 0 means not wanted."""

    slots: Ints  # each slot's width, tape column and first weight
    layers: int
    hidden_layers: int
    members: int
    member_size: int
    tape_columns: int
    activation: int
    layer_norm: bool
    first_input_width: int
    first_output_width: int
    second_output_low: float
    second_output_high: float
    rows: int
    plain: bool
    bfloat16: bool
    weights: Floats
    tape: Floats
    dropout_table: Floats
    dropout_starts: Ints
    weights_gradient: Floats
    first_input: Floats
    second_input: Floats
    first_output: Floats
    second_output: Floats


@helper
def width_of(job: DenseJob, slot: int) -> int:
    return job.slots[3 * slot]


@helper
def tape_row(job: DenseJob, plane: int, member: int, slot: int, row: int) -> Floats:
    padded_rows = (job.rows + CACHE_LINE - 1) // CACHE_LINE * CACHE_LINE
    column = (plane * job.members + member) * job.tape_columns + job.slots[3 * slot + 1]
    return at(job.tape, column * padded_rows + row * width_of(job, slot))


@helper
def layer_parts(job: DenseJob, flat: Floats, member: int, slot: int) -> tuple[Floats, Floats, Floats, Floats]:
    """The matrix, bias, gain and shift of the layer that fills `slot`, in weights or their gradient."""
    width = width_of(job, slot)
    matrix = at(flat, member * job.member_size + job.slots[3 * slot + 2])
    bias = at(matrix, width_of(job, slot - 1) * width)
    return matrix, bias, at(bias, width), at(bias, 2 * width)


@helper
def dropout_mask(job: DenseJob, member: int, slot: int, row: int) -> Floats:
    return at(job.dropout_table, job.dropout_starts[((slot - 1) * job.members + member) * job.rows + row])


@helper
def in_bfloat16(job: DenseJob, slot: int) -> bool:
    """Only products between hidden layers: inputs and outputs keep every bit."""
    narrowest = min(width_of(job, slot - 1), width_of(job, slot))
    return job.bfloat16 != 0 and 1 < slot <= job.hidden_layers and narrowest >= _NARROWEST_BFLOAT16


@helper
def member_share(count: int, members: int, member: int, part: int, parts: int) -> tuple[int, int]:
    """This part's range of a member's `count` items. Parts take whole members where they can."""
    total, before = count * members, count * member
    return max(total * part // parts - before, 0), min(total * (part + 1) // parts - before, count)


@helper
def copy_block(
    source: Floats, source_stride: int, target: Floats, target_stride: int, rows: int, columns: int
) -> None:
    for row in range(rows):
        source_row, target_row = at(source, row * source_stride), at(target, row * target_stride)
        for column in range(columns):
            target_row[column] = source_row[column]
