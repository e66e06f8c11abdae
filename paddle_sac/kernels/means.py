"""Averages that are read and never differentiated: losses, and the entropy."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from paddle import Tensor

from paddle_sac.kernels.compiler import Floats
from paddle_sac.kernels.pool import Task
from paddle_sac.kernels.recycling import empty
from paddle_sac.kernels.tensors import kernels_can_read


def mean_over_rows(values: Tensor, plus: float = 0.0) -> Tensor:
    """The sum of [..., rows, width] `values` divided by the rows, and `plus`, as a scalar."""
    shape = values.shape
    if not kernels_can_read(values):
        return values.detach().sum() / shape[-2] + plus
    result = empty(())
    _mean((math.prod(shape), shape[-2], values.data_ptr(), plus, result.data_ptr()))
    return result


class _Job(NamedTuple):
    size: int
    rows: int
    values: Floats
    plus: float
    result: Floats


@Task
def _mean(jobs: Sequence[_Job], part: int, parts: int, scratch: Floats) -> None:
    job, total = jobs[0], 0.0
    for index in range(job.size):
        total += job.values[index]
    job.result[0] = total / job.rows + job.plus
