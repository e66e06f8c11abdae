"""The scale on which the critics see rewards."""

from typing import Any

import numpy as np

from paddle_sac.config import Config
from paddle_sac.moments import RunningMoments
from paddle_sac.training.collector import Transition

_WIDEST_RETURN = 10  # in units of the divisor; rare rewards have a tiny deviation


class RewardScale:
    """A fixed factor, optionally over the deviation of the running discounted return.

    It is applied to batches, so that old and new transitions always share one scale.
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        self._returns = np.zeros(config.streams)
        self._moments = RunningMoments(1)
        self._largest = 0.0

    def observe(self, transition: Transition) -> None:
        if not self._config.normalize_rewards:
            return
        earlier = self._returns[transition.stream] if transition.first_frame is None else 0.0
        self._returns[transition.stream] = running = self._config.gamma * earlier + transition.reward
        self._moments.update(np.array([running], np.float32))
        self._largest = max(self._largest, abs(float(running)))

    @property
    def factor(self) -> float:
        divisor = max(self._moments.std.item(), self._largest / _WIDEST_RETURN) if self._largest else 1.0
        return self._config.reward_scale / divisor

    def state_dict(self) -> dict[str, Any]:
        return {"returns": self._returns, "moments": self._moments.state_dict(), "largest": self._largest}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._returns, self._largest = np.array(state["returns"]), state["largest"]
        self._moments.load_state_dict(state["moments"])
