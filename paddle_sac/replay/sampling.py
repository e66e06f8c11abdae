"""Plain replay: every transition alike, with its n-step return."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from paddle_sac.randomness import Stream
from paddle_sac.replay import walks
from paddle_sac.replay.batch import Batch
from paddle_sac.replay.buffer import ReplayBuffer


class UniformPicker:
    def __init__(self, replay: ReplayBuffer, stack: int, rng: Stream) -> None:
        self._replay, self._stack, self._rng = replay, stack, rng

    def pick(self, size: int) -> tuple[walks.Rows, NDArray[np.float32] | None]:
        """Transitions, and their importance weights if they need any."""
        replay, seed = self._replay, self._rng.bit_generator.random_raw() >> 1
        if replay.total == 0:
            raise ValueError("the replay is empty")
        return walks.draw_rows(replay.links, replay.oldest, replay.total, self._stack, size, seed), None

    def report(self, rows: walks.Rows, errors: Callable[[], NDArray[np.float32]]) -> None:
        """Hear how wrong the critics were about these transitions."""

    def state_dict(self) -> dict[str, Any]:
        return {}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Nothing to load."""


class Gatherer:
    def __init__(self, replay: ReplayBuffer, n_step: int, stack: int) -> None:
        self._replay, self._n_step, self._stack = replay, n_step, stack

    def gather(self, rows: walks.Rows) -> Batch:
        replay = self._replay
        actions, frames, sums = walks.follow(replay.links, replay.payoffs, rows, self._n_step, self._stack)
        return Batch(
            replay.frames.take(frames, axis=0), replay.actions.take(actions, axis=0), sums[0], sums[1], rows
        )
