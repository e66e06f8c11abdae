"""Kernels that reduce each row of a tensor to one number, as differentiable operations."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from paddle import Tensor
from paddle.autograd import PyLayer

from paddle_sac.kernels.compiler import Floats, helper
from paddle_sac.kernels.intrinsics import at
from paddle_sac.kernels.memory import whole_lines
from paddle_sac.kernels.pool import Task
from paddle_sac.kernels.recycling import empty


class RowJob(NamedTuple):
    """Row r of `source` goes with row r % target_rows of `target`.

    Forward, `results` is filled. Backward, it holds their gradient, and `gradient` is filled.
    """

    rows: int
    width: int
    source: Floats
    target: Floats
    target_rows: int
    target_width: int
    low: float
    high: float
    results: Floats
    gradient: Floats


def reduce_rows(
    task: Task, source: Tensor, cost: int, target: Tensor | None = None, bounds: tuple[float, float] = (0, 0)
) -> Tensor:
    """Run `task` over the last axis of `source`, at `cost` multiply-adds an element."""
    if target is not None and (target.ndim != 2 or target.shape[0] != source.shape[-2]):
        raise ValueError(f"a target of shape {list(target.shape)} does not fit {list(source.shape)}")
    # Paddle would take a target that it could see for something to differentiate.
    return _Reduction.apply(source, lambda: (task, cost, target, bounds))


class _Reduction(PyLayer):
    @staticmethod
    def forward(ctx: Any, source: Tensor, constants: Callable[[], tuple[Any, ...]]) -> Tensor:
        task, cost, target, bounds = constants()
        *leading, width = source.shape
        rows, results = math.prod(leading), empty([*leading, 1])
        paired = (0, 1, 0) if target is None else (target.data_ptr(), *target.shape)
        job_start, work = (rows, width, source.data_ptr(), *paired, *bounds), rows * width * cost
        task((*job_start, results.data_ptr(), 0), work, whole_lines(width))
        ctx.saved = task, job_start, work, source, target  # the job has their addresses
        return results

    @staticmethod
    def backward(ctx: Any, by_results: Tensor) -> Tensor:
        task, job_start, work, source, _ = ctx.saved
        by_results, gradient = by_results.contiguous(), empty(list(source.shape))
        task((*job_start, by_results.data_ptr(), gradient.data_ptr()), work, whole_lines(source.shape[-1]))
        return gradient


@helper
def rows_at(job: RowJob, row: int) -> tuple[Floats, Floats, Floats]:
    """This row of the source, of its target and of its gradient."""
    target = at(job.target, row % job.target_rows * job.target_width)
    return at(job.source, row * job.width), target, at(job.gradient, row * job.width)
