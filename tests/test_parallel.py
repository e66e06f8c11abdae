"""Environments in processes, and several seeds, on one machine."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import psutil
import pytest
import scipy.stats
import tasks
from helpers import CHILD_ENVIRONMENT, ROOT, TINY, assert_same_state, checkpoint_of, python, resume

from paddle_sac import Config, UserError, train_seeds
from paddle_sac.cli import main
from paddle_sac.envs.decisions import DecisionEnv, maker
from paddle_sac.envs.groups import VectorEnvs
from paddle_sac.envs.subprocesses import ProcessEnvs, open_group
from paddle_sac.errors import WorkerError
from paddle_sac.tables import EVALUATIONS
from paddle_sac.training.evaluation import evaluate
from paddle_sac.training.summary import summarise

SMALL = ["--env=Pendulum-v1", "--warmup-steps=20", "--hidden-sizes=8", "--batch-size=8", "--eval-episodes=1"]


def workers_of(process):
    return [child for child in process.children(recursive=True) if "spawn_main" in " ".join(child.cmdline())]


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.slow
def test_processes_give_the_same_run_and_resume_exactly(trainer):
    settings = {"num_envs": 3, "eval_every": 30, "max_episode_steps": 7}
    here = trainer(env_processes="off", **settings).config.run_dir
    apart = trainer(env_processes="on", **settings | {"steps": 30}).config.run_dir
    resume(apart, steps=60)
    assert_same_state(here, apart)
    assert [row["eval_return"] for row in EVALUATIONS.read(here)] == [
        row["eval_return"] for row in EVALUATIONS.read(apart)
    ]
    assert not workers_of(psutil.Process())


@pytest.mark.slow
def test_a_slow_simulator_gets_processes_unless_it_cannot_be_sent():
    def kind(factory):
        config = Config(num_envs=2)
        with closing(open_group(config, factory, DecisionEnv(config, factory))) as group:
            return type(group)

    with socket.socket() as unpicklable:
        assert kind(lambda: unpicklable and tasks.slow_pendulum()) is VectorEnvs
    assert kind(tasks.slow_pendulum) is ProcessEnvs


class ShortOrLong(tasks.Constant):
    def reset(self, *, seed=None, options=None):
        self.length = 100 if seed % 2 else 1
        return super().reset(seed=seed)


def test_parallel_evaluation_does_not_favour_short_episodes(trainer):
    agent = trainer(tasks.Constant, steps=1)
    envs = VectorEnvs(maker(agent.config, ShortOrLong), size=4, action_size=1)
    assert evaluate(agent, envs, range(10)).returns == [1, 100] * 5


@pytest.mark.slow
def test_a_dead_worker_is_named_after_a_save(trainer):
    def fragile():
        env = tasks.Counter(50)
        act = env.act
        env.act = lambda action: os._exit(7) if env.time == 15 and Path("armed").exists() else act(action)
        return env

    Path("armed").touch()
    with pytest.raises(WorkerError, match=r"environment \d \(process \d+\) died with exit code 7"):
        trainer(fragile, num_envs=2, env_processes="on", run_dir="run")
    assert checkpoint_of("run")["run"]["progress"]["step"] == 28
    assert not workers_of(psutil.Process())
    Path("armed").unlink()
    resume("run", fragile, env_processes="off")
    assert_same_state("run", trainer(fragile, num_envs=2, env_processes="off").config.run_dir)


@pytest.mark.slow
def test_an_unguarded_script_with_its_own_environment_runs_once():
    Path("script.py").write_text(
        "import gymnasium, tasks, paddle_sac\n"
        "print('started')\n"
        "class Own(tasks.Counter): pass\n"
        "gymnasium.register('Own-v0', Own)\n"
        f"paddle_sac.train(paddle_sac.Config(env='Own-v0', num_envs=2, env_processes='on', **{TINY}))\n"
    )
    assert python("script.py").stdout == "started\n"


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_workers_are_spawned_and_none_is_left_behind(number):
    flags = ["--num-envs=2", "--env-processes=on", "--eval-every=0", "--checkpoint-every=50", "--run-dir=run"]
    with subprocess.Popen(
        [sys.executable, ROOT / "train.py", *SMALL, *flags], env=CHILD_ENVIRONMENT, start_new_session=True
    ) as process:
        wait_for(Path("run/last.safetensors").exists)
        workers = workers_of(psutil.Process(process.pid))
        (os.killpg if number == signal.SIGINT else os.kill)(
            process.pid, number
        )  # a terminal signals them all
    assert (len(workers), process.returncode) == (2, 130 if number == signal.SIGINT else -number)
    wait_for(lambda: not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in workers))


def test_the_summary_of_seeds():
    scores = np.random.default_rng(0).normal(100, 20, 11)
    summary = summarise(dict(enumerate(scores)))
    expected = scipy.stats.bootstrap(
        [scores], lambda x, axis: scipy.stats.trim_mean(x, 0.25, axis), method="percentile", rng=0
    )
    assert summary.interquartile_mean == pytest.approx(scipy.stats.trim_mean(scores, 0.25))
    assert summary.interval == pytest.approx(tuple(expected.confidence_interval), abs=1)


@pytest.mark.slow
def test_seeds_are_stopped_together_resumed_and_summarised(capsys):
    flags = [*SMALL, "--eval-every=100", "--max-episode-steps=10"]
    with subprocess.Popen(
        [sys.executable, ROOT / "train.py", *flags, "--seeds", "3", "1", "2"], env=CHILD_ENVIRONMENT
    ) as process:
        wait_for(lambda: list(Path("runs").glob("*/seed-3/best.safetensors")))
        process.terminate()
    (directory,) = Path("runs").iterdir()
    steps = 100 + max(
        checkpoint_of(path.parent)["run"]["progress"]["step"] for path in directory.glob("*/checkpoint")
    )
    assert process.returncode == 143
    assert main(["train", "--resume", f"--steps={steps}"]) == 0
    mean = np.mean([EVALUATIONS.read(directory / f"seed-{seed}")[-1]["eval_return"] for seed in (1, 2, 3)])
    assert f"Interquartile mean of 3 seeds: {mean:.1f}" in capsys.readouterr().out
    assert main(["train", *flags, "--seed=3", f"--steps={steps}", "--run-dir=alone"]) == 0
    assert_same_state("alone", directory / "seed-3")


def test_seeds_are_refused_before_any_directory_is_made(tmp_path):
    with pytest.raises(UserError, match="chunk_len"):
        train_seeds(Config(env="CartPole-v1", seeds=[0, 1], chunk_len=2))
    assert not list(tmp_path.iterdir())
