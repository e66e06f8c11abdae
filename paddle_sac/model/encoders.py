"""Encoders turn observations into rows of features, for the actor or the critics."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import paddle
from paddle import Tensor

from paddle_sac.kernels.convolution import SIDE, halving_convolution
from paddle_sac.kernels.gru import gru_states
from paddle_sac.model.initial import parameter, uniform
from paddle_sac.model.layer import Layer
from paddle_sac.model.observations import Pixels, Sequences
from paddle_sac.model.stack import DenseStack, StackStyle
from paddle_sac.randomness import Stream

_CONVOLUTION_FACTORS = (1, 2, 4, 8)


class Encoder(Layer):
    """The plainest encoder: a vector is its own features."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.size = int(size)

    def forward(self, obs: Any) -> Tensor:
        return obs


class DenseEncoder(Encoder):
    """Hidden layers on top of another encoder."""

    def __init__(self, inner: Encoder, style: StackStyle, rng: Stream) -> None:
        super().__init__(style.hidden_sizes[-1])
        self.inner = inner
        self.stack = DenseStack([inner.size], [], replace(style, dropout=0.0), rng=rng)

    def forward(self, obs: Any) -> Tensor:
        return self.stack(self.inner(obs))[0]


class ImageEncoder(Encoder):
    """Four convolutions for each image, then a narrow layer. The critics train it, as in DrQ-v2."""

    def __init__(
        self, shapes: Sequence[tuple[int, ...]], vector_size: int, multiplier: int, rng: Stream
    ) -> None:
        features = max(4 * multiplier, 32)
        super().__init__(features + vector_size)
        filters = [multiplier * factor for factor in _CONVOLUTION_FACTORS]
        self.taps = paddle.nn.ParameterList()
        for _, _, channels in shapes:
            for inputs, outputs in pairwise([channels, *filters]):
                fan_in = SIDE * SIDE * inputs
                self.taps.append(
                    parameter(
                        self, np.vstack([uniform(fan_in / 6, (fan_in, outputs), rng), np.zeros(outputs)])
                    )
                )
        shrink = 2 ** len(filters)
        flat = sum((height // shrink) * (width // shrink) * filters[-1] for height, width, _ in shapes)
        self.stack = DenseStack([flat], [], StackStyle([features], "tanh", layer_norm=True), rng=rng)

    def forward(self, obs: Pixels) -> Tensor:
        if obs.features is not None:
            return obs.features
        maps, depth = [], len(_CONVOLUTION_FACTORS)
        for index, image in enumerate(obs.images):
            for layer in range(depth):
                image = halving_convolution(image, self.taps[index * depth + layer])
            maps.append(image.flatten(1))
        features = self.stack(paddle.concat(maps, 1) if len(maps) > 1 else maps[0])[0]
        if obs.vector is not None:
            features = paddle.concat([features, obs.vector], 1)
        obs.features = features.detach()
        return features


class BorrowedEncoder(Encoder):
    """Another network's encoder, used and not trained."""

    def __init__(self, lender: Encoder) -> None:
        super().__init__(lender.size)
        self._encode = lender.forward  # as a method, so that its parameters are not counted as ours

    def forward(self, obs: Any) -> Tensor:
        with paddle.no_grad():
            return self._encode(obs)


class RecurrentEncoder(Encoder):
    """A GRU's state, beside the latest input."""

    def __init__(self, input_size: int, units: int, rng: Stream) -> None:
        super().__init__(units + input_size)
        self.embedding = DenseStack([input_size], [], StackStyle([units]), rng=rng)
        self.gru = paddle.nn.GRU(units, units, time_major=True)
        for weights in self.gru.parameters():
            weights.set_value(uniform(units, tuple(weights.shape), rng).astype(np.float32))

    def forward(self, obs: Sequences) -> Tensor:
        inputs = obs.inputs.flatten(0, 1)
        embedded = self.embedding(inputs)[0].reshape([obs.inputs.shape[0], -1, self.gru.hidden_size])
        states = gru_states(self.gru, embedded, obs.state)
        if obs.state is not None:
            obs.state = states[-1:]
        features = paddle.concat([states.flatten(0, 1), inputs], 1)
        return features if obs.rows is None else paddle.gather(features, obs.rows)
