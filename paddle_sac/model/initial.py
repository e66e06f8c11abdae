"""Initial weights."""

import numpy as np
import paddle
from numpy.typing import NDArray
from paddle import Tensor

from paddle_sac.kernels.dense_layout import DenseLayout, Layer
from paddle_sac.randomness import Stream


def paddle_seeded_stream() -> Stream:
    """For callers who give no stream, so that `paddle.seed` still decides everything."""
    return Stream(int(paddle.randint(0, 2**31 - 1, [1]).item()))


def parameter(owner: paddle.nn.Layer, values: NDArray[np.floating]) -> Tensor:
    zeros = paddle.nn.initializer.Constant(0.0)
    created = owner.create_parameter(values.shape, dtype="float32", default_initializer=zeros)
    created.set_value(values.astype(np.float32))
    return created


def uniform(fan_in: float, shape: tuple[int, ...], rng: Stream) -> NDArray[np.float64]:
    return rng.uniform(-1, 1, shape) / np.sqrt(fan_in)


def orthogonal(rows: int, columns: int, rng: Stream) -> NDArray[np.float64]:
    basis, triangle = np.linalg.qr(rng.standard_normal((max(rows, columns), min(rows, columns))))
    basis *= np.sign(np.diag(triangle))
    return basis if rows >= columns else basis.T


def dense_weights(layout: DenseLayout, init: str, zero_output: bool, rng: Stream) -> NDArray[np.float32]:
    def parts(layer: Layer) -> list[NDArray[np.float64]]:
        fan_in, fan_out = layer.fan_in, layer.fan_out
        if zero_output and not layer.hidden:
            linear = [np.zeros((fan_in + 1) * fan_out)]
        elif init == "orthogonal":
            linear = [orthogonal(fan_in, fan_out, rng).ravel(), np.zeros(fan_out)]
        else:
            linear = [uniform(fan_in, ((fan_in + 1) * fan_out,), rng)]
        return [*linear, np.ones(fan_out), np.zeros(fan_out)] if layer.normed else linear

    members = range(layout.weights_shape[0])
    flat = [part for _ in members for layer in layout.layers for part in parts(layer)]
    return np.concatenate(flat, dtype=np.float32).reshape(layout.weights_shape)
