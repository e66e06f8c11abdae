"""Plain replay: transitions drawn at random, with their n-step returns."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from paddle_sac.randomness import Stream
from paddle_sac.replay import walks
from paddle_sac.replay.batch import Batch
from paddle_sac.replay.buffer import ReplayBuffer


class Picker:
    """Uniform, but for a share of each batch that favours new experience (after Wang and Ross 2019).

    The rest keeps old failures in view: without it, Walker2d learns more slowly.
    """

    def __init__(self, replay: ReplayBuffer, stack: int, rng: Stream, recent_share: float = 0.0) -> None:
        self._replay, self._stack, self._rng, self._recent_share = replay, stack, rng, recent_share

    def pick(self, size: int) -> tuple[walks.Rows, NDArray[np.float32] | None]:
        """Transitions, and their importance weights if they need any."""
        replay, seed = self._replay, self._rng.bit_generator.random_raw() >> 1
        if replay.total == 0:
            raise ValueError("the replay is empty")
        recent = int(size * self._recent_share)
        rows = walks.draw_rows(replay.links, replay.oldest, replay.total, self._stack, size, recent, seed)
        return rows, None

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
