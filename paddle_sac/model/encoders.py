"""Encoders turn observations into rows of features, for the actor or the critics."""

from dataclasses import replace
from typing import Any

from paddle import Tensor

from paddle_sac.model.layer import Layer
from paddle_sac.model.stack import DenseStack, StackStyle
from paddle_sac.randomness import Stream


class Encoder(Layer):
    """The plainest encoder: a vector is its own features."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.size = int(size)

    def forward(self, obs: Any) -> Tensor:
        return obs


class DenseEncoder(Encoder):
    """Hidden layers on top of another encoder."""

    def __init__(self, inner: Encoder, style: StackStyle, rng: Stream) -> None:
        super().__init__(style.hidden_sizes[-1])
        self.inner = inner
        self.stack = DenseStack([inner.size], [], replace(style, dropout=0.0), rng=rng)

    def forward(self, obs: Any) -> Tensor:
        return self.stack(self.inner(obs))[0]
