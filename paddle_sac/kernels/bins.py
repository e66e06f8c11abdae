"""Distributions over evenly spaced bins from `low` to `high`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import paddle
from paddle import Tensor
from paddle.nn import functional

from paddle_sac.kernels.compiler import Floats, helper
from paddle_sac.kernels.elementary import ONE, ZERO, exp
from paddle_sac.kernels.intrinsics import at, is_given, larger
from paddle_sac.kernels.per_row import RowJob, reduce_rows, rows_at
from paddle_sac.kernels.pool import Task, share_of
from paddle_sac.kernels.recycling import empty
from paddle_sac.kernels.tensors import kernels_can_read, require_shape, to_tensor

_SOFTMAX_COST = 64


def expectation(logits: Tensor, low: float, high: float) -> Tensor:
    """The mean bin under softmax(logits)."""
    if kernels_can_read(logits):
        return reduce_rows(_expectation, logits, _SOFTMAX_COST, bounds=(low, high))
    centres = to_tensor(np.linspace(low, high, logits.shape[-1]), like=logits)
    return (functional.softmax(logits) * centres).sum(-1, keepdim=True)


def cross_entropy(logits: Tensor, target: Tensor) -> Tensor:
    """Of [members, rows, bins] logits against a constant [rows, bins] distribution."""
    require_shape(target, list(logits.shape[-2:]), "the target distribution")
    if kernels_can_read(logits, target):
        return reduce_rows(_cross_entropy, logits, _SOFTMAX_COST, target)
    return -(target * functional.log_softmax(logits)).sum(-1, keepdim=True)


def spread_over_bins(points: Tensor, masses: Tensor, low: float, high: float, bins: int) -> Tensor:
    """Share each point's mass between the bins on either side of it, keeping all of it. No gradient."""
    rows, count = points.shape
    require_shape(masses, [rows, count], "the points' masses")
    positions = (points - low) * ((bins - 1) / (high - low))
    if kernels_can_read(positions, masses):
        result = empty([rows, bins])
        _spread(_SpreadJob(rows, count, bins, positions.data_ptr(), masses.data_ptr(), result.data_ptr()))
        return result
    distances = positions.clip(0, bins - 1).unsqueeze(-1) - to_tensor(np.arange(bins), like=points)
    shares = functional.relu(1 - distances.abs())
    return paddle.matmul(masses.unsqueeze(1), shares).squeeze(1) + 0 * positions.sum(
        -1, keepdim=True
    )  # keeps NaN


@helper
def _softmax(logits: Floats, width: int, probabilities: Floats) -> np.float32:
    """Fill in the probabilities, and return the log of their normaliser."""
    highest, total = logits[0], ZERO
    for index in range(width):
        highest = larger(highest, logits[index])
    for index in range(width):
        probabilities[index] = exp(logits[index] - highest)
        total += probabilities[index]
    inverse = ONE / total
    for index in range(width):
        probabilities[index] *= inverse
    return highest + np.log(total)


@Task
def _expectation(jobs: Sequence[RowJob], part: int, parts: int, probabilities: Floats) -> None:
    job = jobs[0]
    low, spacing = np.float32(job.low), np.float32((job.high - job.low) / (job.width - 1))
    start, end = share_of(job.rows, part, parts)
    for row in range(start, end):
        logits, _, gradient = rows_at(job, row)
        _softmax(logits, job.width, probabilities)
        mean = ZERO
        for index in range(job.width):
            mean += probabilities[index] * (low + spacing * np.float32(index))
        if is_given(job.gradient):
            incoming = job.results[row]
            for index in range(job.width):
                gradient[index] = incoming * probabilities[index] * (low + spacing * np.float32(index) - mean)
        else:
            job.results[row] = mean


@Task
def _cross_entropy(jobs: Sequence[RowJob], part: int, parts: int, probabilities: Floats) -> None:
    job = jobs[0]
    start, end = share_of(job.rows, part, parts)
    for row in range(start, end):
        logits, target, gradient = rows_at(job, row)
        log_normaliser, loss, mass = _softmax(logits, job.width, probabilities), ZERO, ZERO
        for index in range(job.width):
            loss += target[index] * (log_normaliser - logits[index])
            mass += target[index]
        if is_given(job.gradient):
            incoming = job.results[row]
            for index in range(job.width):
                gradient[index] = incoming * (mass * probabilities[index] - target[index])
        else:
            job.results[row] = loss


class _SpreadJob(NamedTuple):
    rows: int
    points: int
    bins: int
    positions: Floats
    masses: Floats
    result: Floats


@Task
def _spread(jobs: Sequence[_SpreadJob], part: int, parts: int, scratch: Floats) -> None:
    job = jobs[0]
    for index in range(job.rows * job.bins):
        job.result[index] = ZERO
    for row in range(job.rows):
        bins = at(job.result, row * job.bins)
        for index in range(row * job.points, (row + 1) * job.points):
            position, mass = job.positions[index], job.masses[index]
            if not np.isfinite(position):
                bins[0] = np.nan
                continue
            position = min(max(position, ZERO), np.float32(job.bins - 1))
            below = min(int(position), job.bins - 2)
            upper_share = position - np.float32(below)
            bins[below] += mass * (ONE - upper_share)
            bins[below + 1] += mass * upper_share
