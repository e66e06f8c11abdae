"""Scoring a policy: whole episodes, no exploration, the environment's own reward."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from paddle_sac.agent import Agent
from paddle_sac.agent.memory import Memory
from paddle_sac.envs.groups import IDLE, EnvGroup
from paddle_sac.notices import notify
from paddle_sac.randomness import Purpose, derive_seed

_LONGEST_EPISODE = 100_000  # unless the settings allow more: an episode may never end


@dataclass
class Evaluation:
    returns: list[float] = field(default_factory=list)
    lengths: list[int] = field(default_factory=list)
    successes: list[bool] = field(default_factory=list)
    """Of the episodes whose last `info` has `is_success`."""
    cut: int = 0

    def upper_bound(self) -> float:
        """The mean return plus two standard errors."""
        return float(np.mean(self.returns) + 2 * np.std(self.returns) / np.sqrt(len(self.returns)))

    def summary(self) -> dict[str, float]:
        summary = {
            "eval_return": float(np.mean(self.returns)),
            "eval_std": float(np.std(self.returns)),
            "eval_length": float(np.mean(self.lengths)),
        }
        return summary | ({"success_rate": float(np.mean(self.successes))} if self.successes else {})


def episode_seeds(seed: int, episodes: int, in_training: bool = False) -> list[int]:
    """A run's evaluations all play the same episodes, so that lucky starts do not pick its best model.

    The evaluate command plays others.
    """
    return [derive_seed(seed, Purpose.EVALUATION, int(in_training), episode) for episode in range(episodes)]


@dataclass
class _Game:
    episode: int
    frame: NDArray[Any]
    memory: Memory = field(default_factory=Memory)


def evaluate(
    agent: Agent, envs: EnvGroup, seeds: Sequence[int], on_step: Callable[[], Any] = lambda: None
) -> Evaluation:
    """Play each seed's episode to its end, calling `on_step` before each step.

    Which episodes count is settled beforehand, so that playing in parallel cannot favour short ones.
    """
    result = Evaluation([0.0] * len(seeds), [0] * len(seeds))
    waiting, games = deque(enumerate(seeds)), dict[int, _Game]()
    longest = max(agent.config.max_episode_steps or 0, _LONGEST_EPISODE)
    while waiting or games:
        on_step()
        actions = np.full((envs.size, agent.actions.size * agent.config.chunk_len), IDLE, np.float32)
        for index in range(envs.size):
            if index not in games and waiting:
                episode, seed = waiting.popleft()
                games[index] = _Game(episode, envs.begin(index, seed)[0])
        for index, game in games.items():
            # One at a time, so that no bit depends on how many are playing.
            actions[index] = agent.decide(game.frame[None], game.memory, explore=False)[0]
        if np.isnan(actions).any():  # some simulators crash on it
            return Evaluation([np.nan], [0])
        envs.start(actions)
        outcomes = envs.finish()
        for index, game in list(games.items()):
            outcome = outcomes[index]
            game.frame = outcome.frame
            result.returns[game.episode] += outcome.true_reward
            result.lengths[game.episode] += outcome.env_steps
            result.successes += [] if outcome.success is None else [outcome.success]
            if outcome.ended or result.lengths[game.episode] >= longest:
                del games[index]
                result.cut += not outcome.ended
    if result.cut:
        notify(f"{result.cut} episode(s) were cut at {longest:,} steps. Set --max-episode-steps.")
    return result
