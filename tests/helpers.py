import itertools
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from paddle_sac import Config, train
from paddle_sac.envs.decisions import DecisionEnv
from paddle_sac.envs.groups import SingleEnv
from paddle_sac.files import read_tree
from paddle_sac.training.evaluation import evaluate

ROOT = Path(__file__).resolve().parent.parent
TINY = {
    "hidden_sizes": [16, 16],
    "batch_size": 16,
    "warmup_steps": 20,
    "steps": 60,
    "replay_size": 10_000,
    "eval_every": 0,
    "eval_episodes": 2,
    "quiet": True,
}
CHILD_ENVIRONMENT = os.environ | {"PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "tests")])}


def needs(module):
    return pytest.mark.skipif(find_spec(module) is None, reason=f"needs {module}")


class Trainer:
    """Trains small runs, each in a new directory unless given one."""

    def __init__(self, directory):
        self._directories = (directory / f"run{index}" for index in itertools.count())

    def __call__(self, env="Pendulum-v1", **settings):
        settings = TINY | {"run_dir": next(self._directories)} | settings
        if callable(env):
            return train(Config(**settings), make_env=env)
        return train(Config(env=env, **settings))


def resume(directory, make_env=None, **changes):
    return train(Config(resume=True, run_dir=directory, **changes), make_env)


def flatten(tree, name=""):
    if isinstance(tree, dict | list):
        items = tree.items() if isinstance(tree, dict) else enumerate(tree)
        return {path: leaf for key, value in items for path, leaf in flatten(value, f"{name}/{key}").items()}
    return {name: tree}


def checkpoint_of(directory):
    return read_tree(Path(directory) / "checkpoint" / "state.safetensors")


def assert_same_state(first, second):
    """Two runs' checkpoints agree to the bit, in all but their clocks, reports and settings."""
    states = [checkpoint_of(directory) for directory in (first, second)]
    for state in states:
        del state["settings"], state["segments"]
        state["run"]["progress"] = [
            state["run"]["progress"][name] for name in ("step", "updates", "episodes")
        ]
    one, other = map(flatten, states)
    assert one.keys() == other.keys()
    for name in one:
        np.testing.assert_array_equal(one[name], other[name], err_msg=name)


def same_weights(first, second):
    ours, theirs = first.get_weights(), second.get_weights()
    return all(np.array_equal(ours[name], theirs[name]) for name in ours)


def python(*arguments, cwd=None, **variables):
    """Run Python in a new process, which must succeed."""
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, env=CHILD_ENVIRONMENT | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def play(agent, seeds, make_env=None):
    return evaluate(agent, SingleEnv(DecisionEnv(agent.config, make_env)), seeds)
