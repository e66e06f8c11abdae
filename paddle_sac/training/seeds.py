"""One run for each of several seeds, side by side: in local processes, or as Ray tasks."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any

import cloudpickle

from paddle_sac import run_directory
from paddle_sac.agent import build_agent
from paddle_sac.config import Config
from paddle_sac.envs.decisions import DecisionEnv
from paddle_sac.envs.making import EnvFactory, registrar
from paddle_sac.errors import UserError, WorkerError, WriteError
from paddle_sac.kernels.processor import usable_cores
from paddle_sac.notices import notify
from paddle_sac.processes import START_METHOD, main_module_hidden
from paddle_sac.tables import EVALUATIONS
from paddle_sac.training import commands
from paddle_sac.training.cluster import joined
from paddle_sac.training.interrupts import Interrupts
from paddle_sac.training.session import train
from paddle_sac.training.starting import claimed_directory, settled, write_config
from paddle_sac.training.summary import SeedSummary, summarise

_SECONDS_BETWEEN_CHECKS = 0.2
_SECONDS_TO_SAVE = 60

Jobs = dict[int, Callable[[], str | None]]


def train_seeds(config: Config, make_env: EnvFactory | None = None) -> SeedSummary:
    """Train each of `config.seeds` in seed-N under the run directory, with one thread each."""
    config = settled(config, make_env)
    if not config.seeds or not config.eval_every:
        raise UserError("a summary of seeds needs seeds, and evaluations. Set seeds and eval_every.")
    with ExitStack() as resources:
        with closing(DecisionEnv(config, make_env)) as env:  # refuse once, and before any directory is made
            build_agent(config, env.observations.space, env.actions.space)
        launch = (
            partial(_on_ray, resources.enter_context(joined(config))) if config.ray_address else _in_processes
        )
        directory = resources.enter_context(claimed_directory(config))
        write_config(config, directory)
        notify(f"Training seeds {', '.join(map(str, config.seeds))} in {directory}.")
        runs = {seed: (directory / f"seed-{seed}").resolve() for seed in config.seeds}
        jobs: Jobs = {
            seed: partial(_train_seed, config.saved(), seed, run, make_env, registrar(config))
            for seed, run in runs.items()
        }
        returns = {}
        try:
            for seed, finished in launch(jobs, resources.enter_context(Interrupts()).check):
                if finished:
                    returns[seed] = EVALUATIONS.read(runs[seed])[-1]["eval_return"]
                    notify(f"Seed {seed} ended with a mean return of {returns[seed]:.1f}.")
            if failed := sorted(jobs.keys() - returns.keys()):
                raise WorkerError(f"these seeds did not finish: {', '.join(map(str, failed))}.")
        except (KeyboardInterrupt, WorkerError):
            notify(
                "Resume the unfinished seeds: "
                f"{commands.resume_hint(directory, ['make_env'] if make_env else [], 'train_seeds')}"
            )
            raise
    summary = summarise({seed: returns[seed] for seed in config.seeds})
    low, high = summary.interval
    print(
        f"Interquartile mean of {len(returns)} seeds: {summary.interquartile_mean:.1f} (95% interval "
        f"{low:.1f} to {high:.1f})"
    )
    return summary


def _train_seed(
    settings: dict[str, Any], seed: int, run: Path, make_env: EnvFactory | None, register: Callable[[], None]
) -> str | None:
    """Start or resume. Gives the reason, if it did not finish."""
    register()
    config = Config(**settings)
    alone = {"seeds": (), "ray_address": None, "threads": config.threads or 1, "quiet": True}
    try:
        train(
            config.changed(seed=seed, run_dir=run, resume=(run / run_directory.CONFIG).exists(), **alone),
            make_env,
        )
    except (UserError, WorkerError, WriteError) as error:
        return str(error)
    except KeyboardInterrupt:
        return "it was interrupted."
    return None


def _child(seed: int, pickled_job: bytes) -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent passes Ctrl-C on as SIGTERM

    def stop_with_parent() -> None:
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=stop_with_parent, daemon=True).start()
    reason = cloudpickle.loads(pickled_job)()
    sys.exit(reason and f"Seed {seed} stopped: {reason}")


def _in_processes(jobs: Jobs, check: Callable[[], None]) -> Iterator[tuple[int, bool]]:
    waiting, running = list(jobs), dict[int, Any]()
    try:
        while waiting or running:
            check()
            while waiting and len(running) < usable_cores():
                seed = waiting.pop(0)
                context = multiprocessing.get_context(START_METHOD)
                running[seed] = context.Process(target=_child, args=(seed, cloudpickle.dumps(jobs[seed])))
                with main_module_hidden():
                    running[seed].start()
            wait([process.sentinel for process in running.values()], _SECONDS_BETWEEN_CHECKS)
            for seed in [seed for seed, process in running.items() if not process.is_alive()]:
                yield seed, running.pop(seed).exitcode == 0
    finally:
        for process in running.values():
            process.terminate()  # it saves, then exits
        for process in running.values():
            process.join()


def _on_ray(ray: Any, jobs: Jobs, check: Callable[[], None]) -> Iterator[tuple[int, bool]]:
    """A task that loses its machine is run again, and so resumes."""
    task = ray.remote(num_cpus=1)(lambda job: job())
    running = {task.remote(job): seed for seed, job in jobs.items()}
    try:
        while running:
            check()
            for done in ray.wait(list(running), timeout=_SECONDS_BETWEEN_CHECKS)[0]:
                try:
                    reason = ray.get(done)
                except ray.exceptions.RayError as error:
                    reason = error
                if reason:
                    notify(f"Seed {running[done]} stopped: {reason}")
                yield running.pop(done), not reason
    finally:
        for request in running:
            ray.cancel(request)  # as Ctrl-C, so that it saves
        if running:
            ray.wait(list(running), num_returns=len(running), timeout=_SECONDS_TO_SAVE)
