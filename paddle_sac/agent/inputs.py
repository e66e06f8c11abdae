"""From stored frames to what the networks read."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from paddle import Tensor

from paddle_sac.config import Config
from paddle_sac.envs.observations import ObservationFormat
from paddle_sac.kernels.tensors import to_tensor
from paddle_sac.moments import RunningMoments


def symlog(values: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.copysign(np.log1p(np.abs(values)), values)


class Inputs:
    """Applies symlog, then the running statistics. Frames are [..., stack, frame]."""

    def __init__(self, observations: ObservationFormat, config: Config, like: Tensor) -> None:
        self._observations = observations
        self._like = like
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

    def for_acting(self, frames: NDArray[Any]) -> Any:
        return to_tensor(self.vector(frames), self._like)

    def for_learning(self, frames: NDArray[Any]) -> tuple[Any, Any]:
        """The observations before and after a batch of transitions."""
        before, after = self.vector(frames)
        return to_tensor(before, self._like), to_tensor(after, self._like)

    def _squashed(self, frames: NDArray[Any]) -> NDArray[np.float32]:
        values = self._observations.vector(frames)
        return symlog(values) if self._symlog else values
