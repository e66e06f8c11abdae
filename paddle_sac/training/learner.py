"""The learner's side of a run: the agent, with its replay."""

import math
from typing import Any

from paddle_sac.agent import Agent
from paddle_sac.capacity import require_memory
from paddle_sac.errors import NonFiniteError
from paddle_sac.randomness import Purpose, Stream, derive_seed
from paddle_sac.replay import ReplayBuffer, UniformSampler
from paddle_sac.training.collector import Transition
from paddle_sac.training.rewards import RewardScale
from paddle_sac.training.schedule import Progress, budget_spent

_DEFAULT_REPLAY_SIZE = 1_000_000
_DEFAULT_IMAGE_REPLAY_SIZE = 100_000
DIVERGED_ADVICE = "Lower learning_rate or reward_scale, or set grad_clip_norm."


def _build_replay(agent: Agent) -> ReplayBuffer:
    config, observations = agent.config, agent.observations
    capacity = config.replay_size or (_DEFAULT_IMAGE_REPLAY_SIZE if observations.image_shapes else _DEFAULT_REPLAY_SIZE)
    row = observations.frame_size, observations.dtype, agent.actions.size * config.chunk_len
    require_memory(capacity * ReplayBuffer.bytes_per_row(*row), f"a replay of {capacity:,}", "Lower replay_size.")
    return ReplayBuffer(capacity, *row, streams=config.num_envs)


class Learner:
    def __init__(self, agent: Agent) -> None:
        self.agent, self._config = agent, agent.config
        self.replay = _build_replay(agent)
        rng = Stream(derive_seed(self._config.seed, Purpose.REPLAY))
        self._sampler = UniformSampler(self.replay, self._config.n_step, self._config.frame_stack, rng)
        self._reward_scale = RewardScale(self._config)

    def store(self, transition: Transition) -> None:
        stream, first_frame, action, reward, discount, frame, _ = transition
        if first_frame is not None:
            self.replay.begin(stream, first_frame)
            self.agent.inputs.observe(first_frame)
        self.replay.add(stream, action, reward, discount, frame)
        self.agent.inputs.observe(frame)
        self._reward_scale.observe(transition)

    def update(self, progress: Progress) -> None:
        if self._config.lr_schedule == "linear":
            self._scale_rates(1 - budget_spent(self._config, progress))
        batch = self._sampler.sample(self._config.batch_size)
        if (factor := self._reward_scale.factor) != 1:
            batch = batch._replace(reward=batch.reward * factor)
        for name, loss in zip(("critic loss", "actor loss"), self.agent.update(batch), strict=True):
            if not math.isfinite(loss):
                raise NonFiniteError(name, progress.step, DIVERGED_ADVICE)
        progress.updates += 1

    def _scale_rates(self, share: float) -> None:
        alg = self.agent.alg
        for optimizer in (alg.actor_optimizer, alg.critic_optimizer, *alg.temperature.optimizers):
            optimizer.rate = optimizer.settings.rate * share

    def _parts(self) -> dict[str, Any]:
        return {"replay": self.replay, "sampler": self._sampler, "reward_scale": self._reward_scale}

    def state_dict(self) -> dict[str, Any]:
        """All but the agent and the replay's rows, which have files of their own."""
        return {name: part.state_dict() for name, part in self._parts().items()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for name, part in self._parts().items():
            part.load_state_dict(state[name])
