"""The commands, as a user types them."""

import json
import os
import pty
import signal
import subprocess
import sys
import termios
from pathlib import Path

import gymnasium
import numpy as np
import paddle
import pytest
import tasks
from helpers import CHILD_ENVIRONMENT, ROOT, checkpoint_of, python

from paddle_sac import load
from paddle_sac.config.sources import preset_names

SMALL = (
    "--steps 3e1 --warmup-steps 20 --hidden-sizes 8 8 --batch-size 8 --eval-episodes 1 --max-episode-steps 10"
)
gymnasium.register("team/Match-v1", tasks.Match)


@pytest.mark.slow
def test_train_then_evaluate_with_nothing_else_in_the_output():
    trained = python(ROOT / "train.py", "--env", "LunarLanderContinuous-v2", *SMALL.split())
    (run,) = Path("runs").iterdir()
    lines = trained.stderr.splitlines()
    assert trained.stdout == ""
    assert [line.split()[0] for line in lines] == [
        "Gymnasium",
        "Training",
        "step",
        "Finished",
        "Evaluate:",
        "Curves:",
    ]
    assert "env: LunarLanderContinuous-v3" in (run / "config.yaml").read_text()
    assert lines[-2].endswith(f"evaluate.py --restore {run}")

    evaluated = python(ROOT / "evaluate.py", "--restore", "--json", "--episodes", 3)
    result = json.loads(evaluated.stdout)
    assert evaluated.stderr == f"Evaluating {run}/best.safetensors.\n"
    assert (result["env"], result["episodes"], len(result["returns"])) == ("LunarLanderContinuous-v3", 3, 3)
    assert (result["mean_return"], result["std_return"]) == (
        np.mean(result["returns"]),
        np.std(result["returns"]),
    )


@pytest.mark.slow
def test_a_terminal_gets_a_bar_and_ctrl_c_gets_the_resume_command():
    terminal, child_side = pty.openpty()
    termios.tcsetwinsize(child_side, (24, 120))
    arguments = [
        sys.executable,
        ROOT / "train.py",
        "--env",
        "Pendulum-v1",
        *SMALL.split(),
        "--steps",
        "1e8",
        "--eval-every",
        "50",
    ]
    with subprocess.Popen(
        [*arguments, "--run-dir", "my run"], stderr=child_side, env=CHILD_ENVIRONMENT
    ) as process:
        os.close(child_side)
        screen = b""
        while b"left, return" not in screen:
            screen += os.read(terminal, 4096)
        process.send_signal(signal.SIGINT)
        while not screen.endswith(b"train.py --resume --run-dir 'my run'\r\n"):
            screen += os.read(terminal, 4096)
    assert process.returncode == 130
    assert b"steps/s" in screen
    assert f"saved at step {checkpoint_of('my run')['run']['progress']['step']:,}".encode() in screen


def test_help_does_not_import_paddle():
    shown = python("-X", "importtime", ROOT / "train.py", "--help")
    assert "--batch-size" in shown.stdout
    assert not {"paddle", "numba"} & set(shown.stderr.split())


def test_flags_beat_the_file_which_beats_the_preset(command):
    Path("my.yaml").write_text("preset: parl\nalpha: 0.7\ntau: 0.1\nenv: Pendulum-v1\n")
    command(
        "train --config my.yaml --tau 2e-1 --target-entropy -1e0 --env-kwargs g=9.5 --no-kernels "
        f"--run-dir run {SMALL}"
    )
    config = load("run").config
    assert (config.learn_alpha, config.alpha, config.tau, config.target_entropy) == (False, 0.7, 0.2, -1)
    assert config.env_kwargs == {"g": 9.5}


@pytest.mark.parametrize("preset", preset_names())
def test_every_preset_trains(command, monkeypatch, preset):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    command(f"train --env Pendulum-v1 --preset {preset} --run-dir run {SMALL}")
    assert checkpoint_of("run")["learner"]["updates"] > 0


def test_odd_paths_and_ids_and_the_newest_run(command):
    command(f"train --env team/Match-v1 {SMALL}")
    command(f"train --env team/Match-v1 --run-dir 'runs/é 中 [1]' {SMALL}")
    assert "Resuming runs/é 中 [1] at step 30" in command("train --resume --steps 40").err
    assert "runs/é 中 [1]/best.safetensors" in command("evaluate --restore").err
    assert command("evaluate --restore 'runs/é 中 [1]/last.safetensors'").out.startswith(
        "team/Match-v1: mean return"
    )


def test_a_model_file_imports_no_module_unless_asked(command, monkeypatch):
    Path("own_module.py").write_text("import tasks\n")
    monkeypatch.setattr(sys, "path", list(sys.path))
    assert "--env own_module:Match-v0" in command(f"train --env own_module:Match-v0 {SMALL}").err
    del sys.modules["own_module"]
    assert "pass it as --env" in command("evaluate --restore", status=1).err
    assert "own_module" not in sys.modules
    command("evaluate --restore --env own_module:Match-v0")
    assert "another task" in command("evaluate --restore --env Pendulum-v1", status=1).err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train", "--env"),
        ("train --env Pendulm-v1", "Did you mean Pendulum-v1?"),
        ("train --env Pendulum-v9", "Did you mean Pendulum-v1?"),
        ("train --env 'a b'", "not an environment id"),
        ("train --env nowhere:Env-v0", "cannot import nowhere"),
        ("train --env Pendulum-v1 --env-kwargs gravity=1", "gravity"),
        ("train --env Pendulum-v1 --bach-size 1", "Did you mean --batch-size?"),
        ("train --env Pendulum-v1 --batch-size 0", "batch_size cannot be"),
        ("train --env Pendulum-v1 --steps", "--steps"),
        ("train --env Pendulum-v1 --config missing.yaml", "missing.yaml"),
        ("train --env Pendulum-v1 --replay-size 1e12", "would need 40,000.0 GB"),
        ("train --env Pendulum-v1 --hidden-sizes 1e6 1e6", "networks would need"),
        ("train --env Pendulum-v1 --hindsight on", "goal environment"),
        (
            "train --env Pendulum-v1 --learned-reward goal_classifier --reward-model none",
            "no inference model",
        ),
        ("train --env CartPole-v1 --chunk-len 2", "chunk_len needs continuous"),
        ("train --resume", "no run under runs/"),
        ("train --resume --run-dir gone", "no run to resume"),
        ("plot gone", "gone holds no run"),
        ("export gone", "no file gone"),
        ("tune --env Pendulum-v1", "--steps"),
        ("evaluate --restore gone", "no file gone"),
        ("evaluate --restore gone --episodes 0", "episodes cannot be"),
        pytest.param(
            "train --env Pendulum-v1 --device gpu",
            "paddlepaddle-gpu",
            marks=pytest.mark.skipif(paddle.is_compiled_with_cuda(), reason="this is a GPU build"),
        ),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_nothing(command, tmp_path, line, message):
    error = command(line, status=1).err
    assert message in error
    assert error.count("\n") == 1
    assert not list(tmp_path.iterdir())


def test_a_missing_simulator_names_the_extra(command, monkeypatch):
    for name in [name for name in sys.modules if name.startswith("gymnasium.envs.mujoco")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "mujoco", None)
    assert ".[mujoco]" in command("train --env HalfCheetah-v5", status=1).err
