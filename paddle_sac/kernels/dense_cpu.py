"""The dense kernels as a differentiable Paddle operation."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np
import paddle
from numpy.typing import NDArray
from paddle import Tensor
from paddle.autograd import PyLayer

from paddle_sac.kernels import dense_tasks
from paddle_sac.kernels.dense_job import ALL_PLANES, PLAIN_PLANES
from paddle_sac.kernels.dense_layout import ACTIVATIONS, DenseLayout, DropoutMasks
from paddle_sac.kernels.matmul import scratch_floats
from paddle_sac.kernels.memory import Loan, address_of, whole_lines
from paddle_sac.kernels.options import current_options
from paddle_sac.kernels.recycling import empty
from paddle_sac.kernels.tensors import incoming, require_shape

_REMEMBERED_BATCH_SIZES = 16


class _Pass:
    """All that is known of a pass from its layout and its number of rows."""

    def __init__(self, layout: DenseLayout, rows: int, dropout: bool) -> None:
        widths = [sum(layout.inputs), *(layer.fan_out for layer in layout.layers)]
        *columns, tape_columns = accumulate(widths, initial=0)
        starts = [0, *(layer.start for layer in layout.layers)]
        members, member_size = layout.weights_shape
        plain = layout.activation == "relu" and not layout.layer_norm and not dropout
        self._slots = np.array(list(zip(widths, columns, starts, strict=True)), np.int64)
        self.job_start = (
            self._slots.ctypes.data, len(layout.layers), len(layout.hidden), members, member_size,
            tape_columns, ACTIVATIONS.index(layout.activation), layout.layer_norm,
            layout.inputs[0], layout.result_widths[0], *layout.second_output_range, rows, plain,
        )  # fmt: skip
        planes = PLAIN_PLANES if plain else ALL_PLANES
        self.tape_floats = planes * members * tape_columns * whole_lines(rows)
        self.scratch_floats = scratch_floats(rows, max(widths)) + whole_lines(2 * rows + 1)
        self.work = members * member_size * rows
        leading = [] if layout.members is None else [members]
        self.weights_shape = layout.weights_shape
        self.input_shapes = [[rows, width] for width in layout.inputs]
        self.output_shapes = [[*leading, rows, width] for width in layout.result_widths]
        self.dropout_shape = (len(layout.hidden), members, rows)


class DenseKernels:
    """Runs one layout on the CPU."""

    def __init__(self, layout: DenseLayout) -> None:
        self._layout = layout
        self._passes: dict[tuple[int, bool], _Pass] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return DenseKernels, (self._layout,)  # a copy must not inherit addresses

    def _pass(self, rows: int, dropout: bool) -> _Pass:
        found = self._passes.get((rows, dropout))
        if found is None:
            if len(self._passes) >= _REMEMBERED_BATCH_SIZES:
                self._passes.clear()
            found = self._passes[rows, dropout] = _Pass(self._layout, rows, dropout)
        return found

    def __call__(
        self, weights: Tensor, inputs: Sequence[Tensor], dropout: DropoutMasks | None
    ) -> Sequence[Tensor]:
        this = self._pass(inputs[0].shape[0], dropout is not None)
        require_shape(weights, this.weights_shape, "the stack's weights")
        for tensor, shape in zip(inputs, this.input_shapes, strict=True):
            require_shape(tensor, shape, "an input of the network")
        if dropout is not None and dropout.starts.shape != this.dropout_shape:
            raise ValueError(f"dropout masks must be drawn for {this.dropout_shape}")
        if paddle.is_grad_enabled():
            return _Dense.apply(this, dropout, weights, *inputs)
        return _forward(this, dropout, weights, inputs)[0]

    def first_output(self, weights: Tensor, rows: NDArray[np.float32]) -> NDArray[np.float32]:
        """For one input held in NumPy, with no tensors made: acting is all overhead otherwise."""
        this = self._pass(len(rows), False)
        if [list(rows.shape)] != this.input_shapes or rows.dtype != np.float32:
            raise ValueError(f"the network takes float32 {this.input_shapes}, not {rows.shape}")
        require_shape(weights, this.weights_shape, "the stack's weights")
        result, tape = np.empty(this.output_shapes[0], np.float32), Loan(this.tape_floats)
        job = (
            *this.job_start,
            False,
            weights.data_ptr(),
            tape.address,
            0,
            0,
            0,
            address_of(rows),
            0,
            address_of(result),
            0,
        )
        dense_tasks.forward(job, this.work, this.scratch_floats)
        return result


def _two_addresses(tensors: Sequence[Tensor | None]) -> tuple[int, int]:
    first, second = tensors[0], tensors[1] if len(tensors) > 1 else None
    return 0 if first is None else first.data_ptr(), 0 if second is None else second.data_ptr()


def _forward(
    this: _Pass, dropout: DropoutMasks | None, weights: Tensor, inputs: Sequence[Tensor]
) -> tuple[list[Tensor], tuple[Any, ...], Loan]:
    outputs, tape = [empty(shape) for shape in this.output_shapes], Loan(this.tape_floats)
    masks = (0, 0) if dropout is None else (address_of(dropout.table), address_of(dropout.starts))
    job_start = (*this.job_start, current_options().bfloat16, weights.data_ptr(), tape.address, *masks)
    job = (*job_start, 0, *_two_addresses(inputs), *_two_addresses(outputs))
    dense_tasks.forward(job, this.work, this.scratch_floats)
    return outputs, job_start, tape


class _Dense(PyLayer):
    @staticmethod
    def forward(ctx: Any, this: _Pass, dropout: DropoutMasks | None, weights: Tensor, *inputs: Tensor) -> Any:
        outputs, job_start, tape = _forward(this, dropout, weights, inputs)
        ctx.set_materialize_grads(False)
        wanted = [not tensor.stop_gradient for tensor in (weights, *inputs)]
        ctx.saved = this, job_start, wanted, (tape, weights, dropout)  # the job has their addresses
        return outputs

    @staticmethod
    def backward(ctx: Any, *by_outputs: Tensor) -> Any:
        this, job_start, wanted, _ = ctx.saved
        shapes = (this.weights_shape, *this.input_shapes)
        by_weights, *by_inputs = [
            empty(shape) if want else None for shape, want in zip(shapes, wanted, strict=True)
        ]
        by_outputs = tuple(map(incoming, by_outputs, this.output_shapes))
        weights_address = 0 if by_weights is None else by_weights.data_ptr()
        job = (*job_start, weights_address, *_two_addresses(by_inputs), *_two_addresses(by_outputs))
        dense_tasks.backward_deltas(job, this.work, this.scratch_floats)
        dense_tasks.backward_gradients(job, this.work if weights_address else 0, this.scratch_floats)
        return by_weights, *by_inputs
