"""Run studies from studies.yaml, a core for each run, keep their curves in results/, and print tables."""

import argparse
import json
import os
import statistics
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from queue import SimpleQueue

import studies
from peers import python_of, unpinned_environment
from studies import HERE, STUDIES

from paddle_sac.tables import EVALUATIONS

NEW_EPISODES = ["--episodes", "100", "--seed", "0"]


def command_for(directory, settings):
    """It finishes an earlier attempt, if there is one."""
    if "sbx" in settings:
        return [python_of("baselines"), HERE / "contenders" / "learn_sbx.py", json.dumps(settings), directory]
    config = directory.with_name(directory.name + ".json")
    config.write_text(json.dumps({"quiet": True} | settings))
    resume = ["--resume"] if (directory / "config.yaml").exists() else []
    return [sys.executable, HERE.parent / "train.py", "--config", config, "--run-dir", directory, *resume]


def run_one(name, variant, seed, runs, core):
    def run(command):
        pinned = ["taskset", "--cpu-list", str(core), *command]
        return subprocess.run(pinned, cwd=HERE.parent, env=unpinned_environment(), stdout=subprocess.PIPE)

    directory, settings = (
        runs / name / f"{variant}-{seed}",
        studies.settings_of(name, variant) | {"seed": seed},
    )
    directory.parent.mkdir(parents=True, exist_ok=True)
    if run(command_for(directory, settings)).returncode:
        print(f"{directory} failed; its curve ends early", file=sys.stderr)
    rows = EVALUATIONS.read(directory)
    if STUDIES[name].get("score_best") and "sbx" not in settings:
        scored = run([sys.executable, "evaluate.py", "--restore", directory, "--json", *NEW_EPISODES])
        rows[-1]["best_return"] = json.loads(scored.stdout)["mean_return"]
    studies.record(name, variant, seed, rows)


def run_study(name, arguments):
    study, cores = STUDIES[name], SimpleQueue()
    for core in os.sched_getaffinity(0):
        cores.put(core)

    def on_a_free_core(job):
        seed, variant = job
        run_one(name, variant, seed, arguments.runs.resolve(), core := cores.get())
        cores.put(core)

    jobs = product(arguments.seeds or study["seeds"], arguments.variants or study["variants"])
    with ThreadPoolExecutor(cores.qsize()) as pool:
        list(pool.map(on_a_free_core, jobs))


def print_table(name):
    print(f"\n{name}\n\n| Variant | Last, by seed | Mean over the curve | First at the goal, by seed |")
    print("|---|---|---|---|")
    metric = STUDIES[name].get("metric", "eval_return")
    for variant, by_seed in studies.read(name).items():
        goal = studies.settings_of(name, variant).get("stop_at_return", STUDIES[name].get("goal"))
        last = ", ".join(f"{rows[-1][metric]:.4g}" for rows in by_seed.values())
        areas = [statistics.mean(row[metric] for row in rows) for rows in by_seed.values()]
        error = f" ± {statistics.stdev(areas) / len(areas) ** 0.5:.2g}" if len(areas) > 1 else ""
        firsts = [studies.first_at(goal, rows, metric) for rows in by_seed.values() if goal]
        reached = "; ".join(f"{row['step']:,.0f}" if row else "never" for row in firsts)
        print(f"| {variant} | {last} | {statistics.mean(areas):.4g}{error} | {reached} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("studies", nargs="+", choices=STUDIES)
    add("--seeds", nargs="+", type=int, help="Only these. Other seeds' results are kept.")
    add("--variants", nargs="+", help="Only these.")
    add("--runs", type=Path, default=HERE.parent / "runs" / "studies", help="Where runs are kept.")
    add("--tables-only", action="store_true", help="Read results/ and train nothing.")
    arguments = parser.parse_args()
    for name in arguments.studies:
        if not arguments.tables_only:
            run_study(name, arguments)
        print_table(name)


if __name__ == "__main__":
    main()
