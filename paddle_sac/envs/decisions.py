"""The environment as the learner sees it: one step for each decision of the policy."""

import zlib
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from paddle_sac.config import Config
from paddle_sac.envs.actions import action_format
from paddle_sac.envs.learned_rewards import learned_reward
from paddle_sac.envs.making import EnvFactory, make_env, registrar
from paddle_sac.envs.observations import ObservationFormat
from paddle_sac.errors import UserError

# Their physics depends on earlier episodes, which a resume cannot replay, so each episode gets a new one.
_REUSE_THEIR_WORLD = {"gymnasium.envs.box2d.bipedal_walker", "gymnasium.envs.box2d.car_racing"}


class Outcome(NamedTuple):
    """What one decision led to. `discount` is that of whatever follows: 0 after termination."""

    frame: NDArray[Any]
    reward: float
    discount: float
    ended: bool
    true_reward: float
    env_steps: int
    success: bool | None


def fingerprint(frame: NDArray[Any], earlier: int = 0) -> int:
    """A checksum of an episode's frames so far."""
    return zlib.crc32(frame.data, earlier)


class DecisionEnv:
    """Takes the policy's units and gives frames. A decision is a chunk of actions, each repeated."""

    def __init__(self, config: Config, factory: EnvFactory | None = None, render: str | None = None) -> None:
        if config.learned_reward is not None and config.reward_input == "frame":
            render = "rgb_array"
        self.watcher: Callable[[bool], None] | None = None  # told of each state, and if it is a first one
        self._make = partial(make_env, config, factory, render)
        self.env = self._make()
        self._renews = not render and type(self.env.unwrapped).__module__ in _REUSE_THEIR_WORLD
        self.observations = ObservationFormat(self.env.observation_space)
        self.actions = action_format(self.env.action_space)
        self._learned_reward = learned_reward(config, self.env)
        self._gamma, self._repeat, self._chunk_len = config.gamma, config.action_repeat, config.chunk_len

    @property
    def deterministic(self) -> bool:
        """Unless the environment says otherwise."""
        return self.env.spec is None or not self.env.spec.nondeterministic

    def begin(
        self, seed: int, actions: Sequence[NDArray[np.float32]] = ()
    ) -> tuple[NDArray[Any], int | None]:
        """Start an episode and take `actions`. Gives the frame, and the fingerprint if not ended."""
        if self._renews:
            self.env.close()
            self.env = self._make()
        frame = self._frame(self.env.reset(seed=seed)[0])
        if self.watcher:
            self.watcher(True)
        seen = fingerprint(frame)
        for action in actions:
            outcome = self.step(action)
            if outcome.ended:
                return frame, None
            frame, seen = outcome.frame, fingerprint(outcome.frame, seen)
        return frame, seen

    def step(self, chunk: NDArray[np.float32]) -> Outcome:
        reward = true_reward = 0.0
        discount, steps = 1.0, 0
        for action in chunk.reshape(self._chunk_len, 1, -1):
            for _ in range(self._repeat):
                obs, earned, terminated, truncated, info = self.env.step(self.actions.to_env(action))
                earned = earned if isinstance(earned, float) else np.asarray(earned, float).item()
                true_reward += earned
                reward += discount * (self._learned_reward(obs) if self._learned_reward else earned)
                steps += 1
                if self.watcher:
                    self.watcher(False)
                if ended := bool(terminated or truncated):
                    break
            discount *= self._gamma
            if ended:
                break
        success = bool(info["is_success"]) if ended and "is_success" in info else None
        discount = 0.0 if terminated else discount
        return Outcome(self._frame(obs), reward, discount, ended, true_reward, steps, success)

    def close(self) -> None:
        self.env.close()

    def _frame(self, obs: Any) -> NDArray[Any]:
        frames, batch = self.observations.encode(obs)
        if len(frames) != 1:
            raise UserError(
                f"the environment gave a batch {batch} of observations. Give one environment, not a vector."
            )
        return frames[0]


def maker(config: Config, factory: EnvFactory | None) -> Callable[[], DecisionEnv]:
    """Makes the run's environment in any process."""
    register = registrar(config)

    def make() -> DecisionEnv:
        register()
        return DecisionEnv(config, factory)

    return make


def with_true_rewards(config: Config) -> Config:
    return config.changed(learned_reward=None, reward_model=None)
