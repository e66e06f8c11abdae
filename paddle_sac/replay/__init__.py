"""Experience replay. A *picker* chooses transitions, and a *gatherer* makes a batch of them."""

from paddle_sac.replay.batch import Batch
from paddle_sac.replay.buffer import ReplayBuffer
from paddle_sac.replay.hindsight import HindsightGatherer
from paddle_sac.replay.priorities import PrioritizedPicker
from paddle_sac.replay.sampling import Gatherer, Picker
from paddle_sac.replay.sequences import SequenceGatherer

__all__ = [
    "Batch",
    "Gatherer",
    "HindsightGatherer",
    "Picker",
    "PrioritizedPicker",
    "ReplayBuffer",
    "SequenceGatherer",
]
