"""A vector with a process for each environment, and the choice of when that pays."""

import os
import signal
import statistics
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from multiprocessing.connection import wait
from pickle import PicklingError
from typing import Any

import cloudpickle
from gymnasium.vector import AsyncVectorEnv, AutoresetMode

from paddle_sac.config import Config
from paddle_sac.envs.decisions import DecisionEnv, Outcome, maker
from paddle_sac.envs.groups import Actions, Beginning, EnvGroup, Member, SingleEnv, VectorEnvs
from paddle_sac.envs.making import EnvFactory
from paddle_sac.errors import WorkerError
from paddle_sac.processes import START_METHOD, main_module_hidden
from paddle_sac.randomness import Stream

_WORTH_A_PROCESS = 1e-3  # seconds a step; a faster one is done before a pipe would carry it
_PROBE_STEPS, _PROBE_SECONDS = 21, 0.2
_SECONDS_TO_CLOSE = 5


def _ignoring_signals(make_member: Callable[[], Member], parent: int) -> Member:
    if os.getpid() != parent:  # Ctrl-C reaches every process, and the learner must save first
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)
    return make_member()


class ProcessEnvs(VectorEnvs):
    """The environments step while the caller does something else."""

    def _build(self, make_member: Callable[[], Member]) -> Any:
        makers = [partial(_ignoring_signals, make_member, os.getpid())] * self.size
        with main_module_hidden():
            return AsyncVectorEnv(
                makers, shared_memory=False, context=START_METHOD, autoreset_mode=AutoresetMode.DISABLED
            )

    def begin(self, index: int, seed: int, actions: Sequence[Actions] = ()) -> Beginning:
        with self._naming_the_dead():
            return super().begin(index, seed, actions)

    def start(self, actions: Actions) -> None:
        with self._naming_the_dead():
            self._vector.step_async(actions)

    def finish(self) -> list[Outcome]:
        with self._naming_the_dead():
            return list(self._vector.step_wait()[-1]["result"])

    def close(self) -> None:
        with suppress(Exception), warnings.catch_warnings(action="ignore"):  # some may be dead or stuck
            self._vector.close(timeout=_SECONDS_TO_CLOSE)
        self._vector.closed = True
        for process in self._vector.processes:
            process.kill()
            process.join()

    @contextmanager
    def _naming_the_dead(self) -> Iterator[None]:
        try:
            yield
        except (EOFError, ConnectionError) as error:
            processes = self._vector.processes
            ended = wait([process.sentinel for process in processes], _SECONDS_TO_CLOSE)
            for index, process in enumerate(processes):
                if process.sentinel in ended:
                    process.join()
                    if process.exitcode:  # otherwise the error is the environment's own
                        raise WorkerError(
                            f"environment {index} (process {process.pid}) died with exit code "
                            f"{process.exitcode}."
                        ) from error
            raise


def _wants_processes(config: Config, probe: DecisionEnv, factory: EnvFactory | None) -> bool:
    """Times `probe`, which must take no further part in the run."""
    if config.env_processes != "auto":
        return config.env_processes == "on"
    try:
        cloudpickle.dumps(maker(config, factory))
    except (PicklingError, TypeError):
        return False
    durations: list[float] = []
    ended = True
    for action in probe.actions.random(_PROBE_STEPS, config.chunk_len, Stream(0)):
        if ended:
            probe.begin(seed=0)
        start = time.perf_counter()
        ended = probe.step(action).ended
        durations.append(time.perf_counter() - start)
        if sum(durations) > _PROBE_SECONDS:
            break
    return statistics.median(durations) > _WORTH_A_PROCESS


def open_group(config: Config, factory: EnvFactory | None, first: DecisionEnv) -> EnvGroup:
    """The run's environments. `first` is the only one, or else is timed and closed."""
    if config.num_envs == 1:
        return SingleEnv(first)
    with closing(first):
        kind = ProcessEnvs if _wants_processes(config, first, factory) else VectorEnvs
    return kind(maker(config, factory), config.num_envs, first.actions.size * config.chunk_len)
