"""The training loop, and all that surrounds it."""

from paddle_sac.training.interrupts import Interrupted
from paddle_sac.training.seeds import train_seeds
from paddle_sac.training.session import train

__all__ = ["Interrupted", "train", "train_seeds"]
