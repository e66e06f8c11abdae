"""Actions, between the environment's units and the policy's: rows in [-1, 1], or an index."""

import math
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from paddle_sac.envs.spaces import Space
from paddle_sac.errors import UserError
from paddle_sac.randomness import Stream

_LARGEST_BOUND = 1e15  # anything larger stands for "no bound"


class BoxActions:
    choices = 0

    def __init__(self, space: spaces.Box) -> None:
        self.space = space
        self.size = math.prod(space.shape)
        low, high = (bound.astype(np.float64).reshape(1, -1) for bound in (space.low, space.high))
        if not (np.abs([low, high]) <= _LARGEST_BOUND).all():
            raise UserError(
                "the action space is unbounded, and SAC scales its actions to the bounds. Give the "
                "Box real limits, or wrap the environment in gymnasium.wrappers.TransformAction."
            )
        self.bounds = [each.astype(space.dtype) for each in (low, high, (high + low) / 2, (high - low) / 2)]
        self._low, self._high, self._centre, self._radius = self.bounds
        self._already_unit = bool((low == -1).all() and (high == 1).all())

    def to_env(self, actions: NDArray[Any], batch: tuple[int, ...] = ()) -> Any:
        actions = actions.astype(self._low.dtype)
        if not self._already_unit:
            actions = np.minimum(np.maximum(actions * self._radius + self._centre, self._low), self._high)
        return actions.reshape(batch + self.space.shape)

    def from_env(self, actions: ArrayLike) -> NDArray[np.float32]:
        offsets = np.reshape(actions, (-1, self.size)) - self._centre
        return (offsets / np.where(self._radius > 0, self._radius, 1)).astype(np.float32)

    def features(self, actions: NDArray[Any]) -> NDArray[np.float32]:
        """As a network's input."""
        return actions

    def random(self, rows: int, chunk_len: int, rng: Stream) -> NDArray[np.float32]:
        return rng.random((rows, chunk_len * self.size), np.float32) * 2 - 1


class DiscreteActions:
    size = 1

    def __init__(self, space: "spaces.Discrete[Any]") -> None:
        self.space = space
        self.choices = int(space.n)

    def to_env(self, actions: NDArray[Any], batch: tuple[int, ...] = ()) -> Any:
        indices = actions.astype(np.int64).reshape(batch) + self.space.start
        return indices if batch else int(indices)

    def from_env(self, actions: ArrayLike) -> NDArray[np.float32]:
        return (np.reshape(actions, (-1, 1)) - self.space.start).astype(np.float32)

    def features(self, actions: NDArray[Any]) -> NDArray[np.float32]:
        return (actions == np.arange(self.choices)).astype(np.float32)

    def random(self, rows: int, chunk_len: int, rng: Stream) -> NDArray[np.float32]:
        return rng.integers(self.choices, size=(rows, 1)).astype(np.float32)


ActionFormat = BoxActions | DiscreteActions


def action_format(space: Space) -> ActionFormat:
    if isinstance(space, spaces.Discrete):
        return DiscreteActions(space)
    if isinstance(space, spaces.Box) and space.low.dtype.kind == "f" and space.low.size:
        return BoxActions(space)
    raise UserError(
        f"actions from {' '.join(str(space).split())[:100]} are not supported. Wrap the environment in "
        "gymnasium.wrappers.TransformAction to take a Box of floats, or a Discrete."
    )
