"""Goal environments: a Dict with achieved_goal and desired_goal, and a compute_reward method."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from paddle_sac.config import Config
from paddle_sac.envs.making import Env
from paddle_sac.envs.observations import ObservationFormat
from paddle_sac.errors import UserError

_KEYS = ("achieved_goal", "desired_goal")


class EnvGoals:
    def __init__(self, env: Env, observations: ObservationFormat) -> None:
        self._compute_reward = env.get_wrapper_attr("compute_reward")
        self._observations = observations
        self._achieved, self._desired = map(observations.columns, _KEYS)
        self._space = env.observation_space[_KEYS[0]]  # type: ignore[index]
        try:
            self.rewards(*np.zeros((2, 3, self._desired.stop - self._desired.start), np.float32))
        except (ValueError, TypeError, LookupError) as error:
            raise UserError(
                "hindsight needs a compute_reward that takes batches of goals and does not read info. "
                "Change it, or pass --hindsight off."
            ) from error

    def achieved(self, frames: NDArray[Any]) -> NDArray[np.float32]:
        return self._observations.vector(frames)[..., self._achieved]

    def desired(self, frames: NDArray[Any]) -> NDArray[np.float32]:
        return self._observations.vector(frames)[..., self._desired]

    def rewards(self, achieved: NDArray[np.float32], desired: NDArray[np.float32]) -> NDArray[np.float32]:
        rows = len(achieved)
        goals = (
            each.reshape(rows, *self._space.shape).astype(self._space.dtype) for each in (achieved, desired)
        )
        return np.asarray(self._compute_reward(*goals, np.full(rows, {})), np.float32).reshape(rows)


def goals_of(env: Env, observations: ObservationFormat, config: Config) -> EnvGoals | None:
    """The environment's goals, if the run is to use hindsight."""
    space = env.observation_space
    has_goals = (
        isinstance(space, spaces.Dict)
        and all(isinstance(space.get(key), spaces.Box | spaces.MultiBinary) for key in _KEYS)
        and all(observations.columns(key).stop for key in _KEYS)
        and env.has_wrapper_attr("compute_reward")
    )
    if config.hindsight == "on" and not has_goals:
        raise UserError(
            "hindsight needs a goal environment: a Dict observation with achieved_goal and desired_goal "
            "vectors, and a compute_reward method. Pass --hindsight off."
        )
    if config.hindsight == "off" or not has_goals:
        return None
    for other, chosen in (
        ("recurrent", config.recurrent),
        ("action_repeat", config.action_repeat > 1),
        ("chunk_len", config.chunk_len > 1),
        ("learned_reward", config.learned_reward),
    ):
        if chosen:
            raise UserError(
                f"hindsight, which is on for goal environments, cannot be combined with {other}. Pass "
                "--hindsight off."
            )
    return EnvGoals(env, observations)
