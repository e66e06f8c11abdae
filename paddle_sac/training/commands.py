"""Commands for the user to paste, in the form in which they ran this one."""

import os
import shlex
import shutil
import sys
from pathlib import Path

from paddle_sac.config import Config
from paddle_sac.envs.making import names_a_module


def _program(name: str) -> str:
    """`name` if that finds this environment's program, or else its path."""
    ours = Path(sys.executable).with_name(name)
    if shutil.which(name) == str(ours) or not ours.exists():
        return name
    return str(ours.relative_to(Path.cwd())) if ours.is_relative_to(Path.cwd()) else str(ours)


def _command(verb: str, *arguments: str) -> str:
    script = Path(sys.argv[0]).with_name(f"{verb}.py") if Path(sys.argv[0]).name == "train.py" else None
    in_checkout = script is not None and (script.parent / "paddle_sac").is_dir()
    start = [_program("python"), str(script)] if in_checkout else [_program("paddle-sac"), verb]
    return shlex.join([*start, *arguments])


def _argument(path: Path) -> str:
    return os.path.join(os.curdir, path) if str(path).startswith("-") else str(path)


def resume_hint(directory: Path, own: list[str], function: str = "train") -> str:
    if own:
        arguments = "".join(f", {name}=..." for name in own)
        return f"{function}(Config(resume=True, run_dir={str(directory)!r}){arguments})"
    return _command("train", "--resume", "--run-dir", _argument(directory))


def evaluate_hint(directory: Path, config: Config, own: list[str]) -> str:
    if own:
        return f"paddle_sac.load({str(directory)!r}{', model=...' * ('model' in own)}).predict(obs)"
    env = ["--env", config.env] if config.env and names_a_module(config.env) else []
    return _command("evaluate", "--restore", _argument(directory), *env)


def visualdl_hint(directory: Path) -> str:
    return shlex.join([_program("visualdl"), "--logdir", _argument(directory)])
