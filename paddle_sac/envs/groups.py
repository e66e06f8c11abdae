"""Environments that step together. `start` hands out actions, and `finish` gathers the outcomes."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Protocol

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from numpy.typing import NDArray

from paddle_sac.envs.decisions import DecisionEnv, Outcome

Actions = NDArray[np.float32]
Beginning = tuple[NDArray[Any], int | None]
Maker = Callable[[], DecisionEnv]

IDLE = np.inf  # as an action: this member of a vector sits the step out


class EnvGroup(Protocol):
    size: int

    def begin(self, index: int, seed: int, actions: Sequence[Actions] = ()) -> Beginning: ...
    def start(self, actions: Actions) -> None: ...
    def finish(self) -> list[Outcome]: ...
    def close(self) -> None: ...


class SingleEnv:
    """One environment, with none of a vector's overhead."""

    size = 1

    def __init__(self, env: DecisionEnv) -> None:
        self.env = env

    def begin(self, index: int, seed: int, actions: Sequence[Actions] = ()) -> Beginning:
        return self.env.begin(seed, actions)

    def start(self, actions: Actions) -> None:
        self._action = actions[0]

    def finish(self) -> list[Outcome]:
        return [self.env.step(self._action)]

    def close(self) -> None:
        self.env.close()


class Member(gymnasium.Env[Any, Any]):
    """A DecisionEnv in the form that Gymnasium's vectors drive. Its results travel in `info`."""

    def __init__(self, make: Maker, action_size: int) -> None:
        self._make = make
        self.observation_space = gymnasium.spaces.Discrete(1)
        self.action_space = gymnasium.spaces.Box(-np.inf, np.inf, (action_size,))

    @cached_property
    def _env(self) -> DecisionEnv:
        """Made at the first reset: a vector also builds a member just to read its spaces."""
        return self._make()

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[int, dict[str, Any]]:
        env = self._env
        return 0, {"result": env.begin(options["seed"], options["actions"])} if options else {}

    def step(self, action: Actions) -> tuple[int, float, bool, bool, dict[str, Any]]:
        return 0, 0.0, False, False, {"result": () if action[0] == IDLE else self._env.step(action)}

    def close(self) -> None:
        if "_env" in vars(self):
            self._env.close()


class VectorEnvs:
    """A Gymnasium vector that never resets by itself, so that every step is a transition."""

    def __init__(self, make: Maker, size: int, action_size: int) -> None:
        self.size = size
        self._vector = self._build(lambda: Member(make, action_size))
        self._vector.reset()  # makes the environments, and begins no episode

    def _build(self, make_member: Callable[[], Member]) -> Any:
        return SyncVectorEnv([make_member] * self.size, copy=False, autoreset_mode=AutoresetMode.DISABLED)

    def begin(self, index: int, seed: int, actions: Sequence[Actions] = ()) -> Beginning:
        only_this = np.arange(self.size) == index
        _, info = self._vector.reset(options={"reset_mask": only_this, "seed": seed, "actions": actions})
        return info["result"][index]

    def start(self, actions: Actions) -> None:
        self._actions = actions

    def finish(self) -> list[Outcome]:
        return list(self._vector.step(self._actions)[-1]["result"])

    def close(self) -> None:
        self._vector.close()
