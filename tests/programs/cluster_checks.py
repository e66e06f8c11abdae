"""Tests that need a Ray cluster. test_ray.py runs them inside one."""

import os
import subprocess
import sys
import time
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import tasks
from helpers import CHILD_ENVIRONMENT, ROOT, TINY, checkpoint_of, resume

from paddle_sac import Config, UserError, train_seeds
from paddle_sac.errors import WorkerError
from paddle_sac.files import read_tree
from paddle_sac.tables import EVALUATIONS

CLUSTER = os.environ["CLUSTER"]


def striking(make_env, step, strike, once=None):
    """In a worker, the environment's `step`th step calls `strike`: every time, or `once` by this file."""
    learner = os.getpid()

    def make():
        steps = iter(range(1, 10**9))

        def check(reward):
            if os.getpid() != learner and next(steps) == step and not (once and once.exists()):
                if once:
                    once.touch()
                strike()
            return reward

        return gymnasium.wrappers.TransformReward(make_env(), check)

    return make


def test_pendulum_is_learned_on_two_nodes_while_a_worker_is_killed(trainer, tmp_path, capsys):
    def pendulum():
        (tmp_path / os.readlink("/proc/self/ns/net")).touch()
        return gymnasium.make("Pendulum-v1")

    settings = {
        "hidden_sizes": [64, 64],
        "batch_size": 128,
        "learning_rate": 2e-3,
        "tau": 0.02,
        "gamma": 0.98,
    }
    budget = {
        "steps": 15_000,
        "warmup_steps": 500,
        "eval_every": 1000,
        "eval_episodes": 10,
        "stop_at_return": -250,
    }
    make_env = striking(pendulum, 300, lambda: os.kill(os.getpid(), 9), once=tmp_path / "struck")
    agent = trainer(make_env, ray_address=CLUSTER, workers=3, **settings, **budget)
    last = EVALUATIONS.read(agent.config.run_dir)[-1]
    assert last["eval_return"] >= -250
    assert last["updates"] == last["step"] - 500
    assert "died; replacing it" in capsys.readouterr().err
    assert len(list(tmp_path.glob("net:*"))) == 2


def test_a_hung_worker_is_replaced_and_no_return_spans_the_gap(trainer, tmp_path, capsys):
    make_env = striking(lambda: tasks.Counter(1000), 20, lambda: time.sleep(999), once=tmp_path / "struck")
    agent = trainer(
        make_env, ray_address=CLUSTER, workers=1, num_envs=2, env_processes="off", worker_timeout=20
    )
    assert "no answer in 20 s" in capsys.readouterr().err
    rows = read_tree(next(agent.config.run_dir.glob("checkpoint/replay-*")))
    times, linked = rows["frames"][:, 0], rows["previous"] >= 0
    np.testing.assert_array_equal(times[linked], times[rows["previous"][linked]] + 1)
    assert (~linked).sum() == 4


def test_replacements_have_a_limit(trainer):
    with pytest.raises(WorkerError, match="worker 0 died, after 1 replacement"):
        trainer(
            striking(tasks.Counter, 20, lambda: os._exit(1)),
            ray_address=CLUSTER,
            workers=1,
            worker_restarts=1,
            run_dir="run",
        )
    assert checkpoint_of("run")["run"]["progress"]["step"] == 32


def test_the_environments_exception_comes_with_its_traceback(trainer):
    def users_own_function():
        raise KeyError("no such joint")

    with pytest.raises(KeyError, match=r"(?s)users_own_function.*no such joint"):
        trainer(striking(tasks.Counter, 3, users_own_function), ray_address=CLUSTER, workers=1)


def test_an_unreachable_cluster_is_told_plainly(trainer):
    with pytest.raises(UserError, match=r"cannot join a Ray cluster at 127\.0\.0\.1:9"):
        trainer(ray_address="127.0.0.1:9", workers=1)


def test_a_killed_learner_resumes():
    flags = [
        "--env=Pendulum-v1",
        "--hidden-sizes=8",
        "--warmup-steps=20",
        "--checkpoint-every=100",
        "--eval-every=0",
    ]
    command = [
        sys.executable,
        ROOT / "train.py",
        *flags,
        "--ray-address",
        CLUSTER,
        "--workers=1",
        "--run-dir=run",
    ]
    with subprocess.Popen(command, env=CHILD_ENVIRONMENT) as process:
        while not Path("run/last.safetensors").exists():
            assert process.poll() is None
            time.sleep(0.05)
        process.kill()
    steps = checkpoint_of("run")["run"]["progress"]["step"] + 50
    assert resume("run", steps=steps).alg.updates == steps - 20


def test_seeds_as_ray_tasks(trainer):
    settings = TINY | {"eval_every": 60}
    summary = train_seeds(Config(env="Pendulum-v1", seeds=[4, 5], ray_address=CLUSTER, **settings))
    assert (
        summary.returns[5] == EVALUATIONS.read(trainer(seed=5, **settings).config.run_dir)[-1]["eval_return"]
    )
