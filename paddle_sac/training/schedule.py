"""How far a run has come, and what is due there."""

from dataclasses import dataclass

from paddle_sac.config import Config

_LEAST_RATE_SHARE = 0.1


@dataclass
class Progress:
    """Counters that are saved with the run."""

    step: int = 0
    updates: int = 0
    episodes: int = 0
    seconds: float = 0.0
    train_seconds: float = 0.0
    evaluated_step: int = 0
    eval_return: float | None = None
    logged_step: int = 0
    logged_seconds: float = 0.0
    unlogged_episodes: int = 0
    unlogged_return: float = 0.0
    unlogged_length: int = 0

    def count_step(self, episode: tuple[float, int] | None) -> None:
        self.step += 1
        if episode is not None:
            self.episodes += 1
            self.unlogged_episodes += 1
            self.unlogged_return += episode[0]
            self.unlogged_length += episode[1]

    def mark_logged(self) -> None:
        self.logged_step, self.logged_seconds = self.step, self.train_seconds
        self.unlogged_episodes, self.unlogged_return, self.unlogged_length = 0, 0.0, 0


def is_due(step: int, interval: int) -> bool:
    return interval > 0 and step % interval == 0


def budget_spent(config: Config, progress: Progress) -> float:
    """From 0 to 1."""
    by_steps = progress.step / config.steps if config.steps else 0.0
    return max(by_steps, progress.updates / config.updates) if config.updates else by_steps


def rate_share(config: Config, progress: Progress) -> float:
    """The share of each learning rate that applies now."""
    if config.lr_schedule == "linear":
        return 1 - budget_spent(config, progress)
    if config.lr_schedule == "constant":
        return 1.0
    return max(1 / (1 + progress.updates / config.lr_halved_at), _LEAST_RATE_SHARE)


def is_finished(config: Config, progress: Progress) -> bool:
    goal, latest = config.stop_at_return, progress.eval_return
    return budget_spent(config, progress) >= 1 or (goal is not None and latest is not None and latest >= goal)


def updates_due(config: Config, progress: Progress, episode_ended: bool) -> int:
    if config.update_unit == "steps":
        due = is_due(progress.step, config.update_every)
    else:
        due = episode_ended and is_due(progress.episodes, config.update_every)
    if not due or progress.step <= config.warmup_steps:
        return 0
    return (
        min(config.updates_per_round, config.updates - progress.updates)
        if config.updates
        else config.updates_per_round
    )


def expected_steps(config: Config) -> int | None:
    """The step at which the budget will run out, if that can be known."""
    if config.updates is None or config.update_unit == "episodes":
        return config.steps
    rounds = config.warmup_steps // config.update_every + -(-config.updates // config.updates_per_round)
    return min(rounds * config.update_every, config.steps or rounds * config.update_every)
