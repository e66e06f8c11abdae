"""Running means and deviations."""

from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

LIMIT = np.float32(10)  # deviations; a feature that was constant so far would otherwise explode
_LEAST_VARIANCE = 1e-16
_MEAN, _SQUARES = 0, 1


@numba.njit(cache=True)
def _absorb(rows: NDArray[Any], count: int, sums: NDArray[np.float64], affine: NDArray[np.float32]) -> None:
    """Welford's update."""
    for row in rows:
        count += 1
        for column, value in enumerate(row):
            step = value - sums[_MEAN, column]
            sums[_MEAN, column] += step / count
            sums[_SQUARES, column] += step * (value - sums[_MEAN, column])
    for column in range(sums.shape[1] if count else 0):
        affine[0, column] = sums[_MEAN, column]
        affine[1, column] = 1 / np.sqrt(sums[_SQUARES, column] / count + _LEAST_VARIANCE)


@numba.njit(cache=True)
def _standardise(rows: NDArray[np.float32], affine: NDArray[np.float32]) -> NDArray[np.float32]:
    result = np.empty_like(rows)
    for row in range(rows.shape[0]):
        for column in range(rows.shape[1]):
            value = (rows[row, column] - affine[0, column]) * affine[1, column]
            result[row, column] = LIMIT if value > LIMIT else -LIMIT if value < -LIMIT else value
    return result


class RunningMoments:
    """Of each column, over all rows seen. Until there is one, the mean is 0 and the deviation 1.

    `affine` has two rows: the means, and the inverse deviations.
    """

    def __init__(self, size: int) -> None:
        self._size = size
        self.load_state_dict({"count": 0, "mean": np.zeros(size), "squares": np.zeros(size)})

    @property
    def std(self) -> NDArray[np.float32]:
        return 1 / self.affine[1]

    def update(self, rows: NDArray[Any]) -> None:
        rows = rows.reshape(-1, self._size)
        _absorb(rows, self.count, self._sums, self.affine)
        self.count += len(rows)

    def standardise(self, values: NDArray[np.float32]) -> NDArray[np.float32]:
        return _standardise(values.reshape(-1, self._size), self.affine).reshape(values.shape)

    def state_dict(self) -> dict[str, Any]:
        return {"count": self.count, "mean": self._sums[_MEAN].copy(), "squares": self._sums[_SQUARES].copy()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._sums = np.array([state["mean"], state["squares"]], np.float64).reshape(2, self._size)
        self.affine = np.array([np.zeros(self._size), np.ones(self._size)], np.float32)
        self.count = int(state["count"])
        if self.count:
            _absorb(np.empty((0, self._size), np.float32), self.count, self._sums, self.affine)
