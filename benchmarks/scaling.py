"""Steps per second with a simulator that waits 20 ms a step, as environments are added.

With CLUSTER set to a Ray address, they are spread over up to four workers.
"""

import csv
import os
import statistics
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent))  # for tests.tasks

from paddle_sac import Config, train

CLUSTER = os.environ.get("CLUSTER")
STEPS_PER_LOG = 64  # for each environment: whole rounds of Ray requests


def steps_per_second(num_envs):
    ray = {"ray_address": CLUSTER, "workers": min(num_envs, 4)} if CLUSTER else {}
    log_every = STEPS_PER_LOG * num_envs
    budget = {"steps": 5 * log_every, "log_every": log_every, "warmup_steps": log_every // 2, "eval_every": 0}
    with tempfile.TemporaryDirectory() as scratch:
        settings = {
            "env": "tests.tasks:SlowPendulum-v0",
            "preset": "paper",
            "run_dir": scratch,
            "quiet": True,
        }
        train(Config(num_envs=num_envs, **settings, **budget, **ray))
        _starting_up, *rows = csv.DictReader(Path(scratch, "metrics.csv").read_text().splitlines())
    return statistics.median(float(row["steps_per_second"]) for row in rows)


if __name__ == "__main__":
    print("| Environments | Steps per second |\n|---|---|")
    for count in (1, 4, 8, 16):
        print(f"| {count} | {steps_per_second(count):.0f} |", flush=True)
