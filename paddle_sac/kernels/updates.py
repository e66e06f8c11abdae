"""In-place changes to parameters: Adam's step, and the blend into a target network."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import paddle
from paddle import Tensor

from paddle_sac.kernels.compiler import Floats
from paddle_sac.kernels.elementary import ZERO
from paddle_sac.kernels.intrinsics import at
from paddle_sac.kernels.pool import Task, share_of
from paddle_sac.kernels.tensors import kernels_can_read, require_shape

# Dead units' moments would decay into denormals, on which processors crawl.
_NEGLIGIBLE = np.float32(1e-30)
_COST_PER_ELEMENT = 16  # in multiply-adds of a matrix product


class AdamStep(NamedTuple):
    """One step's coefficients, with the bias corrections folded into `rate` and `epsilon`."""

    rate: float
    beta1: float
    beta2: float
    epsilon: float
    gradient_scale: float = 1.0
    gradient_limit: float = math.inf


def adam_update(weights: Tensor, gradient: Tensor, mean: Tensor, square: Tensor, step: AdamStep) -> None:
    """Move `weights` and the running `mean` and `square` of their gradient."""
    if kernels_can_read(weights, gradient, mean, square):
        shape = weights.shape
        for tensor in (gradient, mean, square):
            require_shape(tensor, shape, "a gradient or its moment")
        size = math.prod(shape)
        job = _AdamJob(
            size, weights.data_ptr(), gradient.data_ptr(), mean.data_ptr(), square.data_ptr(), *step
        )
        _adam(job, work=size * _COST_PER_ELEMENT)
        return
    with paddle.no_grad():
        gradient = gradient * step.gradient_scale
        if math.isfinite(step.gradient_limit):
            gradient = gradient.clip(-step.gradient_limit, step.gradient_limit)
        paddle.assign(step.beta1 * mean + (1 - step.beta1) * gradient, mean)
        paddle.assign(step.beta2 * square + (1 - step.beta2) * gradient.square(), square)
        paddle.assign(weights - step.rate * mean / (square.sqrt() + step.epsilon), weights)


def blend(target: Tensor, source: Tensor, decay: float) -> None:
    """target = decay * target + (1 - decay) * source."""
    if decay and kernels_can_read(target, source):
        shape = target.shape
        require_shape(source, shape, "a parameter")
        size = math.prod(shape)
        _blend(_BlendJob(size, target.data_ptr(), source.data_ptr(), decay), work=size * _COST_PER_ELEMENT)
        return
    with paddle.no_grad():
        paddle.assign(target + (1 - decay) * (source - target) if decay else source.detach(), target)


class _AdamJob(NamedTuple):
    size: int
    weights: Floats
    gradient: Floats
    mean: Floats
    square: Floats
    rate: float
    beta1: float
    beta2: float
    epsilon: float
    gradient_scale: float
    gradient_limit: float


@Task
def _adam(jobs: Sequence[_AdamJob], part: int, parts: int, scratch: Floats) -> None:
    job = jobs[0]
    start, end = share_of(job.size, part, parts)
    weights, gradients = at(job.weights, start), at(job.gradient, start)
    means, squares = at(job.mean, start), at(job.square, start)
    rate, epsilon = np.float32(job.rate), np.float32(job.epsilon)
    beta1, beta2 = np.float32(job.beta1), np.float32(job.beta2)
    gain1, gain2 = np.float32(1 - job.beta1), np.float32(1 - job.beta2)
    scale, limit = np.float32(job.gradient_scale), np.float32(job.gradient_limit)
    for index in range(end - start):
        gradient = gradients[index] * scale
        gradient = limit if gradient > limit else -limit if gradient < -limit else gradient
        mean = beta1 * means[index] + gain1 * gradient
        square = beta2 * squares[index] + gain2 * gradient * gradient
        means[index] = ZERO if abs(mean) < _NEGLIGIBLE else mean
        squares[index] = ZERO if square < _NEGLIGIBLE else square
        weights[index] -= rate * mean / (np.sqrt(square) + epsilon)


class _BlendJob(NamedTuple):
    size: int
    target: Floats
    source: Floats
    decay: float


@Task
def _blend(jobs: Sequence[_BlendJob], part: int, parts: int, scratch: Floats) -> None:
    job = jobs[0]
    start, end = share_of(job.size, part, parts)
    target, source = at(job.target, start), at(job.source, start)
    share = np.float32(1 - job.decay)
    for index in range(end - start):
        target[index] += share * (source[index] - target[index])
