"""Compiled walks along the replay's links. A transition is named by the row at which it arrives."""

import numba
import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.int64]

_BEFORE, _AFTER = 0, 1
_MOST_DRAWS = 1_000_000


@numba.njit(cache=True)
def is_whole(links: Rows, row: int, oldest: int, stack: int) -> bool:
    """Whether `row` ends a transition whose stacked frames are all still there."""
    for depth in range(stack):
        row = links[row % len(links), _BEFORE]
        if row < oldest:
            return row < 0 and depth > 0
    return True


@numba.njit(cache=True)
def draw_rows(links: Rows, oldest: int, total: int, stack: int, count: int, seed: int) -> Rows:
    """Whole transitions, uniformly. SplitMix64 stretches `seed` over the draws."""
    rows, state, found = np.empty(count, np.int64), np.uint64(seed), 0
    for _ in range(_MOST_DRAWS + 100 * count):
        state += np.uint64(0x9E3779B97F4A7C15)
        bits = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        rows[found] = oldest + np.int64((bits ^ (bits >> np.uint64(31))) % np.uint64(total - oldest))
        found += is_whole(links, rows[found], oldest, stack)
        if found == count:
            return rows
    raise ValueError("the replay holds no whole transition")


@numba.njit(cache=True)
def follow(
    links: Rows, payoffs: NDArray[np.float32], rows: Rows, n_step: int, stack: int
) -> tuple[Rows, Rows, NDArray[np.float32]]:
    """Follow each transition for up to `n_step` steps, stopping where its episode does.

    Gives the places of its action, [batch]; of the frames before and after, [2, batch, stack]; and
    the discounted reward and remaining discount, [2, batch, 1].
    """
    capacity = len(links)
    actions = rows % capacity
    frames = np.empty((2, len(rows), stack), np.int64)
    sums = np.empty((2, len(rows), 1), np.float32)
    for index, first in enumerate(actions):
        last, reward, discount = first, payoffs[first, 0], payoffs[first, 1]
        for _ in range(n_step - 1):
            if links[last, _AFTER] < 0:
                break
            last = links[last, _AFTER] % capacity
            reward += discount * payoffs[last, 0]
            discount *= payoffs[last, 1]
        sums[0, index, 0], sums[1, index, 0] = reward, discount
        frames[0, index, -1], frames[1, index, -1] = links[first, _BEFORE] % capacity, last
        for side in range(2):
            for depth in range(stack - 1, 0, -1):
                place = frames[side, index, depth]
                before = links[place, _BEFORE]
                frames[side, index, depth - 1] = place if before < 0 else before % capacity
    return actions, frames, sums
