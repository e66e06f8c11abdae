"""A 4x4 convolution of stride 2 with a ReLU, which halves images held as [batch, height, width, channels].

Weights are [16 * channels + 1, filters]: the taps by row, column and channel, then the bias.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import paddle
from paddle import Tensor
from paddle.autograd import PyLayer
from paddle.nn import functional

from paddle_sac.kernels.compiler import Floats, helper
from paddle_sac.kernels.elementary import ONE, ZERO
from paddle_sac.kernels.intrinsics import absent, at, is_given
from paddle_sac.kernels.matmul import NO_FLOOR, Matrix, column_sums, product, scratch_floats
from paddle_sac.kernels.memory import whole_lines
from paddle_sac.kernels.options import current_options
from paddle_sac.kernels.pool import Task, share_of
from paddle_sac.kernels.recycling import empty
from paddle_sac.kernels.tensors import kernels_can_read, require_shape

SIDE = 4
_ROWS_PER_GROUP = 512  # images go a few at a time, so that their patches stay in cache
_PARTIAL_SUMS = 8  # fixed, so that the number of threads changes no bit
_FEWEST_BFLOAT16_CHANNELS = 16


def halving_convolution(images: Tensor, weights: Tensor) -> Tensor:
    channels, filters = images.shape[3], weights.shape[1]
    if kernels_can_read(images, weights):
        require_shape(weights, [SIDE * SIDE * channels + 1, filters], "the convolution's weights")
        return _Convolution.apply(images, weights)
    taps = weights[:-1].reshape([SIDE, SIDE, channels, filters]).transpose([3, 2, 0, 1])
    # ONNX has only channels-first convolutions.
    maps = functional.conv2d(images.transpose([0, 3, 1, 2]), taps, weights[-1], stride=2, padding=1)
    return functional.relu(maps).transpose([0, 2, 3, 1])


class _Job(NamedTuple):
    batch: int
    height: int
    width: int
    channels: int
    filters: int
    group: int
    region: int  # floats in each of the three regions at the start of the scratch
    bfloat16: bool
    images: Floats
    weights: Floats
    outputs: Floats
    by_outputs: Floats = 0
    by_images: Floats = 0
    by_weights: Floats = 0


@helper
def _move_patches(job: _Job, images: Floats, count: int, patches: Floats, back: bool) -> None:
    """Copy each output pixel's window into a row of `patches`, or add the rows `back` into images."""
    run, line = SIDE * job.channels, job.width * job.channels
    for image in range(count):
        for y in range(job.height // 2):
            for x in range(job.width // 2):
                left = (2 * x - 1) * job.channels
                for source_y in range(2 * y - 1, 2 * y - 1 + SIDE):
                    start, end = (
                        (max(-left, 0), min(line - left, run)) if 0 <= source_y < job.height else (run, run)
                    )
                    pixels, inside = (
                        at(images, (image * job.height + source_y) * line + left + start),
                        at(patches, start),
                    )
                    if back:
                        for index in range(end - start):
                            pixels[index] += inside[index]
                    else:
                        for index in range(run if end - start < run else 0):
                            patches[index] = ZERO
                        for index in range(end - start):
                            inside[index] = pixels[index]
                    patches = at(patches, run)


@helper
def _sizes(job: _Job) -> tuple[int, int, int]:
    """Floats in an image, pixels in its output, and floats in a patch."""
    return (
        job.height * job.width * job.channels,
        (job.height // 2) * (job.width // 2),
        SIDE * SIDE * job.channels,
    )


@Task
def _forward(jobs: Sequence[_Job], part: int, parts: int, patches: Floats) -> None:
    job = jobs[0]
    image_size, pixels, depth = _sizes(job)
    start, end = share_of(job.batch, part, parts)
    for first in range(start, end, job.group):
        count = min(job.group, end - first)
        _move_patches(job, at(job.images, first * image_size), count, patches, False)
        result = Matrix(at(job.outputs, first * pixels * job.filters), job.filters, False)
        left, right, bias = (
            Matrix(patches, depth, False),
            Matrix(job.weights, job.filters, False),
            at(job.weights, depth * job.filters),
        )
        product(
            left,
            right,
            result,
            (count * pixels, depth, job.filters),
            bias,
            ZERO,
            job.bfloat16 != 0,
            at(patches, job.region),
        )


@helper
def _backward_group(job: _Job, first: int, count: int, sums: Floats, patches: Floats) -> None:
    image_size, pixels, depth = _sizes(job)
    rows, filters, bfloat16 = count * pixels, job.filters, job.bfloat16 != 0
    deltas, addend, scratch = (
        at(patches, job.region),
        at(patches, 2 * job.region),
        at(patches, 3 * job.region),
    )
    outputs, incoming = (
        at(job.outputs, first * pixels * filters),
        at(job.by_outputs, first * pixels * filters),
    )
    for index in range(rows * filters):
        deltas[index] = incoming[index] * (ONE if outputs[index] > ZERO else ZERO)

    _move_patches(job, at(job.images, first * image_size), count, patches, False)
    by_outputs, result = Matrix(deltas, filters, False), Matrix(addend, filters, False)
    product(
        Matrix(patches, depth, True),
        by_outputs,
        result,
        (depth, rows, filters),
        absent(),
        NO_FLOOR,
        bfloat16,
        scratch,
    )
    column_sums(deltas, absent(), rows, filters, at(addend, depth * filters))
    for index in range((depth + 1) * filters):
        sums[index] += addend[index]

    if is_given(job.by_images):
        right, result = Matrix(job.weights, filters, True), Matrix(patches, depth, False)
        product(by_outputs, right, result, (rows, filters, depth), absent(), NO_FLOOR, bfloat16, scratch)
        by_images = at(job.by_images, first * image_size)
        for index in range(count * image_size):
            by_images[index] = ZERO
        _move_patches(job, by_images, count, patches, True)


@Task
def _backward(jobs: Sequence[_Job], part: int, parts: int, scratch: Floats) -> None:
    job = jobs[0]
    size = (_sizes(job)[2] + 1) * job.filters
    for partial in range(part, _PARTIAL_SUMS, parts):
        sums = at(job.by_weights, partial * size)
        for index in range(size):
            sums[index] = ZERO
        start, end = share_of(job.batch, partial, _PARTIAL_SUMS)
        for first in range(start, end, job.group):
            _backward_group(job, first, min(job.group, end - first), sums, scratch)


class _Convolution(PyLayer):
    @staticmethod
    def forward(ctx: Any, images: Tensor, weights: Tensor) -> Tensor:
        batch, height, width, channels = images.shape
        depth, filters = weights.shape
        outputs, pixels = empty([batch, height // 2, width // 2, filters]), (height // 2) * (width // 2)
        group = max(_ROWS_PER_GROUP // pixels, 1)
        rows, widest = group * pixels, max(depth, filters)
        region = whole_lines(max(rows * widest, depth * filters))
        bfloat16 = current_options().bfloat16 and channels >= _FEWEST_BFLOAT16_CHANNELS
        addresses = images.data_ptr(), weights.data_ptr(), outputs.data_ptr()
        job = _Job(batch, height, width, channels, filters, group, region, bfloat16, *addresses)
        cost = (
            batch * pixels * depth * filters,
            3 * region + scratch_floats(rows, widest),
        )
        _forward(job, *cost)
        ctx.saved = job, cost, images, weights, outputs.detach()  # the job has their addresses
        ctx.wanted = not images.stop_gradient, not weights.stop_gradient
        return outputs

    @staticmethod
    def backward(ctx: Any, by_outputs: Tensor) -> Any:
        job, cost, images, weights, _ = ctx.saved
        by_outputs, partial_sums = by_outputs.contiguous(), empty([_PARTIAL_SUMS, *weights.shape])
        by_images = empty(list(images.shape)) if ctx.wanted[0] else None
        job = job._replace(
            by_outputs=by_outputs.data_ptr(),
            by_images=0 if by_images is None else by_images.data_ptr(),
            by_weights=partial_sums.data_ptr(),
        )
        _backward(job, *cost)
        return by_images, paddle.add_n(partial_sums.unbind()) if ctx.wanted[1] else None
