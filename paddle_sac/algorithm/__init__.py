"""SAC, and the parts of it that can be exchanged."""

from paddle_sac.algorithm.adam import AdamSettings
from paddle_sac.algorithm.distributions import Categorical, SquashedGaussian
from paddle_sac.algorithm.heads import CategoricalHead, QuantileHead, ScalarHead, TwoHotHead
from paddle_sac.algorithm.sac import SAC
from paddle_sac.algorithm.temperature import FixedTemperature, LearnedTemperature

__all__ = [
    "SAC",
    "AdamSettings",
    "Categorical",
    "CategoricalHead",
    "FixedTemperature",
    "LearnedTemperature",
    "QuantileHead",
    "ScalarHead",
    "SquashedGaussian",
    "TwoHotHead",
]
