"""Actors: from observations to the parameters of an action distribution."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from paddle import Tensor

from paddle_sac.model.encoders import Encoder
from paddle_sac.model.layer import Layer
from paddle_sac.model.stack import DenseStack, StackStyle
from paddle_sac.randomness import Stream


class GaussianActor(Layer):
    """Gives (mean, log_std). The bounds on log_std are kept by clipping, or by a tanh."""

    def __init__(
        self,
        encoder: Encoder,
        action_dim: int,
        style: StackStyle,
        log_std_range: tuple[float, float] = (-20.0, 2.0),
        log_std_bound: str = "clip",
        rng: Stream | None = None,
    ) -> None:
        super().__init__()
        self._log_std_range = log_std_range
        self._clipped = log_std_bound == "clip"
        if self._clipped:
            style = replace(style, second_output_range=log_std_range)
        self.encoder = encoder
        self.stack = DenseStack([encoder.size], [action_dim, action_dim], style, rng=rng)

    def policy(self, obs: Any) -> tuple[Tensor, Tensor]:
        mean, log_std = self.stack.forward(self.encoder.forward(obs))
        if self._clipped:
            return mean, log_std
        low, high = self._log_std_range
        return mean, log_std.tanh() * ((high - low) / 2) + (high + low) / 2


class CategoricalActor(Layer):
    """Gives (logits,)."""

    def __init__(self, encoder: Encoder, choices: int, style: StackStyle, rng: Stream | None = None) -> None:
        super().__init__()
        self.encoder = encoder
        self.stack = DenseStack([encoder.size], [choices], style, rng=rng)

    def policy(self, obs: Any) -> Sequence[Tensor]:
        return self.stack.forward(self.encoder.forward(obs))
