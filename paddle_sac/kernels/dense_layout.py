"""The shape of an ensemble of dense stacks, and where each parameter lies in its flat weights."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

ACTIVATIONS = ("relu", "silu", "tanh", "elu")
LAYER_NORM_EPSILON = 1e-5
UNLIMITED = (-np.inf, np.inf)


class Layer(NamedTuple):
    """From `start` on: the fan_in x fan_out matrix, the bias, then LayerNorm's gain and shift."""

    fan_in: int
    fan_out: int
    start: int
    hidden: bool
    normed: bool

    @property
    def part_sizes(self) -> list[int]:
        return [self.fan_in * self.fan_out, *[self.fan_out] * (3 if self.normed else 1)]


@dataclass(frozen=True)
class DenseLayout:
    """`members` stacks that read the same input. A hidden layer is linear, dropout, norm, activation.

    One or two inputs are read side by side, and the last layer's columns are dealt to one or two
    outputs, of which the second may be clipped. With no `outputs`, the result is the last hidden layer.
    Results are [members, rows, width], or [rows, width] if `members` is None.
    """

    inputs: tuple[int, ...]
    hidden: tuple[int, ...]
    outputs: tuple[int, ...]
    members: int | None = None
    activation: str = "relu"
    layer_norm: bool = False
    second_output_range: tuple[float, float] = UNLIMITED

    def __post_init__(self) -> None:
        widths = (*self.inputs, *self.hidden, *self.outputs)
        sides_fit = len(self.inputs) in (1, 2) and len(self.result_widths) in (1, 2)
        if not sides_fit or min(widths) < 1 or self.members == 0 or self.activation not in ACTIVATIONS:
            raise ValueError(f"no dense stack can be built as {self}")

    @cached_property
    def result_widths(self) -> tuple[int, ...]:
        return self.outputs or self.hidden[-1:]

    @cached_property
    def layers(self) -> list[Layer]:
        widths = [sum(self.inputs), *self.hidden, *([sum(self.outputs)] if self.outputs else [])]
        layers, start = [], 0
        for index, (fan_in, fan_out) in enumerate(pairwise(widths)):
            hidden = index < len(self.hidden)
            layers.append(Layer(fan_in, fan_out, start, hidden, hidden and self.layer_norm))
            start += sum(layers[-1].part_sizes)
        return layers

    @cached_property
    def weights_shape(self) -> list[int]:
        return [self.members or 1, sum(sum(layer.part_sizes) for layer in self.layers)]


class DropoutMasks(NamedTuple):
    """Each row's mask is a window on one shuffled `table` of multipliers: one draw a row, not a unit.

    `starts` is [hidden layers, members, rows].
    """

    table: NDArray[np.float32]
    starts: NDArray[np.int64]
