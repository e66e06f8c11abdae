"""The networks."""

from paddle_sac.model.actor import CategoricalActor, GaussianActor
from paddle_sac.model.critic import Critics, DiscreteCritics
from paddle_sac.model.model import Model
from paddle_sac.model.stack import DenseStack, StackStyle

__all__ = [
    "CategoricalActor",
    "Critics",
    "DenseStack",
    "DiscreteCritics",
    "GaussianActor",
    "Model",
    "StackStyle",
]
