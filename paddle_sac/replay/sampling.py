"""Drawing batches from the replay."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from paddle_sac.randomness import Stream
from paddle_sac.replay import walks
from paddle_sac.replay.buffer import ReplayBuffer


class Batch(NamedTuple):
    """`frames` is [2, batch, stack, frame]: before, then after. The rest are [batch, width]."""

    frames: NDArray[Any]
    action: NDArray[np.float32]
    reward: NDArray[np.float32]
    discount: NDArray[np.float32]
    weight: NDArray[np.float32] | None = None


class UniformSampler:
    """Every transition alike, with its n-step return."""

    def __init__(self, replay: ReplayBuffer, n_step: int, stack: int, rng: Stream) -> None:
        self.replay = replay
        self._n_step, self._stack, self._rng = n_step, stack, rng

    def sample(self, size: int) -> Batch:
        return self.gather(self.draw(size))

    def draw(self, size: int) -> walks.Rows:
        replay, seed = self.replay, self._rng.bit_generator.random_raw() >> 1
        if replay.total == 0:
            raise ValueError("the replay is empty")
        return walks.draw_rows(replay.links, replay.oldest, replay.total, self._stack, size, seed)

    def gather(self, rows: walks.Rows) -> Batch:
        replay = self.replay
        actions, frames, sums = walks.follow(replay.links, replay.payoffs, rows, self._n_step, self._stack)
        return Batch(replay.frames.take(frames, axis=0), replay.actions.take(actions, axis=0), sums[0], sums[1])

    def state_dict(self) -> dict[str, Any]:
        return {"rng": self._rng.state_dict()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._rng.load_state_dict(state["rng"])
