"""Run studies from studies.yaml, keep their curves in results/, and print a table of each."""

import argparse
import csv
import json
import statistics
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby, product
from pathlib import Path

from ruamel.yaml import YAML

HERE = Path(__file__).resolve().parent
COLUMNS = ["variant", "seed", "step", "train_seconds", "eval_return", "success_rate"]


def run_one(directory, settings):
    """Train on one core, or finish an earlier attempt. Gives the rows of progress.csv."""
    directory.parent.mkdir(parents=True, exist_ok=True)
    config = directory.with_suffix(".json")
    config.write_text(json.dumps({"threads": 1, "quiet": True} | settings))
    resume = ["--resume"] if (directory / "config.yaml").exists() else []
    command = [sys.executable, HERE.parent / "train.py", "--config", config, "--run-dir", directory, *resume]
    if subprocess.run(command, cwd=HERE.parent, check=False).returncode:
        print(f"{directory} failed; its curve ends early", file=sys.stderr)
    with (directory / "progress.csv").open() as file:
        return list(csv.DictReader(file))


def run_study(name, study, runs, jobs):
    def rows_of(job):
        seed, variant = job
        settings = study.get("shared", {}) | study["variants"][variant] | {"seed": seed}
        rows = run_one(runs / name / f"{variant}-{seed}", settings)
        return [row | {"variant": variant, "seed": seed} for row in rows]

    with ThreadPoolExecutor(jobs) as pool:
        rows = [row for rows in pool.map(rows_of, product(study["seeds"], study["variants"])) for row in rows]
    with (HERE / "results" / f"{name}.csv").open("w") as file:
        writer = csv.DictWriter(file, COLUMNS, extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def print_table(name, study):
    with (HERE / "results" / f"{name}.csv").open() as file:
        rows = list(csv.DictReader(file))
    print(
        f"\n{name}\n\n| Variant | Last, by seed | Mean over the curve | First at the goal, by seed "
        "|\n|---|---|---|---|"
    )
    for variant, own in study["variants"].items():
        settings = study.get("shared", {}) | own
        metric, goal = study.get("metric", "eval_return"), settings.get("stop_at_return", study.get("goal"))
        by_seed = groupby((row for row in rows if row["variant"] == variant), lambda row: row["seed"])
        curves = [{int(row["step"]): float(row[metric]) for row in group} for _, group in by_seed]
        last = ", ".join(f"{curve[max(curve)]:.4g}" for curve in curves)
        areas = [statistics.mean(curve.values()) for curve in curves]
        error = f" ± {statistics.stdev(areas) / len(areas) ** 0.5:.2g}" if len(areas) > 1 else ""
        reached = [
            next((f"{step:,}" for step in curve if curve[step] >= goal), "never") for curve in curves if goal
        ]
        print(f"| {variant} | {last} | {statistics.mean(areas):.4g}{error} | {'; '.join(reached)} |")


def main():
    studies = YAML(typ="safe", pure=True).load(HERE / "studies.yaml")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="+", choices=studies)
    parser.add_argument(
        "--runs", type=Path, default=HERE.parent / "runs" / "studies", help="Where runs are kept."
    )
    parser.add_argument("--jobs", type=int, default=2, help="Runs at a time.")
    parser.add_argument("--tables-only", action="store_true", help="Read results/ and train nothing.")
    arguments = parser.parse_args()
    for name in arguments.studies:
        if not arguments.tables_only:
            run_study(name, studies[name], arguments.runs.resolve(), arguments.jobs)
        print_table(name, studies[name])


if __name__ == "__main__":
    main()
