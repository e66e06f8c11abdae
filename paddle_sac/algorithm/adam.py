"""Adam. Paddle's own is slower on a CPU, and its state does not load into a second instance."""

import inspect
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import paddle
from paddle import Tensor

from paddle_sac.algorithm.state import set_from_arrays, to_arrays
from paddle_sac.kernels.means import mean_over_rows
from paddle_sac.kernels.updates import AdamStep, adam_update

_grad = inspect.unwrap(paddle.grad)  # its decorators take a thirtieth of a small update


@dataclass(frozen=True)
class AdamSettings:
    """A rate with all that goes with it. The limit on the norm applies before that on values."""

    rate: float = 3e-4
    betas: tuple[float, float] = (0.9, 0.999)
    clip_value: float | None = None
    clip_norm: float | None = None
    epsilon: float = 1e-8


class Adam:
    def __init__(self, parameters: Iterable[Tensor], settings: float | AdamSettings) -> None:
        self.settings = settings if isinstance(settings, AdamSettings) else AdamSettings(settings)
        self.rate = self.settings.rate
        self.parameters = list(
            {id(tensor): tensor for tensor in parameters if not tensor.stop_gradient}.values()
        )
        self._means = [paddle.zeros_like(tensor) for tensor in self.parameters]
        self._squares = [paddle.zeros_like(tensor) for tensor in self.parameters]
        self._steps = 0

    def minimize(self, losses: Tensor) -> Tensor:
        """Step down the gradient of [..., rows, 1] `losses`, averaged over rows. Returns that loss."""
        # The average stays out of the graph, where each node costs as much as a small layer.
        self.step(_grad([losses], self.parameters, allow_unused=True), 1 / losses.shape[-2])
        return mean_over_rows(losses)

    def step(self, gradients: list[Tensor | None], scale: float = 1.0) -> None:
        """Move against `scale` times these gradients."""
        self._steps += 1
        settings = self.settings
        beta1, beta2 = settings.betas
        correction = math.sqrt(1 - beta2**self._steps)
        if settings.clip_norm:
            scale *= settings.clip_norm / max(abs(scale) * _norm(gradients), settings.clip_norm)
        step = AdamStep(
            self.rate * correction / (1 - beta1**self._steps),
            beta1,
            beta2,
            settings.epsilon * correction,
            scale,
            settings.clip_value or math.inf,
        )
        for weights, gradient, mean, square in zip(
            self.parameters, gradients, self._means, self._squares, strict=True
        ):
            if gradient is not None:
                adam_update(weights, gradient, mean, square, step)

    def state_dict(self) -> dict[str, Any]:
        return {"steps": self._steps, "means": to_arrays(self._means), "squares": to_arrays(self._squares)}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        set_from_arrays(self._means + self._squares, state["means"] + state["squares"])
        self._steps = int(state["steps"])


def _norm(gradients: list[Tensor | None]) -> float:
    flat = [gradient.flatten() for gradient in gradients if gradient is not None]
    return math.sqrt(sum(paddle.matmul(vector, vector).item() for vector in flat))
