"""Soft Actor-Critic on PaddlePaddle."""

import warnings
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from paddle_sac.agent import Agent, load
    from paddle_sac.algorithm import SAC
    from paddle_sac.config import Config
    from paddle_sac.errors import UserError
    from paddle_sac.model import Model
    from paddle_sac.training import train, train_seeds

__all__ = ["SAC", "Agent", "Config", "Model", "UserError", "load", "train", "train_seeds"]

# Imported on first use: Paddle takes seconds, and --help should not.
_HOMES = {
    "Agent": "agent",
    "Config": "config",
    "Model": "model",
    "SAC": "algorithm",
    "UserError": "errors",
    "load": "agent",
    "train": "training",
    "train_seeds": "training",
}

# Paddle says this on import, about a compiler cache that nothing here uses.
warnings.filterwarnings("ignore", message="No ccache found")


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
