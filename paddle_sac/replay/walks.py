"""Compiled walks along the replay's links. A transition is named by the row at which it arrives."""

import numba
import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.int64]

_BEFORE, _AFTER = 0, 1
_MOST_DRAWS = 1_000_000
_NARROWEST_WINDOW = 2_500


@numba.njit(cache=True)
def is_whole(links: Rows, row: int, oldest: int, stack: int) -> bool:
    """Whether `row` ends a transition whose stacked frames are all still there."""
    for depth in range(stack):
        row = links[row % len(links), _BEFORE]
        if row < oldest:
            return row < 0 and depth > 0
    return True


@numba.njit(cache=True)
def _split_mix(seed: int, draw: int) -> np.uint64:
    """The random bits that SplitMix64 gives at this draw."""
    state = np.uint64(seed) + np.uint64(draw + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@numba.njit(cache=True)
def draw_rows(links: Rows, oldest: int, total: int, stack: int, count: int, recent: int, seed: int) -> Rows:
    """Whole transitions, each uniform in a window of the newest rows.

    The window is the whole replay, except that each of the first `recent` has a log-uniform width.
    """
    rows, found, kept = np.empty(count, np.int64), 0, total - oldest
    for draw in range(_MOST_DRAWS + 100 * count):
        window = kept
        if found < recent and kept > _NARROWEST_WINDOW:
            window = int(kept * (_NARROWEST_WINDOW / kept) ** (_split_mix(~seed, draw) / 2.0**64))
        rows[found] = total - window + np.int64(_split_mix(seed, draw) % np.uint64(window))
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


@numba.njit(cache=True)
def are_whole(links: Rows, rows: Rows, oldest: int, stack: int) -> NDArray[np.bool_]:
    return np.array([is_whole(links, row, oldest, stack) for row in rows])


@numba.njit(cache=True)
def paths(links: Rows, rows: Rows, length: int) -> Rows:
    """The places of each row and of those after it in its episode; -1 past the end."""
    places = np.full((len(rows), length), -1)
    for index, row in enumerate(rows):
        for step in range(length):
            places[index, step] = row % len(links)
            row = links[places[index, step], _AFTER]
            if row < 0:
                break
    return places


@numba.njit(cache=True)
def futures(links: Rows, rows: Rows, shares: NDArray[np.float64], horizon: int) -> Rows:
    """The place that lies each share of the way from a row to its episode's end, or the horizon."""
    chosen, path = np.empty_like(rows), np.empty(horizon, np.int64)
    for index, row in enumerate(rows):
        length = 0
        while row >= 0 and length < horizon:
            path[length] = row % len(links)
            row, length = links[path[length], _AFTER], length + 1
        chosen[index] = path[int(shares[index] * length)]
    return chosen


@numba.njit(cache=True)
def windows(
    links: Rows, anchors: Rows, phases: Rows, oldest: int, length: int, burn_in: int, n_step: int
) -> tuple[Rows, Rows, Rows]:
    """Runs of up to `length` transitions, each from `phase` before its anchor, until a batch is full.

    Gives the transitions; the places to read, [sequences, time], with the last repeated as padding;
    and each transition's sequence, starting time and ending time, [3, batch].
    """
    capacity, size = len(links), len(anchors)
    rows, where = np.empty(size, np.int64), np.empty((3, size), np.int64)
    places = np.empty((size, burn_in + length + n_step), np.int64)
    found = sequence = longest = 0
    while found < size:
        row, anchor_time, phase = anchors[sequence], 0, phases[sequence]
        while anchor_time <= phase + burn_in and links[row % capacity, _BEFORE] >= oldest:
            row, anchor_time = links[row % capacity, _BEFORE], anchor_time + 1
        first, start, last = found, anchor_time - phase, 0
        for time in range(places.shape[1]):
            places[sequence, time] = row % capacity
            if last == time and max(start, 1) <= time < start + length and found < size:
                rows[found], where[0, found], where[1, found] = row, sequence, time - 1
                found += 1
            if links[row % capacity, _AFTER] >= 0:
                row, last = links[row % capacity, _AFTER], last + 1
        for index in range(first, found):
            where[2, index] = min(where[1, index] + n_step, last)
            longest = max(longest, where[2, index] + 1)
        sequence += 1
    return rows, places[:sequence, :longest], where
