"""The temperature alpha: the price of entropy, in units of reward."""

import math
from typing import Any

import numpy as np
import paddle
from paddle import Tensor

from paddle_sac.algorithm.adam import Adam, AdamSettings
from paddle_sac.algorithm.state import set_from_arrays, to_arrays
from paddle_sac.kernels.means import mean_over_rows


class FixedTemperature:
    def __init__(self, alpha: float) -> None:
        self.alpha = float(alpha)
        self.optimizers: list[Adam] = []

    def learn(self, log_prob: Tensor, default_target: float) -> None:
        """Nothing to learn."""

    def state_dict(self) -> dict[str, Any]:
        return {}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Nothing to load."""


class LearnedTemperature:
    """Rises while the policy's entropy is below the target, and falls while it is above."""

    def __init__(
        self, initial: float = 1.0, target_entropy: float | None = None, rate: float | AdamSettings = 3e-4
    ) -> None:
        self._target_entropy = target_entropy
        self._log_alpha = paddle.to_tensor(math.log(initial), "float32", stop_gradient=False)
        self._optimizer = Adam([self._log_alpha], rate)
        self.optimizers = [self._optimizer]
        self._read_alpha()

    def learn(self, log_prob: Tensor, default_target: float) -> None:
        """Equation 18, in log alpha. Its gradient is the entropy less its target."""
        target = default_target if self._target_entropy is None else self._target_entropy
        self._optimizer.step([mean_over_rows(log_prob, plus=target)], scale=-1)
        self._read_alpha()

    def _read_alpha(self) -> None:
        self.alpha: float = float(np.exp(self._log_alpha.item()))

    def state_dict(self) -> dict[str, Any]:
        return {"log_alpha": to_arrays([self._log_alpha]), "optimizer": self._optimizer.state_dict()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        set_from_arrays([self._log_alpha], state["log_alpha"])
        self._optimizer.load_state_dict(state["optimizer"])
        self._read_alpha()


Temperature = FixedTemperature | LearnedTemperature
