"""Write a policy as a static Paddle program that runs without paddle_sac."""

import argparse
import os
from pathlib import Path
from typing import Any

from paddle_sac import run_directory


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("run", type=Path, metavar="RUN", help="A run, for its best model, or a model file.")
    add(
        "--output",
        type=Path,
        metavar="PREFIX",
        help="The files' path, less their suffixes. By default policy in the run, or the model file's name.",
    )
    add("--onnx", action="store_true", help="Write an ONNX file too.")


def run(flags: dict[str, Any]) -> None:
    os.environ.setdefault("GLOG_minloglevel", "2")  # Paddle warns of its own workings as it traces
    from paddle_sac.agent import load

    source = flags["run"]
    agent = load(run_directory.model_file(source), "cpu")
    prefix = flags["output"] or (source / "policy" if source.is_dir() else source.with_suffix(""))
    print(*agent.export(prefix, flags["onnx"]), sep="\n")
