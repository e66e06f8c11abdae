"""What a policy carries from one step of an episode to the next."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from paddle_sac.errors import UserError


class Memory:
    """Named arrays with a row for each episode in progress."""

    def __init__(self) -> None:
        self._arrays: dict[str, NDArray[Any]] = {}
        self._fresh: set[int] = set()

    def restart(self, row: int) -> None:
        self._fresh.add(row)

    def recall(self, name: str, at_start: NDArray[Any]) -> NDArray[Any]:
        """What `keep` was given, with the rows of `at_start` for episodes that have just begun."""
        kept = self._arrays.get(name, at_start)
        if len(kept) != len(at_start):
            raise UserError(
                f"the policy is following {len(kept)} episodes, not {len(at_start)}. Call reset() first."
            )
        if self._fresh:
            fresh, kept = list(self._fresh), kept.copy()
            kept[fresh] = at_start[fresh]
        return kept

    def keep(self, name: str, values: NDArray[Any]) -> None:
        self._arrays[name] = values

    def end_step(self) -> None:
        self._fresh.clear()

    def stacked(self, frames: NDArray[Any], depth: int) -> NDArray[Any]:
        """`frames` after those before them. An episode's first frame stands in for missing ones."""
        newest = frames[:, None]
        if depth == 1:
            return newest
        stack = np.concatenate([self.recall("frames", newest.repeat(depth - 1, axis=1)), newest], axis=1)
        self.keep("frames", stack[:, 1:])
        return stack

    def state_dict(self) -> dict[str, Any]:
        return {"arrays": dict(self._arrays), "fresh": sorted(self._fresh)}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._arrays, self._fresh = dict(state["arrays"]), set(state["fresh"])
