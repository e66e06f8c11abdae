"""Collectors as Ray actors. The learner keeps the replay, the statistics and the checkpoints."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from paddle_sac.agent import Agent, build_agent
from paddle_sac.algorithm.state import set_from_arrays, to_arrays
from paddle_sac.config import Config
from paddle_sac.envs.decisions import DecisionEnv, maker
from paddle_sac.envs.making import EnvFactory
from paddle_sac.envs.subprocesses import open_group
from paddle_sac.errors import UserError, WorkerError, extra_module
from paddle_sac.notices import notify
from paddle_sac.randomness import Purpose, derive_seed
from paddle_sac.training.collector import Collector, Transition

# For each environment. A worker has one request at a time, which bounds how stale its policy is.
STEPS_PER_REQUEST = 16
_SECONDS_BETWEEN_CHECKS = 0.2


class _Worker:
    """The local collector, on another machine."""

    def __init__(self, config: Config, factory: EnvFactory | None, make: Callable[[], DecisionEnv]) -> None:
        self._arguments = config, factory, make
        self._collector: Collector | None = None

    def collect(self, weights: list[Any], statistics: dict[str, Any], step: int) -> list[Transition]:
        config, factory, make = self._arguments
        if self._collector is None:  # here, where Ray tells an exception from a death
            first = make()
            self._agent = build_agent(config, first.observations.space, first.actions.space, training=False)
            self._collector = Collector(open_group(config, factory, first), self._agent)
        set_from_arrays(self._agent.acting_parameters(), weights)
        self._agent.inputs.moments.load_state_dict(statistics)
        self._collector.gathered = step
        return [self._collector.next() for _ in range(STEPS_PER_REQUEST * config.num_envs)]


@dataclass
class _Post:
    """A worker's place: which streams it feeds, and who holds it now."""

    number: int
    streams: range
    actor: Any = None
    request: Any = None


class RayCollector:
    """Takes the workers' answers in turn. `while_waiting` may raise to stop the run."""

    def __init__(self, agent: Agent, factory: EnvFactory | None, while_waiting: Callable[[], None]) -> None:
        self._ray, self._agent, self._factory, self._while_waiting = (
            extra_module("ray", "ray"),
            agent,
            factory,
            while_waiting,
        )
        self._config = config = agent.config
        edges = [config.streams * number // config.workers for number in range(config.workers + 1)]
        self._posts = deque(
            _Post(number, range(*edges[number : number + 2])) for number in range(config.workers)
        )
        self._ready: deque[Transition] = deque()
        self._hired = self._replaced = self._requested = 0

    def next(self) -> Transition:
        while not self._ready:
            for post in self._posts:
                if post.request is None:
                    self._ask(post)
            post = self._posts[0]
            answer = self._answer(post)
            self._ready.extend(each._replace(stream=post.streams[each.stream]) for each in answer)
            self._ask(post)
            self._posts.rotate(-1)
        return self._ready.popleft()

    def _ask(self, post: _Post) -> None:
        if post.actor is None:
            # A new seed, and so new episodes: no return can span a lost worker's gap.
            seed, self._hired = derive_seed(self._config.seed, Purpose.WORKER, self._hired), self._hired + 1
            local = {"workers": 0, "ray_address": None, "device": "cpu", "threads": 1, "precision": "float32"}
            config = self._config.changed(seed=seed, num_envs=len(post.streams), **local)
            remote = self._ray.remote(num_cpus=1)(_Worker).remote
            post.actor = remote(config, self._factory, maker(config, self._factory))
        weights, statistics = (
            to_arrays(self._agent.acting_parameters()),
            self._agent.inputs.moments.state_dict(),
        )
        post.request = post.actor.collect.remote(weights, statistics, self._requested)
        self._requested += STEPS_PER_REQUEST * len(post.streams)

    def _answer(self, post: _Post) -> list[Transition]:
        """Nothing, if the worker had to be dismissed."""
        ray, deadline = self._ray, time.monotonic() + self._config.worker_timeout
        while time.monotonic() < deadline:
            try:
                return ray.get(post.request, timeout=_SECONDS_BETWEEN_CHECKS)
            except ray.exceptions.RayTaskError as error:
                if isinstance(error.cause, WorkerError):
                    return self._dismiss(post, "lost an environment's process")
                if isinstance(error.cause, UserError):
                    raise UserError(f"in Ray worker {post.number}, {error.cause}") from error
                raise  # the user's own exception, with its traceback
            except ray.exceptions.GetTimeoutError:
                self._while_waiting()
            except ray.exceptions.RayError:
                return self._dismiss(post, "died")
        return self._dismiss(post, f"gave no answer in {self._config.worker_timeout:g} s")

    def _dismiss(self, post: _Post, fault: str) -> list[Transition]:
        self._ray.kill(post.actor)
        post.actor = post.request = None
        self._requested -= STEPS_PER_REQUEST * len(post.streams)
        self._replaced += 1
        if self._replaced > self._config.worker_restarts:
            raise WorkerError(
                f"Ray worker {post.number} {fault}, after {self._replaced - 1} replacement(s). Check "
                "`ray status`."
            )
        notify(f"Ray worker {post.number} {fault}; replacing it.")
        return []

    def replay_episodes(self, deterministic: bool) -> None:
        if self._hired:
            notify("Ray workers begin new episodes, so the resume is not exact.")
        elif (cpus := self._ray.cluster_resources().get("CPU", 0)) < len(self._posts):
            notify(
                f"The cluster has {cpus:g} CPUs for {len(self._posts)} workers. The rest must wait for more."
            )

    def close(self) -> None:
        for post in self._posts:
            if post.actor is not None:
                self._ray.kill(post.actor)

    def state_dict(self) -> dict[str, Any]:
        in_flight = sum(STEPS_PER_REQUEST * len(post.streams) for post in self._posts if post.request)
        ready = [transition._asdict() for transition in self._ready]
        return {"hired": self._hired, "requested": self._requested - in_flight, "ready": ready}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._hired, self._requested = state["hired"], state["requested"]
        self._ready = deque(Transition(**transition) for transition in state["ready"])
