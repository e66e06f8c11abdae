"""Critics, stacked: a value has shape [critics, batch, outputs]."""

from typing import Any

from paddle import Tensor

from paddle_sac.model.encoders import Encoder
from paddle_sac.model.stack import DenseStack, StackStyle
from paddle_sac.model.layer import Layer
from paddle_sac.randomness import Stream


class Critics(Layer):
    """`count` critics on one encoder, each with `outputs` numbers for an action."""

    def __init__(
        self,
        encoder: Encoder,
        action_dim: int,
        style: StackStyle,
        count: int = 2,
        outputs: int = 1,
        rng: Stream | None = None,
    ) -> None:
        super().__init__()
        self.encoder = encoder
        self.stack = DenseStack([encoder.size, action_dim], [outputs], style, count, rng)

    def value(self, obs: Any, action: Tensor) -> Tensor:
        return self.stack.forward(self.encoder.forward(obs), action)[0]
