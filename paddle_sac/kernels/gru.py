"""A one-layer, time-major `paddle.nn.GRU` over whole sequences. The layer is its own definition."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from paddle import Tensor, nn
from paddle.autograd import PyLayer

from paddle_sac.kernels.compiler import Floats, helper
from paddle_sac.kernels.elementary import ONE, ZERO, exp, tanh_and_slope
from paddle_sac.kernels.intrinsics import absent, at, is_given
from paddle_sac.kernels.matmul import NO_FLOOR, Matrix, column_sums, product, scratch_floats
from paddle_sac.kernels.memory import Loan
from paddle_sac.kernels.pool import Task
from paddle_sac.kernels.recycling import empty
from paddle_sac.kernels.tensors import kernels_can_read, require_shape


def gru_states(layer: nn.GRU, inputs: Tensor, first: Tensor | None) -> Tensor:
    """The state after each of [time, sequences, units] `inputs`, from `first` or from zero."""
    weights = layer.weight_ih_l0, layer.weight_hh_l0, layer.bias_ih_l0, layer.bias_hh_l0
    if not kernels_can_read(inputs, *weights) or not (
        first is None or (first.stop_gradient and kernels_can_read(first))
    ):
        return layer(inputs, first)[0]
    _, sequences, units = inputs.shape
    for tensor, shape in zip(weights, [[3 * units, units]] * 2 + [[3 * units]] * 2, strict=True):
        require_shape(tensor, shape, "a weight of the GRU")
    if first is not None:
        require_shape(first, [1, sequences, units], "the GRU's state")
    return _Gru.apply(lambda: first, inputs, *weights)  # out of sight, as it gets no gradient


class _Job(NamedTuple):
    """Going backward, `states` is their gradient, and the last five are filled."""

    steps: int
    sequences: int
    units: int
    tape: Floats
    inputs: Floats
    input_matrix: Floats
    state_matrix: Floats
    input_bias: Floats
    state_bias: Floats
    first: Floats
    states: Floats
    by_inputs: Floats
    by_input_matrix: Floats
    by_state_matrix: Floats
    by_input_bias: Floats
    by_state_bias: Floats


# Planes of the tape, each with 3 * units columns: the reset gate, the update gate and the candidate.
_GATES, _RECALLED, _BY_GATES, _BY_RECALLED, _PLANES = range(5)


@helper
def _plane(job: _Job, plane: int, row: int) -> Floats:
    return at(job.tape, (plane * job.steps * job.sequences + row) * 3 * job.units)


@helper
def _state(job: _Job, row: int) -> Floats:
    """The state that `row` starts from. These follow the planes, and working space follows them."""
    return at(_plane(job, _PLANES, 0), row * job.units)


@helper
def _multiply(
    left: Matrix, right: Matrix, result: Floats, shape: tuple[int, int, int], bias: Floats, scratch: Floats
) -> None:
    product(left, right, Matrix(result, shape[2], False), shape, bias, NO_FLOOR, False, scratch)


@Task
def _forward(jobs: Sequence[_Job], part: int, parts: int, scratch: Floats) -> None:
    job = jobs[0]
    units, width, rows = job.units, 3 * job.units, job.steps * job.sequences
    turned = _state(job, rows + job.sequences)  # transposed once, and not at every step
    for column in range(width):
        for unit in range(units):
            turned[unit * width + column] = job.state_matrix[column * units + unit]
    for index in range(job.sequences * units):
        _state(job, 0)[index] = job.first[index] if is_given(job.first) else ZERO
    left, right = Matrix(job.inputs, units, False), Matrix(job.input_matrix, units, True)
    _multiply(left, right, _plane(job, _GATES, 0), (rows, units, width), job.input_bias, scratch)

    for start in range(0, rows, job.sequences):
        left, right = Matrix(_state(job, start), units, False), Matrix(turned, width, False)
        _multiply(
            left, right, _plane(job, _RECALLED, start), (job.sequences, units, width), job.state_bias, scratch
        )
        for row in range(start, start + job.sequences):
            gates, recalled = _plane(job, _GATES, row), _plane(job, _RECALLED, row)
            before, after = _state(job, row), _state(job, row + job.sequences)
            candidates, recalled_candidates = at(gates, 2 * units), at(recalled, 2 * units)
            for index in range(2 * units):
                gates[index] = ONE / (ONE + exp(-gates[index] - recalled[index]))
            for unit in range(units):
                candidates[unit] = tanh_and_slope(candidates[unit] + gates[unit] * recalled_candidates[unit])[
                    0
                ]
            for unit in range(units):
                after[unit] = candidates[unit] + gates[units + unit] * (before[unit] - candidates[unit])
    for index in range(rows * units):
        job.states[index] = _state(job, job.sequences)[index]


@helper
def _row_backward(job: _Job, row: int, by_after: Floats) -> None:
    """The gradient at one row's gates. `by_after` becomes that which the update gate passes straight back."""
    units, before = job.units, _state(job, row)
    gates, recalled = _plane(job, _GATES, row), _plane(job, _RECALLED, row)
    by_gates, by_recalled = _plane(job, _BY_GATES, row), _plane(job, _BY_RECALLED, row)
    for unit in range(units):
        reset, update, candidate = gates[unit], gates[units + unit], gates[2 * units + unit]
        by_candidate = by_after[unit] * (ONE - update) * (ONE - candidate * candidate)
        by_reset = by_candidate * recalled[2 * units + unit] * reset * (ONE - reset)
        by_update = by_after[unit] * (before[unit] - candidate) * update * (ONE - update)
        by_gates[unit] = by_recalled[unit] = by_reset
        by_gates[units + unit] = by_recalled[units + unit] = by_update
        by_gates[2 * units + unit], by_recalled[2 * units + unit] = by_candidate, by_candidate * reset
        by_after[unit] *= update


@Task
def _backward(jobs: Sequence[_Job], part: int, parts: int, scratch: Floats) -> None:
    job = jobs[0]
    units, width, rows = job.units, 3 * job.units, job.steps * job.sequences
    carried, through_gates = _state(job, rows + job.sequences), _state(job, rows + 2 * job.sequences)
    for index in range(2 * job.sequences * units):
        carried[index] = ZERO
    for start in range(rows - job.sequences, -1, -job.sequences):
        for index in range(job.sequences * units):
            carried[index] += through_gates[index] + job.states[start * units + index]
        for sequence in range(job.sequences):
            _row_backward(job, start + sequence, at(carried, sequence * units))
        left, right = (
            Matrix(_plane(job, _BY_RECALLED, start), width, False),
            Matrix(job.state_matrix, units, False),
        )
        _multiply(left, right, through_gates, (job.sequences, width, units), absent(), scratch)

    left, right = Matrix(_plane(job, _BY_GATES, 0), width, False), Matrix(job.input_matrix, units, False)
    _multiply(left, right, job.by_inputs, (rows, width, units), absent(), scratch)
    for deltas, read, by_matrix, by_bias in (
        (_plane(job, _BY_GATES, 0), job.inputs, job.by_input_matrix, job.by_input_bias),
        (_plane(job, _BY_RECALLED, 0), _state(job, 0), job.by_state_matrix, job.by_state_bias),
    ):
        left, right = Matrix(deltas, width, True), Matrix(read, units, False)
        _multiply(left, right, by_matrix, (width, rows, units), absent(), scratch)
        column_sums(deltas, absent(), rows, width, by_bias)


class _Gru(PyLayer):
    @staticmethod
    def forward(ctx: Any, first_state: Callable[[], Tensor | None], *operands: Tensor) -> Tensor:
        steps, sequences, units = shape = operands[0].shape
        rows, first, states = steps * sequences, first_state(), empty(shape)
        tape = Loan(units * (3 * _PLANES * rows + rows + 3 * sequences + 3 * units))
        job_start = (*shape, tape.address, *(operand.data_ptr() for operand in operands))
        job = (*job_start, 0 if first is None else first.data_ptr(), states.data_ptr(), 0, 0, 0, 0, 0)
        scratch = scratch_floats(rows, 3 * units)
        _forward(job, scratch_floats=scratch)
        ctx.saved = job_start, scratch, operands, [not operand.stop_gradient for operand in operands], tape
        return states

    @staticmethod
    def backward(ctx: Any, by_states: Tensor) -> Any:
        job_start, scratch, operands, wanted, _ = ctx.saved
        by_states, gradients = by_states.contiguous(), [empty(operand.shape) for operand in operands]
        addresses = (tensor.data_ptr() for tensor in (by_states, *gradients))
        _backward((*job_start, 0, *addresses), scratch_floats=scratch)
        return tuple(gradient if want else None for gradient, want in zip(gradients, wanted, strict=True))
