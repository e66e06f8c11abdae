"""A run that is stopped, by whatever means, ends as if it had not been."""

import csv
import errno
import os
import signal
import tracemalloc
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import tasks
from helpers import ROOT, TINY, assert_same_state, checkpoint_of, flatten, python, resume, same_weights
from visualdl import LogReader

from paddle_sac import Config, UserError, load, run_directory, train
from paddle_sac.errors import WriteError
from paddle_sac.files import read_tree
from paddle_sac.replay import ReplayBuffer
from paddle_sac.training import Interrupted
from paddle_sac.training.checkpoints import Checkpoints


def pendulum():
    return gymnasium.make("Pendulum-v1", max_episode_steps=17, disable_env_checker=True)


def with_fault(call, fault, method="step"):
    """Makes pendulums whose `call`th use of `method`, counted over all of them, goes through `fault`."""
    calls = iter(range(1, 10**9))

    def make():
        env = gymnasium.Wrapper(pendulum())
        original = getattr(env, method)
        setattr(
            env,
            method,
            lambda *args, **kwargs: (fault if next(calls) == call else lambda x: x)(
                original(*args, **kwargs)
            ),
        )
        return env

    return make


def crash(_):
    raise RuntimeError("the simulator crashed")


def sending(number):
    return lambda result: (os.kill(os.getpid(), number), result)[1]


@pytest.mark.parametrize("env", ["Pendulum-v1", "LunarLanderContinuous-v3", "CartPole-v1"])
def test_a_finished_run_extends_exactly(trainer, env):
    whole, half = (
        trainer(env, steps=200, replay_size=70),
        trainer(env, steps=100, replay_size=70, checkpoint_every=30),
    )
    assert same_weights(resume(half.config.run_dir, steps=200), whole)
    assert_same_state(half.config.run_dir, whole.config.run_dir)


OPTIONS = {
    "num_envs": [1, 3],
    "action_repeat": [1, 2],
    "frame_stack": [1, 1, 3],
    "chunk_len": [1, 1, 2],
    "n_step": [1, 4],
    "normalize_obs": [True, False],
    "symlog_obs": ["on", "off"],
    "warmup_actions": ["random", "policy"],
    "update_unit": ["steps", "steps", "episodes"],
    "update_every": [1, 2],
    "updates_per_round": [1, 2],
    "actor_every": [1, 3],
    "target_every": [1, 2],
    "lr_schedule": ["constant", "linear"],
    "replay_size": [40, 1000],
    "learn_alpha": [True, False],
    "grad_clip_value": [None, 0.1],
    "grad_clip_norm": [None, 0.5],
    "normalize_rewards": [True, False],
    "cap_values": [True, False],
    "critics": [1, 2, 5],
    "critic_subset": [None, 1],
    "actor_q": ["min", "mean"],
    "critic_head": ["scalar", "categorical", "two_hot", "quantile"],
    "critic_loss": ["mse", "mse", "smooth_l1"],
    "model_size": [None, "nano"],
    "actor_depth": [None, 0, 3],
    "activation": ["relu", "silu", "tanh", "elu"],
    "critic_layer_norm": [True, False],
    "critic_dropout": [0, 0.1],
    "init": ["uniform", "orthogonal"],
    "log_std_bound": ["clip", "tanh"],
    "noisy_actor": [True, False],
    "recurrent": [True, False],
    "prioritized": [True, False],
    "noise_correlation": [0, 0.8],
    "curiosity": [0, 0.5],
    "kernels": [True, True, False],
}
ENVS = ["Pendulum-v1", "CartPole-v1", "tasks:Cue-v0", "tasks:PixelReach-v0", "tasks:GoalReach-v0"]


@pytest.mark.parametrize("seed", range(40))
def test_any_combination_of_options_resumes_exactly(trainer, monkeypatch, seed):
    rng, env = np.random.default_rng(seed), ENVS[seed % len(ENVS)]
    while True:
        settings = {name: values[rng.integers(len(values))] for name, values in OPTIONS.items()}
        settings |= {
            "max_episode_steps": 9,
            "cnn_multiplier": 2,
            "gru_units": 8,
            "eval_every": 25,
            "eval_episodes": 1,
        }
        try:
            whole = trainer(env, **settings)
            break
        except UserError as refusal:
            if "finite" in str(refusal):
                raise
    assert whole.alg.updates > 0
    stop, save = int(rng.integers(1, 60)), Checkpoints.save

    def save_and_stop(self, state):
        save(self, state)
        os.kill(os.getpid(), signal.SIGTERM)

    with monkeypatch.context() as patch:
        patch.setattr(Checkpoints, "save", save_and_stop)
        with pytest.raises(Interrupted):
            trainer(env, run_dir="stopped", checkpoint_every=stop, **settings)
    assert checkpoint_of("stopped")["run"]["progress"]["step"] == stop
    resume("stopped", checkpoint_every=0)
    assert_same_state("stopped", whole.config.run_dir)
    loaded, (obs, _) = (
        load("stopped/last.safetensors"),
        gymnasium.make(env, disable_env_checker=True).reset(seed=0),
    )
    np.testing.assert_allclose(loaded.predict(obs), whole.predict(obs), atol=1e-5)


@pytest.mark.parametrize("num_envs", [1, 3])
@pytest.mark.parametrize(
    ("fault", "raised"),
    [
        ((25, crash), RuntimeError),
        ((4, crash, "reset"), RuntimeError),
        ((40, crash), RuntimeError),  # while evaluating
        ((25, sending(signal.SIGINT)), Interrupted),
        ((40, sending(signal.SIGTERM)), Interrupted),
    ],
)
def test_faults_save_first_and_lose_nothing(trainer, capsys, fault, raised, num_envs):
    handler = signal.getsignal(signal.SIGINT)
    settings = {"num_envs": num_envs, "env_processes": "off", "eval_every": 30, "eval_episodes": 1}
    with pytest.raises(raised):
        trainer(with_fault(*fault), run_dir="stopped", **settings)
    assert signal.getsignal(signal.SIGINT) is handler
    assert checkpoint_of("stopped")["run"]["progress"]["step"] >= 20
    assert "Resume it" in capsys.readouterr().err
    resume("stopped", pendulum)
    whole = trainer(pendulum, **settings).config.run_dir
    assert_same_state("stopped", whole)
    assert scores("stopped") == scores(whole)


def scores(directory):
    with (Path(directory) / "progress.csv").open() as file:
        return [(int(row["step"]), float(row["eval_return"])) for row in csv.DictReader(file)]


@pytest.mark.parametrize(
    ("fault", "message", "saved_step"),
    [
        (lambda result: (result[0] * np.nan, *result[1:]), "observation is not finite at step 45", 44),
        (lambda result: (result[0], np.inf, *result[2:]), "reward is not finite at step 45", 44),
        (lambda result: (result[0], 1e30, *result[2:]), r"critic loss is not finite at step 4\d", 40),
    ],
)
def test_non_finite_numbers_stop_the_run_and_reach_no_file(trainer, fault, message, saved_step):
    with pytest.raises(UserError, match=message):
        trainer(
            with_fault(45, fault),
            preset="paper",
            run_dir="run",
            checkpoint_every=20,
            log_every=1,
            batch_size=256,
        )
    assert checkpoint_of("run")["run"]["progress"]["step"] == saved_step
    for path in Path("run").rglob("*.safetensors"):
        assert all(
            np.isfinite(leaf).all()
            for leaf in flatten(read_tree(path)).values()
            if isinstance(leaf, np.ndarray)
        )
    assert not {"nan", "inf"} & set(Path("run/metrics.csv").read_text().replace("\n", ",").split(","))
    assert resume("run", pendulum).alg.updates == 40


@pytest.mark.parametrize("failing_write", range(3))
def test_a_full_disk_keeps_the_previous_checkpoint(trainer, monkeypatch, failing_write):
    """A checkpoint writes a replay segment, the state and the last model."""
    directory, fsync, writes = trainer(steps=30).config.run_dir, os.fsync, iter(range(99))

    def fill_up(descriptor):
        name = os.readlink(f"/proc/self/fd/{descriptor}")
        if ".safetensors" in name and next(writes) >= failing_write:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        fsync(descriptor)

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fill_up)
        with pytest.raises(WriteError, match="No space left"):
            resume(directory, steps=60, checkpoint_every=40)
    assert not list(directory.rglob("*.partial"))
    assert checkpoint_of(directory)["run"]["progress"]["step"] == (40 if failing_write == 2 else 30)
    assert same_weights(resume(directory), trainer())


def test_logs_have_one_curve_across_a_resume(trainer, monkeypatch):
    settings = {"steps": 200, "eval_every": 25, "log_every": 25, "checkpoint_every": 100, "eval_episodes": 1}

    def die(_):
        raise KeyboardInterrupt  # as a second Ctrl-C does, with no chance to save

    with pytest.raises(KeyboardInterrupt):
        trainer(with_fault(160 + 6 * 17, die), run_dir="run", **settings)
    assert (scores("run")[-1][0], checkpoint_of("run")["run"]["progress"]["step"]) == (150, 100)
    with open("run/progress.csv", "a") as file:
        file.write("17")  # half a row
    resume("run", pendulum)
    whole = trainer(pendulum, **settings).config.run_dir
    assert scores("run") == scores(whole)
    assert Path("run/best.safetensors").read_bytes() == (whole / "best.safetensors").read_bytes()
    (log,) = Path("run").glob("*vdlrecords*")
    for tag in ("eval/return", "train/critic_loss"):
        points = LogReader(file_path=str(log)).get_data("scalar", tag)
        assert [point.id for point in points] == list(range(25, 201, 25))
        assert np.isfinite([point.value for point in points]).all()


class Unseeded(tasks.Counter):
    def observe(self):
        return np.random.default_rng().random(1, np.float32)


gymnasium.register("Declared-v0", tasks.Counter, nondeterministic=True, kwargs={"length": 50})
gymnasium.register("Unseeded-v0", Unseeded, kwargs={"length": 50})


@pytest.mark.parametrize(("env", "reason"), [("Declared-v0", "declared"), ("Unseeded-v0", "did not repeat")])
def test_an_episode_that_cannot_be_replayed_is_cut(trainer, capsys, env, reason):
    directory = trainer(env, steps=30).config.run_dir
    resume(directory, steps=40)
    assert reason in capsys.readouterr().err
    assert read_tree(directory / "checkpoint" / "replay-31-42.safetensors")["previous"][:2].tolist() == [
        -1,
        31,
    ]


def test_only_settings_that_can_apply_may_change(trainer):
    directory = trainer().config.run_dir
    with pytest.raises(UserError, match=r"gamma cannot change from 0\.99 to 0\.5"):
        resume(directory, gamma=0.5)
    same_command = TINY | {"env": "Pendulum-v0", "steps": 70, "eval_every": 70}
    assert train(Config(resume=True, run_dir=directory, **same_command)).alg.updates == 50
    config = directory / "config.yaml"
    config.write_text(config.read_text().replace("batch_size: 16", "batch_size: 8"))
    with pytest.raises(UserError, match="batch_size cannot change"):
        resume(directory)


def test_a_second_process_is_refused(trainer):
    directory = trainer().config.run_dir
    with run_directory.claimed(directory), pytest.raises(UserError, match="another process"):
        resume(directory, steps=70)
    assert "steps: 60" in (directory / "config.yaml").read_text()


def test_saving_writes_only_new_rows_in_bounded_memory(tmp_path):
    replay = ReplayBuffer(200_000, 250, np.float32, 1)
    checkpoints = Checkpoints(tmp_path, replay)
    replay.total = 200_000
    tracemalloc.start()
    checkpoints.save({})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < replay.frames.nbytes / 4
    before = set(tmp_path.iterdir())
    replay.total += 20_000
    checkpoints.save({})
    after = set(tmp_path.iterdir())
    assert sum(path.stat().st_size for path in after - before) < 1.1 * 20_000 * replay.row_bytes
    assert len(before - after) == 1


@pytest.mark.slow
def test_kill_9_at_random_moments():
    assert "3 of 3" in python(ROOT / "benchmarks" / "kills.py", "--kills", 3, "--steps", 600).stdout


def test_a_simulator_that_reuses_its_world_resumes_exactly(trainer):
    settings = {"max_episode_steps": 130, "warmup_steps": 850}
    whole, half = (trainer("BipedalWalker-v3", steps=steps, **settings) for steps in (900, 450))
    assert same_weights(resume(half.config.run_dir, steps=900), whole)
