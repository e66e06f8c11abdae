"""Kill training with SIGKILL at random moments, resume it, and compare with an unbroken run.

Checkpoints and evaluations are frequent, so that many kills land in the middle of a save.
"""

import argparse
import csv
import multiprocessing
import random
import sys
import tempfile
import time
from pathlib import Path

from paddle_sac import Config, train

SETTINGS = {
    "env": "LunarLanderContinuous-v3",
    "hidden_sizes": [32, 32],
    "batch_size": 32,
    "warmup_steps": 100,
    "replay_size": 300,
    "checkpoint_every": 7,
    "log_every": 20,
    "eval_every": 100,
    "eval_episodes": 1,
    "max_episode_steps": 150,
    "threads": 1,
    "quiet": True,
}


def start_or_resume(directory, steps):
    started = (directory / "config.yaml").exists()
    train(
        Config(resume=True, run_dir=directory)
        if started
        else Config(**SETTINGS, steps=steps, run_dir=directory)
    )


def outcome(directory):
    """Both model files, byte for byte, and the curve."""
    with (directory / "progress.csv").open() as file:
        curve = [(row["step"], row["eval_return"]) for row in csv.DictReader(file)]
    return curve, [(directory / f"{name}.safetensors").read_bytes() for name in ("best", "last")]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--steps", type=int, default=600)
    arguments = parser.parse_args()
    # Each run is a new process, forked from one that has done nothing but import.
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["paddle_sac.training", "gymnasium.envs.box2d"])

    def run(directory, seconds=None):
        """Whether it was still going when it was killed."""
        process = context.Process(target=start_or_resume, args=(directory, arguments.steps))
        process.start()
        process.join(seconds)
        process.kill()
        process.join()
        if process.exitcode > 0:
            sys.exit(f"{directory} failed")
        return process.exitcode < 0

    with tempfile.TemporaryDirectory() as scratch:
        run(Path(scratch, "warm"))  # compiles
        start = time.monotonic()
        run(Path(scratch, "whole"))
        duration, expected = time.monotonic() - start, outcome(Path(scratch, "whole"))
        kills = identical = mid_write = 0
        while kills < arguments.kills:
            directory = Path(tempfile.mkdtemp(dir=scratch), "run")
            if run(directory, random.uniform(0, duration)):
                mid_write += any(directory.rglob("*.partial"))
                run(directory)
                kills, identical = kills + 1, identical + (outcome(directory) == expected)
    print(
        f"{identical} of {kills} killed runs ended bit-identical; {mid_write} were killed while "
        "writing a file."
    )
    sys.exit(identical != kills)


if __name__ == "__main__":
    main()
