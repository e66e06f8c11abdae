"""Gathering experience, one transition at a time however many environments there are."""

from collections import deque
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from paddle_sac.agent import Agent
from paddle_sac.agent.memory import Memory
from paddle_sac.envs.decisions import Outcome, fingerprint
from paddle_sac.envs.groups import Actions, EnvGroup
from paddle_sac.errors import NonFiniteError
from paddle_sac.kernels.recycling import Recycler
from paddle_sac.notices import notify
from paddle_sac.randomness import Purpose, Stream, derive_seed

_ADVICE = "It came from the environment; check that first."
_LARGEST_FLOAT32 = float(np.finfo(np.float32).max)


class Transition(NamedTuple):
    """`first_frame` is there if it begins an episode; `episode`, its return and length, if it ends one."""

    stream: int
    first_frame: NDArray[Any] | None
    action: Actions
    reward: float
    discount: float
    frame: NDArray[Any]
    episode: tuple[float, int] | None


@dataclass
class _Episode:
    """One environment's episode in progress. Its seed and actions are enough to play it again."""

    number: int = -1
    frame: NDArray[Any] | None = None  # None between episodes
    fingerprint: int = 0
    actions: bytearray = field(default_factory=bytearray)
    true_return: float = 0.0
    length: int = 0


class Source(Protocol):
    """Where a run's transitions come from."""

    def next(self) -> Transition: ...
    def replay_episodes(self, deterministic: bool) -> None: ...
    def state_dict(self) -> dict[str, Any]: ...
    def load_state_dict(self, state: dict[str, Any]) -> None: ...


class Collector:
    """Its state changes only once an environment has answered, so it can be saved after a failure."""

    def __init__(self, envs: EnvGroup, agent: Agent) -> None:
        self._envs, self._agent, self._config = envs, agent, agent.config
        self._episodes = [_Episode() for _ in range(self._config.num_envs)]
        self._warmup_rng = Stream(derive_seed(self._config.seed, Purpose.WARMUP))
        self._memory = Memory()
        self._recycler = Recycler(on=not agent.own_model)
        self.gathered = 0
        self._in_flight: Actions | None = None
        self._ready: deque[Transition] = deque()

    def next(self) -> Transition:
        if not self._ready:
            if self._in_flight is None:
                self._launch()
            self._land()
        if self._in_flight is None and len(self._episodes) > 1:
            self._launch()  # the environments can step while these transitions are learned from
        return self._ready.popleft()

    def _launch(self) -> None:
        for index, episode in enumerate(self._episodes):
            if episode.frame is None:
                frame, _ = self._envs.begin(index, self._seed(index, episode.number + 1))
                self._require_finite(frame, 0.0, self.gathered + index + 1)
                self._episodes[index] = _Episode(episode.number + 1, frame, fingerprint(frame))
                self._memory.restart(index)
        config, agent = self._config, self._agent
        frames = np.array([episode.frame for episode in self._episodes])
        if config.warmup_actions == "random" and self.gathered < config.warmup_steps:
            noise = agent.noise(len(frames), self._memory)
            actions = (
                agent.actions.random(len(frames), config.chunk_len, self._warmup_rng)
                if noise is None
                else np.tanh(noise)
            )
            agent.decide(frames, self._memory, explore=False, instead=actions)
        else:
            with self._recycler:
                actions = agent.decide(frames, self._memory, explore=True).astype(np.float32, copy=False)
        self._in_flight = actions
        self._envs.start(actions)

    def _land(self) -> None:
        outcomes, actions = self._envs.finish(), self._in_flight
        assert actions is not None
        for step, outcome in enumerate(outcomes, self.gathered + 1):
            self._require_finite(outcome.frame, outcome.reward, step)
        self._ready.extend(
            self._record(index, actions[index], outcome) for index, outcome in enumerate(outcomes)
        )
        self.gathered += len(outcomes)
        self._in_flight = None

    def _record(self, index: int, action: Actions, outcome: Outcome) -> Transition:
        episode = self._episodes[index]
        first_frame = None if episode.actions else episode.frame
        episode.actions += action.data
        episode.fingerprint = fingerprint(outcome.frame, episode.fingerprint)
        episode.true_return += outcome.true_reward
        episode.length += outcome.env_steps
        episode.frame = None if outcome.ended else outcome.frame
        summary = (episode.true_return, episode.length) if outcome.ended else None
        return Transition(
            index, first_frame, action, outcome.reward, outcome.discount, outcome.frame, summary
        )

    def _require_finite(self, frame: NDArray[Any], reward: float, step: int) -> None:
        if not np.isfinite(self._agent.observations.vector(frame)).all():
            raise NonFiniteError("observation", step, _ADVICE)
        if not abs(reward) <= _LARGEST_FLOAT32:
            raise NonFiniteError("reward", step, _ADVICE)

    def _seed(self, index: int, number: int) -> int:
        return derive_seed(self._config.seed, Purpose.EPISODE, index, number)

    def state_dict(self) -> dict[str, Any]:
        return {
            "episodes": [
                vars(each) | {"actions": np.frombuffer(bytes(each.actions), np.float32)}
                for each in self._episodes
            ],
            "warmup_rng": self._warmup_rng.state_dict(),
            "memory": self._memory.state_dict(),
            "gathered": self.gathered,
            "in_flight": self._in_flight,
            "ready": [transition._asdict() for transition in self._ready],
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._episodes = [
            _Episode(**each | {"actions": bytearray(each["actions"].data)}) for each in state["episodes"]
        ]
        self._warmup_rng.load_state_dict(state["warmup_rng"])
        self._memory.load_state_dict(state["memory"])
        self.gathered, self._in_flight = state["gathered"], state["in_flight"]
        self._ready = deque(Transition(**transition) for transition in state["ready"])

    def replay_episodes(self, deterministic: bool) -> None:
        """Bring new environments to where the saved ones were, or else cut those episodes short."""
        width, cut = self._agent.actions.size * self._config.chunk_len, 0
        for index, episode in enumerate(self._episodes):
            if episode.frame is None:
                continue
            actions = list(np.frombuffer(bytes(episode.actions), np.float32).reshape(-1, width))
            seed = self._seed(index, episode.number)
            if not deterministic or self._envs.begin(index, seed, actions)[1] != episode.fingerprint:
                episode.frame, self._in_flight = None, None
                cut += 1
        if cut:
            reason = "did not repeat its observations" if deterministic else "is declared non-deterministic"
            notify(
                f"The environment {reason}, so {cut} episode(s) in progress were cut short. The "
                "resume is not exact."
            )
        if self._in_flight is not None:
            self._envs.start(self._in_flight)
