"""Scoring a policy: whole episodes, no exploration, the environment's own reward."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from paddle_sac.agent import Agent
from paddle_sac.envs.making import Env
from paddle_sac.notices import notify
from paddle_sac.randomness import Purpose, derive_seed

_LONGEST_UNLIMITED_EPISODE = 10_000


@dataclass
class Evaluation:
    returns: list[float] = field(default_factory=list)
    lengths: list[int] = field(default_factory=list)
    successes: list[bool] = field(default_factory=list)
    """Of the episodes whose last `info` has `is_success`."""

    def summary(self) -> dict[str, float]:
        summary = {
            "eval_return": float(np.mean(self.returns)),
            "eval_std": float(np.std(self.returns)),
            "eval_length": float(np.mean(self.lengths)),
        }
        return summary | ({"success_rate": float(np.mean(self.successes))} if self.successes else {})


def episode_seeds(seed: int, step: int, episodes: int) -> list[int]:
    """New at each step of a run. Step 0, at which no run evaluates, serves the evaluate command."""
    return [derive_seed(seed, Purpose.EVALUATION, step, episode) for episode in range(episodes)]


def evaluate(
    agent: Agent, env: Env, seeds: Sequence[int], on_step: Callable[[int], Any] = lambda episode: None
) -> Evaluation:
    """Play one episode for each seed, calling `on_step(episode)` at each observation."""
    result, cut = Evaluation(), 0
    limited = agent.config.max_episode_steps or (env.spec and env.spec.max_episode_steps)
    for episode, seed in enumerate(seeds):
        agent.reset()
        obs, info = env.reset(seed=seed)
        total, length, ended = 0.0, 0, False
        while not ended:
            on_step(episode)
            action = agent.predict(obs)
            if not np.isfinite(action).all():  # some simulators crash on NaN
                total = np.nan
                break
            obs, reward, terminated, truncated, info = env.step(action)
            total, length = total + np.asarray(reward, float).item(), length + 1
            ended = terminated or truncated
            if not (ended or limited) and length == _LONGEST_UNLIMITED_EPISODE:
                ended, cut = True, cut + 1
        result.returns.append(total)
        result.lengths.append(length)
        if "is_success" in info:
            result.successes.append(bool(info["is_success"]))
    agent.reset()
    if cut:
        notify(f"{cut} episode(s) were cut at {_LONGEST_UNLIMITED_EPISODE:,} steps. Set --max-episode-steps.")
    return result
