"""All of `Agent.predict` as one Paddle function, with its memory as an argument."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
import paddle
from numpy.typing import ArrayLike, NDArray
from paddle import Tensor

from paddle_sac.envs.actions import BoxActions
from paddle_sac.envs.observations import Leaf
from paddle_sac.model.observations import Pixels, Sequences
from paddle_sac.moments import LIMIT

if TYPE_CHECKING:
    from paddle_sac.agent.agent import Agent

State = dict[str, Tensor]


def _constant(values: ArrayLike) -> Tensor:
    return paddle.assign(np.asarray(values, np.float32))


def _inward(bound: NDArray[Any], other: NDArray[Any]) -> Tensor:
    """`bound` in float32, never rounded away from the `other`."""
    rounded = bound.astype(np.float32)
    outside = (rounded - bound) * (other - bound) < 0
    return _constant(np.where(outside, np.nextafter(rounded, other.astype(np.float32)), rounded))


def _symlog(values: Tensor) -> Tensor:
    return paddle.sign(values) * paddle.log(paddle.abs(values) + 1)


def _one_hot(indices: Tensor, choices: int) -> Tensor:
    return (indices == _constant(np.arange(choices)[None])).astype("float32")


def _mix(mask: Tensor, chosen: Tensor, otherwise: Tensor) -> Tensor:
    """`mask` is a column of ones and zeros."""
    mask = mask.reshape([-1] + [1] * (len(chosen.shape) - 1))
    return mask * chosen + (1 - mask) * otherwise


class DeployedPolicy:
    """Called with a batch of each part of the observation and, if `state_size`, the state."""

    def __init__(self, agent: "Agent") -> None:
        self._agent, self._config = agent, agent.config
        config, observations = agent.config, agent.observations
        self._steps_per_decision = config.chunk_len * config.action_repeat
        shapes: dict[str, tuple[int, ...]] = {}
        if earlier := config.frame_stack - 1:
            if observations.vector_size:
                shapes["vector"] = (earlier * observations.vector_size,)
            for index, (height, width, channels) in enumerate(observations.image_shapes):
                shapes[f"image {index}"] = (height, width, earlier * channels)
        if config.recurrent:
            shapes["gru"] = (config.gru_units,)
        if config.recurrent or self._steps_per_decision > 1:
            shapes["decision"] = (agent.actions.size * config.chunk_len,)
        # The clock counts the steps taken of the latest decision, so 0 marks an episode's start.
        self._state_shapes = {"clock": (1,), **shapes} if shapes else {}
        self.state_size = sum(map(math.prod, self._state_shapes.values()))

    def __call__(self, *inputs: Tensor) -> list[Tensor]:
        """The actions and, if there is one, the next state."""
        if not self.state_size:
            return [self._in_env_units(self._decide(inputs, {}, {}))]
        old, new = self._unpacked(inputs[-1]), State()
        decision = self._decide(inputs[:-1], old, new)
        clock = old["clock"]
        deciding = _one_hot(clock, 1) + _one_hot(clock - self._steps_per_decision, 1)
        new |= {"clock": paddle.ones_like(clock), "decision": decision}
        old["clock"] = clock + 1
        state = {name: _mix(deciding, new[name], old[name]) for name in old}
        action = self._due(state) if self._steps_per_decision > 1 else decision
        return [self._in_env_units(action), paddle.concat([part.flatten(1) for part in state.values()], 1)]

    def _unpacked(self, state: Tensor) -> State:
        shapes = self._state_shapes
        parts = paddle.split(state, [math.prod(shape) for shape in shapes.values()], axis=1)
        return {name: part.reshape([-1, *shapes[name]]) for name, part in zip(shapes, parts, strict=True)}

    def _decide(self, parts: tuple[Tensor, ...], old: State, new: State) -> Tensor:
        def stacked(name: str, newest: Tensor) -> Tensor:
            if name not in old:
                return newest
            repeated = paddle.concat([newest] * (self._config.frame_stack - 1), -1)
            stack = paddle.concat([_mix(_one_hot(old["clock"], 1), repeated, old[name]), newest], -1)
            new[name] = stack[..., newest.shape[-1] :]
            return stack

        leaves = list(zip(self._agent.observations.leaves, parts, strict=True))
        images = [self._image(leaf, part) for leaf, part in leaves if leaf.image_shape]
        images = [stacked(f"image {index}", image) for index, image in enumerate(images)]
        floats = [self._floats(leaf, part) for leaf, part in leaves if not leaf.image_shape]
        vector = stacked("vector", self._standardised(paddle.concat(floats, 1))) if floats else None

        obs: Any = Pixels(images, vector) if images else vector
        if self._config.recurrent:
            choices = self._agent.actions.choices
            previous = _one_hot(old["decision"], choices) if choices else old["decision"]
            obs = Sequences(paddle.concat([vector, previous], 1).unsqueeze(0), state=old["gru"].unsqueeze(0))
        decision = self._agent.alg.predict(obs).astype("float32")
        if self._config.recurrent:
            new["gru"] = obs.state.squeeze(0)
        return decision

    def _floats(self, leaf: Leaf, part: Tensor) -> Tensor:
        values = part.astype("float32").reshape([-1, math.prod(leaf.space.shape)])
        if leaf.choices is None:
            return values
        indices = values - _constant(np.ravel(leaf.space.start))
        columns = [_one_hot(indices[:, at : at + 1], int(count)) for at, count in enumerate(leaf.choices)]
        return paddle.concat(columns, 1)

    def _standardised(self, values: Tensor) -> Tensor:
        if self._config.symlog_obs != "off":
            values = _symlog(values)
        if not self._config.normalize_obs:
            return values
        mean, inverse_std = map(_constant, self._agent.inputs.moments.affine)
        return ((values - mean) * inverse_std).clip(-float(LIMIT), float(LIMIT))

    def _image(self, leaf: Leaf, part: Tensor) -> Tensor:
        image = part.astype("float32")
        image = image.transpose([0, 2, 3, 1]) if leaf.channels_first else image
        image = image.reshape([-1, *(leaf.image_shape or ())])
        return (_symlog(image) / math.log(256) if self._config.symlog_obs == "on" else image / 255) - 0.5

    def _due(self, state: State) -> Tensor:
        """The action of the chunk that this step takes."""
        length, repeat = self._config.chunk_len, self._config.action_repeat
        position = _one_hot(paddle.floor((state["clock"] - 0.5) / repeat), length)
        chunk = state["decision"].reshape([-1, length, self._agent.actions.size])
        return (chunk * position.unsqueeze(2)).sum(1)

    def _in_env_units(self, action: Tensor) -> Tensor:
        actions = self._agent.actions
        if not isinstance(actions, BoxActions):
            return (action + float(actions.space.start)).astype("int64").flatten()
        # In float32 whatever the space: Paddle 2.6's predictor fails on float64 arithmetic.
        low, high, centre, radius = actions.bounds
        action = action * _constant(radius) + _constant(centre)
        action = paddle.minimum(paddle.maximum(action, _inward(low, high)), _inward(high, low))
        action = action.reshape([-1, *actions.space.shape])
        return action.astype("float64") if actions.space.dtype == np.float64 else action
