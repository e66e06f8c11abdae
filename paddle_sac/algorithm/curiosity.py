"""A bonus for the disagreement of models of the next observation (Pathak et al. 2019)."""

from typing import Any

from paddle import Tensor

from paddle_sac.algorithm.adam import Adam
from paddle_sac.algorithm.state import set_from_arrays, to_arrays
from paddle_sac.model import DenseStack, StackStyle
from paddle_sac.randomness import Stream

_STYLE = StackStyle(hidden_sizes=(64, 64))
_RATE = 1e-3


class Curiosity:
    def __init__(self, obs_dim: int, action_dim: int, models: int, mean_bonus: float, rng: Stream) -> None:
        self._models = DenseStack([obs_dim, action_dim], [obs_dim], _STYLE, models, rng)
        self._optimizer = Adam(self._models.parameters(), _RATE)
        self._mean_bonus = mean_bonus

    def learn(self, obs: Tensor, action: Tensor, next_obs: Tensor) -> Tensor:
        """Train on these transitions, and give each its bonus.

        Disagreement fades as the models learn, so it is measured against the batch's mean.
        """
        changes = self._models(obs, action)[0]
        self._optimizer.minimize((changes - (next_obs - obs)).square())
        changes = changes.detach()
        disagreement = (changes - changes.mean(0)).square().mean(0).mean(-1, keepdim=True).sqrt()
        return disagreement * (self._mean_bonus / (disagreement.mean() + 1e-12))

    def state_dict(self) -> dict[str, Any]:
        return {"weights": to_arrays(self._models.parameters()), "optimizer": self._optimizer.state_dict()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        set_from_arrays(self._models.parameters(), state["weights"])
        self._optimizer.load_state_dict(state["optimizer"])
