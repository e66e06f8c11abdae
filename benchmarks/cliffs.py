"""Look for settings and situations in which speed falls off. Run it on an idle machine."""

import argparse
import csv
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from gymnasium.spaces import Box

from paddle_sac import Config
from paddle_sac.agent import build_agent, snapshot
from paddle_sac.training.checkpoints import Checkpoints
from paddle_sac.training.learner import Learner
from paddle_sac.training.schedule import Progress

ROOT = Path(__file__).resolve().parent.parent
VARIANTS = {
    "paper, replay of 1 million": {},
    "width 255": {"hidden_sizes": [255, 255]},
    "width 257": {"hidden_sizes": [257, 257]},
    "batch 255": {"batch_size": 255},
    "batch 257": {"batch_size": 257},
    **{f"critics {count}": {"critics": count} for count in (1, 3, 10)},
    **{f"depth {depth}": {"hidden_sizes": [256] * depth} for depth in (0, 1, 3, 5)},
    "replay of 10 million": {"replay_size": 10**7},
    "prioritized": {"prioritized": True},
    "stock Paddle (--no-kernels)": {"kernels": False},
}


def full_learner(**settings):
    """With LunarLander's spaces, and a replay full of 200-step episodes."""
    learner = Learner(build_agent(Config(preset="paper", **settings), Box(-1, 1, (8,)), Box(-1, 1, (2,))))
    replay, rng = learner.replay, np.random.default_rng(0)
    for array in (replay.frames, replay.actions, replay.payoffs):
        rng.random(dtype=np.float32, out=array)
    rows = np.arange(replay.capacity)
    replay.links[:, 0], replay.links[:, 1] = rows - 1, rows + 1
    replay.links[::200, 0] = replay.links[199::200, 1] = -1
    replay.total = replay.capacity
    return learner


def seconds_of(function, *arguments, repeats=1):
    start = time.perf_counter()
    for _ in range(repeats):
        function(*arguments)
    return (time.perf_counter() - start) / repeats


def updates():
    learners = {name: full_learner(**settings) for name, settings in VARIANTS.items()}
    rounds = [
        {name: seconds_of(each.update, Progress(), repeats=10) for name, each in learners.items()}
        for _ in range(15)
    ]
    print("| Variant | ms an update | Against the first row |\n|---|---|---|")
    for name in VARIANTS:
        ratio = statistics.median(each[name] / each[next(iter(VARIANTS))] for each in rounds)
        print(f"| {name} | {1000 * statistics.median(each[name] for each in rounds):.2f} | {ratio:.2f} |")


def checkpoints():
    learner = full_learner()
    interval, update = (
        learner.agent.config.checkpoint_every,
        seconds_of(learner.update, Progress(), repeats=500),
    )
    with tempfile.TemporaryDirectory() as directory:
        store = Checkpoints(Path(directory), learner.replay)

        def save():
            learner.replay.total += interval
            store.save(snapshot.snapshot(learner.agent, with_learner=True) | {"run": learner.state_dict()})

        everything, usual = seconds_of(save), seconds_of(save, repeats=10)
    print(
        f"A checkpoint takes {usual:.3f} s, {usual / (interval * update):.2%} of the {interval:,} "
        "updates before it."
    )
    print(f"Writing all million transitions at once takes {everything:.2f} s.")


def trainings(count, *flags):
    """The logged steps per second of each of `count` trainings that run together."""
    with tempfile.TemporaryDirectory() as scratch:
        command = [sys.executable, ROOT / "train.py", "--env", "LunarLanderContinuous-v3", "--quiet", *flags]
        directories = [Path(scratch, str(index)) for index in range(count)]
        for process in [subprocess.Popen([*command, "--run-dir", directory]) for directory in directories]:
            process.wait()
        tables = [
            csv.DictReader((directory / "metrics.csv").read_text().splitlines()) for directory in directories
        ]
        return [[float(row["steps_per_second"]) for row in table if row["critic_loss"]] for table in tables]


def side_by_side():
    flags = ["--preset=paper", "--steps=2500", "--warmup-steps=250", "--log-every=250", "--eval-every=0"]
    for count in (1, 2, 1):
        print(
            f"{count} at once:",
            *(f"{statistics.median(speeds):.0f}" for speeds in trainings(count, *flags)),
            "steps/s",
        )


def long_run():
    (speeds,) = trainings(1)
    first, last = (statistics.median(part) for part in np.array_split(speeds, 10)[::9])
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e3
    print(
        f"The default run's first tenth: {first:.0f} steps/s. Its last: {last:.0f}. Peak memory: "
        f"{peak:.0f} MB."
    )


if __name__ == "__main__":
    # The long run is first: a child process's peak memory starts from this one's.
    checks = {check.__name__: check for check in (long_run, side_by_side, updates, checkpoints)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checks", nargs="*", help=f"Of: {', '.join(checks)}. By default all.")
    for name in parser.parse_args().checks or checks:
        checks[name]()
