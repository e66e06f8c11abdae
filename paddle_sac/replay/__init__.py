"""Experience replay."""

from paddle_sac.replay.buffer import ReplayBuffer
from paddle_sac.replay.sampling import Batch, UniformSampler

__all__ = ["Batch", "ReplayBuffer", "UniformSampler"]
