"""Actors: from observations to the parameters of an action distribution."""

from collections.abc import Sequence
from typing import Any

from paddle import Tensor

from paddle_sac.model.encoders import Encoder
from paddle_sac.model.stack import DenseStack, StackStyle
from paddle_sac.parl_bases import ModelBase
from paddle_sac.randomness import Stream


class GaussianActor(ModelBase):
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
        self.encoder = encoder
        self.stack = DenseStack([encoder.size], [action_dim, action_dim], style, rng=rng)
        self._log_std_range = log_std_range
        self._clipped = log_std_bound == "clip"

    def policy(self, obs: Any) -> tuple[Tensor, Tensor]:
        mean, log_std = self.stack(self.encoder(obs))
        low, high = self._log_std_range
        if self._clipped:
            return mean, log_std.clip(low, high)
        return mean, log_std.tanh() * ((high - low) / 2) + (high + low) / 2


class CategoricalActor(ModelBase):
    """Gives (logits,)."""

    def __init__(self, encoder: Encoder, choices: int, style: StackStyle, rng: Stream | None = None) -> None:
        super().__init__()
        self.encoder = encoder
        self.stack = DenseStack([encoder.size], [choices], style, rng=rng)

    def policy(self, obs: Any) -> Sequence[Tensor]:
        return self.stack(self.encoder(obs))
