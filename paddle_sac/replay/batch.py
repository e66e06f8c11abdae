"""What an update is given."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class History(NamedTuple):
    """For a recurrent policy, whose frames are [time, sequences, 1, frame].

    `actions` led to those frames. `positions` is [2, batch]: where each transition starts and ends,
    counting along the first two axes.
    """

    actions: NDArray[np.float32]
    positions: NDArray[np.int64]


class Batch(NamedTuple):
    """`frames` is [2, batch, stack, frame]: before, then after. The next three are [batch, width]."""

    frames: NDArray[Any]
    action: NDArray[np.float32]
    reward: NDArray[np.float32]
    discount: NDArray[np.float32]
    rows: NDArray[np.int64] | None = None
    weight: NDArray[np.float32] | None = None
    history: History | None = None
