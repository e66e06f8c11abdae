"""Quantile regression."""

from collections.abc import Sequence

import numpy as np
import paddle
from paddle import Tensor

from paddle_sac.kernels.compiler import Floats
from paddle_sac.kernels.elementary import HALF, ONE, ZERO
from paddle_sac.kernels.intrinsics import is_given
from paddle_sac.kernels.per_row import RowJob, reduce_rows, rows_at
from paddle_sac.kernels.pool import Task, share_of
from paddle_sac.kernels.tensors import kernels_can_read, to_tensor


def sort_rows(values: Tensor) -> Tensor:
    """Ascending along the last axis. No gradient."""
    values = values.contiguous()
    if kernels_can_read(values):
        return to_tensor(np.sort(values.numpy()), like=values)
    return paddle.sort(values)


def quantile_huber_loss(quantiles: Tensor, target: Tensor) -> Tensor:
    """The mean over each pair of a row's quantiles and its constant [rows, samples] targets."""
    if kernels_can_read(quantiles, target):
        return reduce_rows(_quantile_huber, quantiles, 12 * target.shape[-1], target)
    count = quantiles.shape[-1]
    levels = to_tensor((np.arange(count)[:, None] + 0.5) / count, like=quantiles)
    errors = target.unsqueeze(-2) - quantiles.unsqueeze(-1)
    slopes = errors.detach().clip(-1, 1)
    huber = slopes * (errors - 0.5 * slopes)
    tilt = (levels - (errors < 0).astype(errors.dtype)).abs()
    return (tilt * huber).mean([-2, -1]).unsqueeze(-1)


@Task
def _quantile_huber(jobs: Sequence[RowJob], part: int, parts: int, scratch: Floats) -> None:
    job = jobs[0]
    per_pair = ONE / np.float32(job.width * job.target_width)
    start, end = share_of(job.rows, part, parts)
    for row in range(start, end):
        quantiles, target, gradient = rows_at(job, row)
        loss = ZERO
        for index in range(job.width):
            level, pull = (np.float32(index) + HALF) / np.float32(job.width), ZERO
            for sample in range(job.target_width):
                error = target[sample] - quantiles[index]
                slope = ONE if error > ONE else -ONE if error < -ONE else error
                tilted = slope * (ONE - level if error < ZERO else level)
                loss += tilted * (error - HALF * slope)
                pull += tilted
            if is_given(job.gradient):
                gradient[index] = -pull * per_pair * job.results[row]
        if not is_given(job.gradient):
            job.results[row] = loss * per_pair
