"""The studies of studies.yaml, and their curves in results/."""

import csv
from collections import defaultdict
from pathlib import Path

from filelock import FileLock
from ruamel.yaml import YAML

HERE = Path(__file__).resolve().parent
STUDIES = YAML(typ="safe", pure=True).load(HERE / "studies.yaml")
COLUMNS = [
    "variant",
    "seed",
    "step",
    "seconds",
    "train_seconds",
    "eval_return",
    "success_rate",
    "best_return",
]


def settings_of(name, variant):
    return STUDIES[name].get("shared", {}) | STUDIES[name]["variants"][variant]


def read(name):
    """{variant: {seed: rows}}, of the runs that have been made."""
    path, found = HERE / "results" / f"{name}.csv", defaultdict(lambda: defaultdict(list))
    for row in csv.DictReader(path.read_text().splitlines() if path.exists() else []):
        variant, seed = row.pop("variant"), int(row.pop("seed"))
        found[variant][seed].append({column: float(value) for column, value in row.items() if value})
    return {
        variant: dict(sorted(found[variant].items()))
        for variant in STUDIES[name]["variants"]
        if variant in found
    }


def record(name, variant, seed, rows):
    """Add one run, in place of any earlier one."""
    with FileLock(HERE / "results" / ".lock"):
        curves = read(name)
        curves.setdefault(variant, {})[seed] = rows
        with (HERE / "results" / f"{name}.csv").open("w") as file:
            writer = csv.DictWriter(file, COLUMNS, extrasaction="ignore", lineterminator="\n")
            writer.writeheader()
            for each, by_seed in curves.items():
                for number, curve in sorted(by_seed.items()):
                    for row in curve:
                        writer.writerow(
                            {"variant": each, "seed": number} | {k: f"{v:.7g}" for k, v in row.items()}
                        )


def first_at(goal, rows, metric="eval_return"):
    return next((row for row in rows if row[metric] >= goal), None)
