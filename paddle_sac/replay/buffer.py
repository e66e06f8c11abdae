"""Where experience is kept."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

NO_ROW = -1


class ReplayBuffer:
    """A ring with one row for each observation, so that no frame is stored twice.

    A row has a frame and, unless it begins an episode, the action, reward and discount of the
    transition that arrived there. Rows are numbered from the start of the run and linked within
    their episode, so streams may interleave in any order and no walk can cross a reset.
    """

    def __init__(
        self, capacity: int, frame_size: int, frame_dtype: DTypeLike, action_size: int, streams: int = 1
    ) -> None:
        self.capacity = capacity
        self.row_bytes = self.bytes_per_row(frame_size, frame_dtype, action_size)
        self.frames: NDArray[Any] = np.zeros((capacity, frame_size), frame_dtype)
        self.actions = np.zeros((capacity, action_size), np.float32)
        self.payoffs = np.zeros((capacity, 2), np.float32)  # reward, discount
        self.links = np.zeros((capacity, 2), np.int64)  # the rows before and after
        self.total = 0
        self.latest = [NO_ROW] * streams

    @staticmethod
    def bytes_per_row(frame_size: int, frame_dtype: DTypeLike, action_size: int) -> int:
        return frame_size * np.dtype(frame_dtype).itemsize + 4 * action_size + 2 * 4 + 2 * 8

    @property
    def oldest(self) -> int:
        return max(self.total - self.capacity, 0)

    def begin(self, stream: int, frame: NDArray[Any]) -> None:
        """Start an episode."""
        self.latest[stream] = NO_ROW
        self.add(stream, 0.0, 0.0, 0.0, frame)

    def add(self, stream: int, action: Any, reward: float, discount: float, frame: NDArray[Any]) -> None:
        """Continue an episode. `discount` applies to all that follows: 0 after termination."""
        row, previous = self.total, self.latest[stream]
        place = row % self.capacity
        self.frames[place] = frame
        self.actions[place] = action
        self.payoffs[place] = reward, discount
        self.links[place] = previous, NO_ROW
        self.total += 1
        self.latest[stream] = row
        if previous >= self.oldest:
            self.links[previous % self.capacity, 1] = row

    def export_rows(self, start: int, end: int) -> dict[str, Any]:
        """All of these rows that will never change."""
        places = np.arange(start, end) % self.capacity
        return {
            "start": start,
            "frames": self.frames[places],
            "actions": self.actions[places],
            "payoffs": self.payoffs[places],
            "previous": self.links[places, 0],
        }

    def import_rows(self, exported: dict[str, Any]) -> None:
        """Put back exported rows, oldest first, once `load_state_dict` has run."""
        rows = exported["start"] + np.arange(len(exported["previous"]))
        kept = rows >= self.oldest
        rows, previous = rows[kept], exported["previous"][kept]
        if (previous >= rows).any():
            raise ValueError("a row follows a later one")
        places = rows % self.capacity
        self.frames[places] = exported["frames"][kept]
        self.actions[places] = exported["actions"][kept]
        self.payoffs[places] = exported["payoffs"][kept]
        self.links[places, 0], self.links[places, 1] = previous, NO_ROW
        linked = previous >= self.oldest
        self.links[previous[linked] % self.capacity, 1] = rows[linked]

    def state_dict(self) -> dict[str, Any]:
        return {"total": self.total, "latest": self.latest}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.total, self.latest = state["total"], list(state["latest"])
