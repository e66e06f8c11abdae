"""The learner's side of a run: the agent, with its replay."""

import math
from typing import Any

from paddle_sac.agent import Agent
from paddle_sac.agent.curiosity import CuriosityBonus
from paddle_sac.capacity import require_memory
from paddle_sac.config import Config
from paddle_sac.envs.goals import EnvGoals
from paddle_sac.errors import NonFiniteError
from paddle_sac.kernels.recycling import Recycler
from paddle_sac.randomness import Purpose, Stream, derive_seed
from paddle_sac.replay import (
    Gatherer,
    HindsightGatherer,
    Picker,
    PrioritizedPicker,
    ReplayBuffer,
    SequenceGatherer,
)
from paddle_sac.training.collector import Transition
from paddle_sac.training.rewards import RewardScale
from paddle_sac.training.schedule import Progress, rate_share

_DEFAULT_REPLAY_SIZE = 1_000_000
_DEFAULT_IMAGE_REPLAY_SIZE = 100_000
DIVERGED_ADVICE = "Lower learning_rate or reward_scale, or set grad_clip_norm."


def _build_replay(agent: Agent) -> ReplayBuffer:
    config, observations = agent.config, agent.observations
    capacity = config.replay_size or (
        _DEFAULT_IMAGE_REPLAY_SIZE if observations.image_shapes else _DEFAULT_REPLAY_SIZE
    )
    row = observations.frame_size, observations.dtype, agent.actions.size * config.chunk_len
    require_memory(
        capacity * ReplayBuffer.bytes_per_row(*row), f"a replay of {capacity:,}", "Lower replay_size."
    )
    return ReplayBuffer(capacity, *row, streams=config.streams)


def _build_picker(config: Config, replay: ReplayBuffer, rng: Stream) -> Picker:
    if config.prioritized:
        return PrioritizedPicker(
            replay, config.frame_stack, rng, config.priority_exponent, config.importance_exponent
        )
    return Picker(replay, config.frame_stack, rng, config.recent_share)


def _build_gatherer(config: Config, replay: ReplayBuffer, goals: EnvGoals | None, rng: Stream) -> Gatherer:
    if goals is not None:
        return HindsightGatherer(
            replay, config.n_step, config.frame_stack, goals, config.hindsight_share, rng
        )
    if config.recurrent:
        return SequenceGatherer(replay, config.n_step, config.sequence_len, config.burn_in, rng)
    return Gatherer(replay, config.n_step, config.frame_stack)


class Learner:
    def __init__(self, agent: Agent, goals: EnvGoals | None = None) -> None:
        self.agent = agent
        self._config = config = agent.config
        self.replay = _build_replay(agent)
        self._rng = Stream(derive_seed(config.seed, Purpose.REPLAY))
        self._picker = _build_picker(config, self.replay, self._rng)
        self._gatherer = _build_gatherer(config, self.replay, goals, self._rng)
        self._single_steps = Gatherer(self.replay, 1, config.frame_stack)
        self._reward_scale = RewardScale(config)
        self._best_reward = 0.0  # in the environment's units
        self._bonus = CuriosityBonus(agent) if config.curiosity else None
        self._recycler = Recycler(on=not agent.own_model)

    def store(self, transition: Transition) -> None:
        stream, first_frame, action, reward, discount, frame, _ = transition
        if first_frame is not None:
            self.replay.begin(stream, first_frame)
            self.agent.inputs.observe(first_frame)
        self.replay.add(stream, action, reward, discount, frame)
        self.agent.inputs.observe(frame)
        self._reward_scale.observe(transition)

    def update(self, progress: Progress) -> None:
        self._scale_rates(rate_share(self._config, progress))
        rows, weight = self._picker.pick(self._config.batch_size)
        batch = self._gatherer.gather(rows)
        if weight is not None:
            batch = batch._replace(weight=weight)
        self.agent.reward_factor = factor = self._reward_scale.factor
        batch.reward[:] *= factor
        if self._bonus is not None and batch.rows is not None:
            batch.reward[:] += self._bonus(self._single_steps.gather(batch.rows))
        # From batches, since hindsight and curiosity pay rewards that the environment never did.
        self._best_reward = max(self._best_reward, float(batch.reward.max()) / factor)
        best_reward = self._best_reward * factor if self._config.cap_values else math.inf
        with self._recycler:
            losses = self.agent.update(batch, best_reward)
        for name, loss in zip(("critic loss", "actor loss"), losses, strict=True):
            if not math.isfinite(loss):
                raise NonFiniteError(name, progress.step, DIVERGED_ADVICE)
        self._picker.report(rows, self.agent.errors)
        progress.updates += 1

    def _scale_rates(self, share: float) -> None:
        alg = self.agent.alg
        for optimizer in (alg.actor_optimizer, alg.critic_optimizer, *alg.temperature.optimizers):
            optimizer.rate = optimizer.settings.rate * share

    def _parts(self) -> dict[str, Any]:
        parts = {
            "replay": self.replay,
            "rng": self._rng,
            "picker": self._picker,
            "reward_scale": self._reward_scale,
        }
        return parts | ({"curiosity": self._bonus.curiosity} if self._bonus else {})

    def state_dict(self) -> dict[str, Any]:
        """All but the agent and the replay's rows, which have files of their own."""
        parts = {name: part.state_dict() for name, part in self._parts().items()}
        return parts | {"best_reward": self._best_reward}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._best_reward = state.get("best_reward", math.inf)
        for name, part in self._parts().items():
            part.load_state_dict(state[name])
