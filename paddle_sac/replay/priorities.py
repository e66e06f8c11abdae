"""Proportional prioritised replay (Schaul et al. 2016)."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from paddle_sac.randomness import Stream
from paddle_sac.replay import walks
from paddle_sac.replay.buffer import ReplayBuffer
from paddle_sac.replay.sampling import Picker

_FAN_OUT = 8  # a node's children share a cache line
_LEAST_ERROR = 1e-3
_MOST_ROUNDS = 1000

Tree = NDArray[np.float64]


@numba.njit(cache=True)
def _assign(tree: Tree, levels: walks.Rows, places: walks.Rows, priorities: Tree) -> None:
    """Sums are made afresh, never adjusted, so the tree depends on its leaves alone."""
    nodes = places.copy()
    for index, node in enumerate(nodes):
        tree[node] = priorities[index]
    for level in range(1, len(levels)):
        for index in range(len(nodes)):
            nodes[index] //= _FAN_OUT
            first, total = levels[level - 1] + nodes[index] * _FAN_OUT, 0.0
            for child in range(_FAN_OUT):
                total += tree[first + child]
            tree[levels[level] + nodes[index]] = total


@numba.njit(cache=True)
def _locate(tree: Tree, levels: walks.Rows, shares: Tree) -> walks.Rows:
    """The leaf at each share of the total. One level at a time, so that cache misses overlap."""
    masses, nodes = shares * tree[levels[-1]], np.zeros(len(shares), np.int64)
    for level in range(len(levels) - 2, -1, -1):
        for index in range(len(nodes)):
            first, mass, running, passed, chosen = (
                levels[level] + nodes[index] * _FAN_OUT,
                masses[index],
                0.0,
                0.0,
                0,
            )
            for child in range(_FAN_OUT - 1):
                running += tree[first + child]
                chosen += running <= mass
                passed = running if running <= mass else passed
            nodes[index], masses[index] = nodes[index] * _FAN_OUT + chosen, mass - passed
    return nodes


class PrioritizedPicker(Picker):
    """P(row) is proportional to error ** exponent. A new row has the highest priority seen."""

    def __init__(
        self, replay: ReplayBuffer, stack: int, rng: Stream, exponent: float, importance: float
    ) -> None:
        super().__init__(replay, stack, rng)
        self._exponent, self._importance = exponent, importance
        sizes = [-(-replay.capacity // _FAN_OUT) * _FAN_OUT]
        while sizes[-1] > _FAN_OUT:
            sizes.append(-(-sizes[-1] // _FAN_OUT**2) * _FAN_OUT)
        self._levels = np.cumsum([0, *sizes])
        self._tree = np.zeros(self._levels[-1] + 1)
        self._highest, self._known = 1.0, 0

    def pick(self, size: int) -> tuple[walks.Rows, NDArray[np.float32]]:
        replay = self._replay
        self._set(np.arange(max(self._known, replay.oldest), replay.total), self._highest)
        self._known = replay.total
        places = np.empty(size, np.int64)
        missing = np.arange(size)
        for _ in range(_MOST_ROUNDS):
            places[missing] = _locate(self._tree, self._levels, self._rng.random(len(missing)))
            rows = replay.oldest + (places - replay.oldest) % replay.capacity
            whole = walks.are_whole(replay.links, rows, replay.oldest, self._stack)
            priorities = self._tree[places]
            missing = np.flatnonzero(~whole | (priorities == 0))  # rounding can land on an empty leaf
            if not len(missing):
                return rows, ((priorities.min() / priorities) ** self._importance).astype(np.float32)[:, None]
            self._set(rows[~whole], 0.0)
        raise ValueError("the replay holds no whole transition")

    def report(self, rows: walks.Rows, errors: Callable[[], NDArray[np.float32]]) -> None:
        priorities = (errors() + np.float32(_LEAST_ERROR)) ** np.float32(self._exponent)
        self._highest = max(self._highest, float(priorities.max()))
        self._set(rows, priorities)

    def _set(self, rows: walks.Rows, priorities: Any) -> None:
        _assign(
            self._tree, self._levels, rows % self._replay.capacity, np.full(len(rows), priorities, np.float64)
        )

    def state_dict(self) -> dict[str, Any]:
        leaves = self._tree[: min(self._known, self._replay.capacity)].astype(np.float32)
        return {"priorities": leaves, "highest": self._highest, "known": self._known}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._set(np.arange(len(state["priorities"])), state["priorities"])
        self._highest, self._known = state["highest"], state["known"]
