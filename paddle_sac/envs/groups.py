"""Environments that step together. `start` hands out actions, and `finish` gathers the outcomes."""

from collections.abc import Sequence
from typing import Any, Protocol

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from numpy.typing import NDArray

from paddle_sac.envs.decisions import DecisionEnv, Outcome

Actions = NDArray[np.float32]
Beginning = tuple[NDArray[Any], int | None]


class EnvGroup(Protocol):
    def begin(self, index: int, seed: int, actions: Sequence[Actions] = ()) -> Beginning: ...
    def start(self, actions: Actions) -> None: ...
    def finish(self) -> list[Outcome]: ...
    def close(self) -> None: ...


class SingleEnv:
    """One environment, with none of a vector's overhead."""

    def __init__(self, env: DecisionEnv) -> None:
        self._env = env

    def begin(self, index: int, seed: int, actions: Sequence[Actions] = ()) -> Beginning:
        return self._env.begin(seed, actions)

    def start(self, actions: Actions) -> None:
        self._action = actions[0]

    def finish(self) -> list[Outcome]:
        return [self._env.step(self._action)]

    def close(self) -> None:
        self._env.close()


class _Member(gymnasium.Env[Any, Any]):
    """A DecisionEnv in the form that Gymnasium's vectors drive. Its results travel in `info`."""

    def __init__(self, env: DecisionEnv, action_size: int) -> None:
        self._env = env
        self.observation_space = gymnasium.spaces.Discrete(1)
        self.action_space = gymnasium.spaces.Box(-np.inf, np.inf, (action_size,))

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[int, dict[str, Any]]:
        return 0, {"result": self._env.begin(options["seed"], options["actions"])} if options else {}

    def step(self, action: Actions) -> tuple[int, float, bool, bool, dict[str, Any]]:
        return 0, 0.0, False, False, {"result": self._env.step(action)}

    def close(self) -> None:
        self._env.close()


class VectorEnvs:
    """A Gymnasium vector that never resets by itself, so that every step is a transition."""

    def __init__(self, envs: Sequence[DecisionEnv], action_size: int) -> None:
        makers = [lambda env=env: _Member(env, action_size) for env in envs]
        self._vector = SyncVectorEnv(makers, copy=False, autoreset_mode=AutoresetMode.DISABLED)
        self._vector.reset()  # reaches no environment, but the vector must have had one

    def begin(self, index: int, seed: int, actions: Sequence[Actions] = ()) -> Beginning:
        only_this = np.arange(self._vector.num_envs) == index
        _, info = self._vector.reset(options={"reset_mask": only_this, "seed": seed, "actions": actions})
        return info["result"][index]

    def start(self, actions: Actions) -> None:
        self._actions = actions

    def finish(self) -> list[Outcome]:
        return list(self._vector.step(self._actions)[-1]["result"])

    def close(self) -> None:
        self._vector.close()
