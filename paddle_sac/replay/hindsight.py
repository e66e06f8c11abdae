"""Hindsight replay with the "future" strategy (Andrychowicz et al. 2017)."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from paddle_sac.randomness import Stream
from paddle_sac.replay import walks
from paddle_sac.replay.batch import Batch
from paddle_sac.replay.buffer import ReplayBuffer
from paddle_sac.replay.sampling import Gatherer

_HORIZON = 200  # steps ahead in which a goal is looked for


class Goals(Protocol):
    def achieved(self, frames: NDArray[Any]) -> NDArray[np.float32]: ...
    def desired(self, frames: NDArray[Any]) -> NDArray[np.float32]: ...
    def rewards(self, achieved: NDArray[np.float32], desired: NDArray[np.float32]) -> NDArray[np.float32]: ...


class HindsightGatherer(Gatherer):
    """Pretends, for a `share` of the rows, that a goal reached later in the episode was the aim."""

    def __init__(
        self, replay: ReplayBuffer, n_step: int, stack: int, goals: Goals, share: float, rng: Stream
    ) -> None:
        super().__init__(replay, n_step, stack)
        self._goals, self._share, self._rng = goals, share, rng

    def gather(self, rows: walks.Rows) -> Batch:
        batch, replay, goals = super().gather(rows), self._replay, self._goals
        chosen = np.flatnonzero(self._rng.random(len(rows)) < self._share)
        if not len(chosen):
            return batch
        rows, achieved = rows[chosen], goals.achieved(replay.frames)
        aims = achieved[walks.futures(replay.links, rows, self._rng.random(len(rows)), _HORIZON)]
        goals.desired(batch.frames)[:, chosen] = aims[:, None]

        places = walks.paths(replay.links, rows, self._n_step)
        taken, rewards = places >= 0, np.zeros(places.shape, np.float32)
        rewards[taken] = goals.rewards(achieved[places[taken]], aims.repeat(taken.sum(1), axis=0))
        rewards[:, 1:] *= replay.payoffs[places[:, :-1], 1].cumprod(1)
        batch.reward[chosen, 0] = rewards.sum(1)
        return batch
