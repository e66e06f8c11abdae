"""The tanh-squashed Gaussian draw, with its log-probability."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import paddle
from numpy.typing import NDArray
from paddle import Tensor
from paddle.autograd import PyLayer
from paddle.nn.functional import softplus

from paddle_sac.kernels.compiler import Floats
from paddle_sac.kernels.elementary import HALF, TWO, ZERO, exp, log1p_unit, tanh_and_slope
from paddle_sac.kernels.memory import address_of, whole_lines
from paddle_sac.kernels.pool import Task
from paddle_sac.kernels.recycling import empty
from paddle_sac.kernels.tensors import incoming, kernels_can_read, require_shape, to_tensor

_HALF_LOG_2PI = 0.5 * math.log(2 * math.pi)
_LOG_2 = math.log(2)
_CONSTANT_TERMS = np.float32(-_HALF_LOG_2PI - 2 * _LOG_2)


def squashed_gaussian(mean: Tensor, log_std: Tensor, noise: NDArray[np.float32]) -> tuple[Tensor, Tensor]:
    """tanh(mean + std * noise), and its log-density summed over the last axis."""
    if not kernels_can_read(mean, log_std) or log_std.shape != mean.shape:
        return _definition(mean, log_std, to_tensor(noise, like=mean))
    require_shape(mean, list(noise.shape), "the policy's mean")
    noise = np.ascontiguousarray(noise, np.float32)
    if paddle.is_grad_enabled():
        return _Draw.apply(mean, log_std, noise)
    return _draw(mean, log_std, noise)[:2]


def _definition(mean: Tensor, log_std: Tensor, noise: Tensor) -> tuple[Tensor, Tensor]:
    unsquashed = mean + log_std.exp() * noise
    log_density = -0.5 * noise.square() - log_std - _HALF_LOG_2PI
    log_slope = 2 * (_LOG_2 - unsquashed - softplus(-2 * unsquashed))  # log(1 - tanh^2), stably
    return unsquashed.tanh(), (log_density - log_slope).sum(-1, keepdim=True)


class _Job(NamedTuple):
    """Forward, `action` and `log_prob` are results; backward, they are the incoming gradients."""

    rows: int
    width: int
    mean: Floats
    log_std: Floats
    noise: Floats
    action: Floats
    log_prob: Floats
    mean_gradient: Floats = 0
    log_std_gradient: Floats = 0


@Task
def _forward(jobs: Sequence[_Job], part: int, parts: int, terms: Floats) -> None:
    job = jobs[0]
    for index in range(job.rows * job.width):
        log_std, noise = job.log_std[index], job.noise[index]
        unsquashed = job.mean[index] + exp(log_std) * noise
        job.action[index] = tanh_and_slope(unsquashed)[0]
        squashing = TWO * (abs(unsquashed) + log1p_unit(exp(-TWO * abs(unsquashed))))
        terms[index] = squashing - HALF * noise * noise - log_std + _CONSTANT_TERMS
    for row in range(job.rows):
        total = ZERO
        for column in range(job.width):
            total += terms[row * job.width + column]
        job.log_prob[row] = total


@Task
def _backward(jobs: Sequence[_Job], part: int, parts: int, by_log_prob: Floats) -> None:
    job = jobs[0]
    for row in range(job.rows):
        for column in range(job.width):
            by_log_prob[row * job.width + column] = job.log_prob[row]
    for index in range(job.rows * job.width):
        deviation = exp(job.log_std[index]) * job.noise[index]
        action, slope = tanh_and_slope(job.mean[index] + deviation)
        by_unsquashed = job.action[index] * slope + by_log_prob[index] * TWO * action
        job.mean_gradient[index] = by_unsquashed
        job.log_std_gradient[index] = by_unsquashed * deviation - by_log_prob[index]


def _draw(mean: Tensor, log_std: Tensor, noise: NDArray[np.float32]) -> tuple[Tensor, Tensor, _Job]:
    shape = noise.shape
    action, log_prob = empty(shape), empty((*shape[:-1], 1))
    job = _Job(
        noise.size // shape[-1], shape[-1], mean.data_ptr(), log_std.data_ptr(), address_of(noise),
        action.data_ptr(), log_prob.data_ptr(),
    )  # fmt: skip
    _forward(job, scratch_floats=whole_lines(noise.size))
    return action, log_prob, job


class _Draw(PyLayer):
    @staticmethod
    def forward(ctx: Any, mean: Tensor, log_std: Tensor, noise: NDArray[np.float32]) -> Any:
        action, log_prob, ctx.job = _draw(mean, log_std, noise)
        ctx.set_materialize_grads(False)
        ctx.noise = noise
        ctx.inputs = mean, log_std  # the job holds their addresses
        ctx.wanted = not mean.stop_gradient, not log_std.stop_gradient
        return action, log_prob

    @staticmethod
    def backward(ctx: Any, by_action: Tensor, by_log_prob: Tensor) -> Any:
        by_action = incoming(by_action, ctx.noise.shape)
        by_log_prob = incoming(by_log_prob, (*ctx.noise.shape[:-1], 1))
        by_mean, by_log_std = empty(ctx.noise.shape), empty(ctx.noise.shape)
        job = (*ctx.job[:5], *(each.data_ptr() for each in (by_action, by_log_prob, by_mean, by_log_std)))
        _backward(job, scratch_floats=whole_lines(ctx.noise.size))
        return by_mean if ctx.wanted[0] else None, by_log_std if ctx.wanted[1] else None
