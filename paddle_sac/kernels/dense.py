"""An ensemble of dense stacks as one operation."""

from collections.abc import Sequence

import numpy as np
import paddle
from numpy.typing import NDArray
from paddle import Tensor
from paddle.nn import functional

from paddle_sac.kernels.dense_cpu import DenseKernels
from paddle_sac.kernels.dense_layout import LAYER_NORM_EPSILON, UNLIMITED, DenseLayout, DropoutMasks
from paddle_sac.kernels.tensors import kernels_can_read, to_tensor


class Dense:
    """The operation for one layout. It holds no weights."""

    def __init__(self, layout: DenseLayout) -> None:
        self.layout = layout
        self._kernels = DenseKernels(layout)

    def __call__(
        self, weights: Tensor, inputs: Sequence[Tensor], dropout: DropoutMasks | None = None
    ) -> Sequence[Tensor]:
        """The outputs, for flat `weights` and inputs of shape [rows, width]."""
        if kernels_can_read(weights, *inputs):
            return self._kernels(weights, inputs, dropout)
        return _definition(self.layout, weights, inputs, dropout)

    def infer(self, weights: Tensor, rows: NDArray[np.float32]) -> NDArray[np.float32]:
        """The first output, NumPy in and out."""
        if kernels_can_read(weights):
            return self._kernels.first_output(weights, rows)
        with paddle.no_grad():
            return self(weights, [to_tensor(rows, like=weights)])[0].numpy()


def _definition(
    layout: DenseLayout, weights: Tensor, inputs: Sequence[Tensor], dropout: DropoutMasks | None
) -> Sequence[Tensor]:
    sizes = [size for layer in layout.layers for size in layer.part_sizes]
    parts = (part.unsqueeze(1) for part in paddle.split(weights, sizes, axis=1))
    x = paddle.concat(list(inputs), axis=-1).unsqueeze(0)
    for index, layer in enumerate(layout.layers):
        matrix, bias = next(parts).reshape([-1, layer.fan_in, layer.fan_out]), next(parts)
        x = paddle.matmul(x, matrix) + bias
        if layer.hidden and dropout is not None:
            windows = dropout.starts[index, ..., None] + np.arange(layer.fan_out)
            x = x * to_tensor(dropout.table[windows], like=x)
        if layer.normed:
            x = functional.layer_norm(x, [layer.fan_out], epsilon=LAYER_NORM_EPSILON)
            x = x * next(parts) + next(parts)
        if layer.hidden:
            x = getattr(functional, layout.activation)(x)
    if layout.members is None:
        x = x.squeeze(0)
    if len(layout.outputs) < 2:
        return [x]
    first, second = paddle.split(x, list(layout.outputs), axis=-1)
    return first, second if layout.second_output_range == UNLIMITED else second.clip(
        *layout.second_output_range
    )
