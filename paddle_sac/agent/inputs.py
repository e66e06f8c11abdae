"""From stored frames to what the networks read. There is one class for each kind of encoder."""

from typing import Any

import numba
import numpy as np
import paddle
from numpy.typing import NDArray
from paddle import Tensor

from paddle_sac.agent.memory import Memory
from paddle_sac.config import Config
from paddle_sac.envs.actions import ActionFormat
from paddle_sac.envs.observations import ObservationFormat
from paddle_sac.kernels.tensors import to_tensor
from paddle_sac.model.observations import Pixels, Sequences
from paddle_sac.moments import RunningMoments
from paddle_sac.randomness import Stream
from paddle_sac.replay import Batch


def symlog(values: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.copysign(np.log1p(np.abs(values)), values)


class VectorInputs:
    """Applies symlog, then the running statistics. Frames are [..., stack, frame]."""

    def __init__(
        self,
        observations: ObservationFormat,
        actions: ActionFormat,
        config: Config,
        like: Tensor,
        rng: Stream,
    ) -> None:
        self._observations, self._actions, self._config, self._like, self._rng = (
            observations,
            actions,
            config,
            like,
            rng,
        )
        self._symlog = config.symlog_obs != "off"
        self._normalise = config.normalize_obs and observations.vector_size > 0
        self.moments = RunningMoments(observations.vector_size)

    def observe(self, frames: NDArray[Any]) -> None:
        """Add to the statistics. Only training does."""
        if self._normalise:
            self.moments.update(self._squashed(frames))

    def vector(self, frames: NDArray[Any]) -> NDArray[np.float32]:
        """Everything but images, with the stack laid side by side."""
        values = self._squashed(frames)
        if self._normalise:
            values = self.moments.standardise(values)
        return values.reshape(*frames.shape[:-2], -1)

    def for_acting(self, frames: NDArray[Any], memory: Memory) -> Any:
        return to_tensor(self.vector(frames), self._like)

    def remember(self, obs: Any, actions: NDArray[Any], memory: Memory) -> None:
        """Keep what the next step's input needs of this one."""

    def for_learning(self, batch: Batch) -> tuple[Any, Any]:
        """The observations before and after the batch's transitions."""
        vectors = self.vector(batch.frames)
        return to_tensor(vectors[0], self._like), to_tensor(vectors[1], self._like)

    def _squashed(self, frames: NDArray[Any]) -> NDArray[np.float32]:
        values = np.ascontiguousarray(self._observations.vector(frames))
        return symlog(values) if self._symlog else values


@numba.njit(cache=True)
def _shifted(
    frames: NDArray[np.uint8],
    start: int,
    shape: tuple[int, ...],
    shifts: NDArray[np.int64],
    levels: NDArray[np.float32],
) -> NDArray[np.float32]:
    """The image at byte `start` of each frame, moved by its shift with the edges repeated."""
    (batch, stack, _), (height, width, channels) = frames.shape, shape
    result = np.empty((batch, height, width * stack * channels), np.float32)
    offsets = np.empty(width * stack * channels, np.uint32)  # unsigned indices spare a check
    for index in range(batch):
        for x, depth, channel in np.ndindex(width, stack, channels):
            source_x = min(max(x + shifts[index, 1], 0), width - 1)
            offsets[(x * stack + depth) * channels + channel] = (
                depth * frames.shape[2] + source_x * channels + channel
            )
        for y in range(height):
            source_y = min(max(y + shifts[index, 0], 0), height - 1)
            source, line = frames[index].ravel()[start + source_y * width * channels :], result[index, y]
            for position in range(len(offsets)):
                line[position] = levels[source[offsets[position]]]
    return result.reshape(batch, height, width, stack * channels)


class PixelInputs(VectorInputs):
    """Training images are shifted at random, as in DrQ (Kostrikov et al. 2020)."""

    def for_acting(self, frames: NDArray[Any], memory: Memory) -> Pixels:
        return self._pixels(frames, shift=0)

    def for_learning(self, batch: Batch) -> tuple[Pixels, Pixels]:
        before, after = (self._pixels(frames, self._config.image_shift) for frames in batch.frames)
        return before, after

    def _pixels(self, frames: NDArray[Any], shift: int) -> Pixels:
        levels = np.arange(256, dtype=np.float32)
        levels = symlog(levels) if self._config.symlog_obs == "on" else levels
        levels = levels / levels[-1] - np.float32(0.5)
        frames, images = np.ascontiguousarray(frames), []
        for start, shape in zip(
            self._observations.image_starts, self._observations.image_shapes, strict=True
        ):
            shifts = (
                self._rng.integers(-shift, shift + 1, (len(frames), 2))
                if shift
                else np.zeros((len(frames), 2), np.int64)
            )
            images.append(to_tensor(_shifted(frames, start, shape, shifts, levels), self._like))
        return Pixels(
            images, to_tensor(self.vector(frames), self._like) if self._observations.vector_size else None
        )


class SequenceInputs(VectorInputs):
    """Each observation comes with the action that led to it."""

    def for_acting(self, frames: NDArray[Any], memory: Memory) -> Sequences:
        rows, config = len(frames), self._config
        actions = memory.recall(
            "actions", np.zeros((rows, self._actions.size * config.chunk_len), np.float32)
        )
        state = memory.recall("state", np.zeros((rows, config.gru_units), np.float32))
        return Sequences(self._inputs(frames[None], actions[None]), state=to_tensor(state[None], self._like))

    def remember(self, obs: Any, actions: NDArray[Any], memory: Memory) -> None:
        memory.keep("actions", actions.astype(np.float32))
        memory.keep("state", obs.state.numpy()[0])

    def for_learning(self, batch: Batch) -> tuple[Sequences, Sequences]:
        assert batch.history is not None
        inputs = self._inputs(batch.frames, batch.history.actions)
        before, after = (
            Sequences(inputs, paddle.to_tensor(rows, place=inputs.place)) for rows in batch.history.positions
        )
        return before, after

    def _inputs(self, frames: NDArray[Any], actions: NDArray[np.float32]) -> Tensor:
        return to_tensor(
            np.concatenate([self.vector(frames), self._actions.features(actions)], axis=-1), self._like
        )


def inputs_for(
    observations: ObservationFormat, actions: ActionFormat, config: Config, like: Tensor, rng: Stream
) -> VectorInputs:
    kind = PixelInputs if observations.image_shapes else SequenceInputs if config.recurrent else VectorInputs
    return kind(observations, actions, config, like, rng)
