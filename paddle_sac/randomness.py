"""Random streams: each derived from the run's seed, and saved with the run."""

from enum import IntEnum, auto
from typing import Any

import numpy as np


class Purpose(IntEnum):
    """Streams are apart so that, say, evaluating cannot change what is learned."""

    LEARNER = auto()
    REPLAY = auto()
    WARMUP = auto()
    EPISODE = auto()
    EVALUATION = auto()
    CURIOSITY = auto()
    WORKER = auto()


def derive_seed(seed: int, purpose: Purpose, *indices: int) -> int:
    sequence = np.random.SeedSequence(seed, spawn_key=(purpose, *indices))
    return int(sequence.generate_state(1)[0]) >> 1  # some simulators take only 31 bits


class Stream(np.random.Generator):
    """A NumPy generator. Unlike Paddle's, it belongs to one run and is the same on every device."""

    def __init__(self, seed: int | None = None) -> None:
        super().__init__(np.random.PCG64(seed))

    def __deepcopy__(self, memo: dict[int, Any]) -> "Stream":
        return self  # a target network draws from its original's stream

    def state_dict(self) -> dict[str, Any]:
        return dict(self.bit_generator.state)

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.bit_generator.state = state
