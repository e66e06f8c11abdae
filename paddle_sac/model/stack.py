"""Dense layers, held as one flat parameter so that a pass or an optimiser's step is one call."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from paddle import Tensor

from paddle_sac.kernels.dense import Dense
from paddle_sac.kernels.dense_layout import UNLIMITED, DenseLayout, DropoutMasks
from paddle_sac.kernels.tensors import to_tensor
from paddle_sac.model.initial import dense_weights, paddle_seeded_stream, parameter
from paddle_sac.model.layer import Layer
from paddle_sac.randomness import Stream

_DROPOUT_WINDOWS = 1 << 16
_INITIAL_NOISE = 0.5  # Fortunato et al. 2018, "Noisy Networks for Exploration"


@dataclass(frozen=True)
class StackStyle:
    """The hidden layers of a stack."""

    hidden_sizes: Sequence[int] = (256, 256)
    activation: str = "relu"
    layer_norm: bool = False
    dropout: float = 0.0
    noisy: bool = False
    init: str = "uniform"
    zero_output: bool = False
    second_output_range: tuple[float, float] = UNLIMITED

    def layout(
        self, inputs: Sequence[int], outputs: Sequence[int], members: int | None = None
    ) -> DenseLayout:
        ins, hidden, outs = (tuple(map(int, sizes)) for sizes in (inputs, self.hidden_sizes, outputs))
        return DenseLayout(
            ins, hidden, outs, members, self.activation, self.layer_norm, self.second_output_range
        )


class DenseStack(Layer):
    """One stack, or `members` of them. Dropout and weight noise apply in training mode."""

    def __init__(
        self,
        inputs: Sequence[int],
        outputs: Sequence[int],
        style: StackStyle,
        members: int | None = None,
        rng: Stream | None = None,
    ) -> None:
        super().__init__()
        self._rng = rng = rng or paddle_seeded_stream()
        self.layout = layout = style.layout(inputs, outputs, members)
        self._operation = Dense(layout)
        self.weights = parameter(self, dense_weights(layout, style.init, style.zero_output, rng))
        self._dropout_table = _dropout_table(style) if style.dropout and layout.hidden else None
        self._noisy = style.noisy
        if style.noisy:
            scales = [
                np.full(sum(layer.part_sizes), _INITIAL_NOISE / layer.fan_in**0.5) for layer in layout.layers
            ]
            self.noise_scale = parameter(self, np.broadcast_to(np.concatenate(scales), layout.weights_shape))

    def forward(self, *inputs: Tensor) -> Sequence[Tensor]:
        weights, dropout = self.weights, None
        if self.training and self._noisy:
            weights = weights + self.noise_scale * to_tensor(self._weight_noise(), like=weights)
        if self.training and self._dropout_table is not None:
            shape = (len(self.layout.hidden), self.layout.members or 1, inputs[0].shape[0])
            dropout = DropoutMasks(self._dropout_table, self._rng.integers(_DROPOUT_WINDOWS, size=shape))
        return self._operation(weights, inputs, dropout)

    def infer(self, rows: NDArray[np.float32]) -> NDArray[np.float32]:
        """The first output, with no dropout, noise or gradient."""
        return self._operation.infer(self.weights, rows)

    def _weight_noise(self) -> NDArray[np.float32]:
        """Factorised: one draw for each input and output of a layer. LayerNorm gets none."""
        noise = np.zeros(self.layout.weights_shape[1], np.float32)
        for layer in self.layout.layers:
            draws = self._rng.standard_normal(layer.fan_in + layer.fan_out, np.float32)
            by_input, by_output = np.split(np.sign(draws) * np.sqrt(np.abs(draws)), [layer.fan_in])
            linear = np.outer(np.append(by_input, np.float32(1)), by_output).ravel()
            noise[layer.start : layer.start + linear.size] = linear
        return noise


def _dropout_table(style: StackStyle) -> NDArray[np.float32]:
    table = np.full(_DROPOUT_WINDOWS + max(style.hidden_sizes), 1 / (1 - style.dropout), np.float32)
    table[: round(style.dropout * len(table))] = 0
    Stream(0).shuffle(table)  # fixed, so that it need not be saved
    return table
