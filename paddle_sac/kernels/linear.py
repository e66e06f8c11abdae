"""Paddle's own Linear layers on our matrix product, for the models that users bring."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from paddle import Tensor, nn
from paddle.autograd import PyLayer

from paddle_sac.kernels.compiler import Floats
from paddle_sac.kernels.intrinsics import absent, at, is_given
from paddle_sac.kernels.matmul import NO_FLOOR, Matrix, column_sums, product, scratch_floats
from paddle_sac.kernels.pool import Task, share_of
from paddle_sac.kernels.recycling import empty
from paddle_sac.kernels.tensors import kernels_can_read


class FastLinears:
    """`with fast_linears:` reroutes the plain Linear layers of some models, and then puts them back."""

    def __init__(self, *models: nn.Layer) -> None:
        layers = (layer for model in models for layer in model.sublayers())
        self._layers = [
            layer for layer in layers if type(layer) is nn.Linear and "forward" not in vars(layer)
        ]

    def __enter__(self) -> None:
        for layer in self._layers:
            layer.__dict__["forward"] = partial(_linear, layer)

    def __exit__(self, *_: object) -> None:
        for layer in self._layers:
            layer.__dict__.pop("forward", None)


def _linear(layer: nn.Linear, x: Tensor) -> Tensor:
    weight, bias = layer.weight, layer.bias
    fits = bias is not None and x.ndim == 2 and list(weight.shape) == [x.shape[1], *bias.shape]
    if fits and kernels_can_read(x, weight, bias):
        return _Linear.apply(x, weight, bias)
    return nn.Linear.forward(layer, x)


class _Job(NamedTuple):
    """Going backward, `result` is its gradient, and the last three are filled unless they are 0."""

    rows: int
    fan_in: int
    fan_out: int
    x: Floats
    weight: Floats
    bias: Floats
    result: Floats
    by_x: Floats
    by_weight: Floats
    by_bias: Floats


@Task
def _forward(jobs: Sequence[_Job], part: int, parts: int, scratch: Floats) -> None:
    job = jobs[0]
    start, end = share_of(job.rows, part, parts)
    left, right = (
        Matrix(at(job.x, start * job.fan_in), job.fan_in, False),
        Matrix(job.weight, job.fan_out, False),
    )
    result = Matrix(at(job.result, start * job.fan_out), job.fan_out, False)
    product(left, right, result, (end - start, job.fan_in, job.fan_out), job.bias, NO_FLOOR, False, scratch)


@Task
def _backward(jobs: Sequence[_Job], part: int, parts: int, scratch: Floats) -> None:
    job = jobs[0]
    rows, fan_in, fan_out = job.rows, job.fan_in, job.fan_out
    if is_given(job.by_x):
        start, end = share_of(rows, part, parts)
        left, right = (
            Matrix(at(job.result, start * fan_out), fan_out, False),
            Matrix(job.weight, fan_out, True),
        )
        result = Matrix(at(job.by_x, start * fan_in), fan_in, False)
        product(left, right, result, (end - start, fan_out, fan_in), absent(), NO_FLOOR, False, scratch)
    if is_given(job.by_weight):
        start, end = share_of(fan_in, part, parts)
        left, right = Matrix(at(job.x, start), fan_in, True), Matrix(job.result, fan_out, False)
        result = Matrix(at(job.by_weight, start * fan_out), fan_out, False)
        product(left, right, result, (end - start, rows, fan_out), absent(), NO_FLOOR, False, scratch)
    if is_given(job.by_bias) and part == 0:
        column_sums(job.result, absent(), rows, fan_out, job.by_bias)


class _Linear(PyLayer):
    @staticmethod
    def forward(ctx: Any, *operands: Tensor) -> Tensor:
        (rows, fan_in), (fan_out,) = operands[0].shape, operands[2].shape
        result, widest = empty([rows, fan_out]), max(fan_in, fan_out)
        job_start = (rows, fan_in, fan_out, *[operand.data_ptr() for operand in operands])
        cost = rows * fan_in * fan_out, scratch_floats(rows, widest)
        _forward((*job_start, result.data_ptr(), 0, 0, 0), *cost)
        ctx.saved = job_start, cost, operands, [not operand.stop_gradient for operand in operands]
        return result

    @staticmethod
    def backward(ctx: Any, by_result: Tensor) -> Any:
        job_start, cost, operands, wanted = ctx.saved
        by_result = by_result.contiguous()
        gradients = [
            empty(list(each.shape)) if want else None for each, want in zip(operands, wanted, strict=True)
        ]
        addresses = [0 if gradient is None else gradient.data_ptr() for gradient in gradients]
        _backward((*job_start, by_result.data_ptr(), *addresses), *cost)
        return tuple(gradients)
