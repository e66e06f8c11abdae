"""Batches for a recurrent policy: runs of transitions, with the history before them."""

from paddle_sac.randomness import Stream
from paddle_sac.replay import walks
from paddle_sac.replay.batch import Batch, History
from paddle_sac.replay.buffer import ReplayBuffer
from paddle_sac.replay.sampling import Gatherer


class SequenceGatherer(Gatherer):
    """The rows that it is given anchor the runs; the batch has as many transitions."""

    def __init__(self, replay: ReplayBuffer, n_step: int, length: int, burn_in: int, rng: Stream) -> None:
        super().__init__(replay, n_step, stack=1)
        self._length, self._burn_in, self._rng = length, burn_in, rng

    def gather(self, rows: walks.Rows) -> Batch:
        replay, phases = self._replay, self._rng.integers(self._length, size=len(rows))
        rows, places, where = walks.windows(
            replay.links, rows, phases, replay.oldest, self._length, self._burn_in, self._n_step
        )
        history = History(replay.actions[places.T], where[1:] * len(places) + where[0])
        return super().gather(rows)._replace(frames=replay.frames[places.T][:, :, None], history=history)
