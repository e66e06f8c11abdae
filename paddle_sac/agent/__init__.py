"""SAC behind NumPy: acting, learning, saving and loading."""

from paddle_sac.agent.agent import Agent
from paddle_sac.agent.building import build_agent, load

__all__ = ["Agent", "build_agent", "load"]
