"""A run's two CSV files."""

import csv
import math
from pathlib import Path
from typing import NamedTuple

from paddle_sac import run_directory

Row = dict[str, float]

COUNTERS = ("step", "seconds", "train_seconds", "updates")


class Table(NamedTuple):
    """`group` heads its curves' names on a dashboard."""

    file: str
    group: str
    columns: tuple[str, ...]

    @property
    def metrics(self) -> list[str]:
        return [name for name in self.columns if name not in COUNTERS]

    def read(self, directory: Path, until_step: float = math.inf) -> list[Row]:
        path = directory / self.file
        text = path.read_text(encoding="utf-8-sig") if path.is_file() else ""
        whole_lines = text[: text.rfind("\n") + 1].splitlines()  # a killed run may leave half of one
        rows = [
            {name: float(value) for name, value in row.items() if value}
            for row in csv.DictReader(whole_lines)
        ]
        return [row for row in rows if row["step"] <= until_step]

    def as_csv(self, rows: list[Row], header: bool = False) -> bytes:
        lines = [self.columns] if header else []
        lines += [tuple(f"{row[name]:.10g}" if name in row else "" for name in self.columns) for row in rows]
        return "".join(",".join(line) + "\n" for line in lines).encode()


EVALUATIONS = Table(
    run_directory.PROGRESS, "eval", (*COUNTERS, "eval_return", "eval_std", "eval_length", "success_rate")
)
TRAINING = Table(
    run_directory.METRICS,
    "train",
    (
        "step", "seconds", "episode_return", "episode_length", "critic_loss", "actor_loss", "q", "entropy",
        "alpha", "steps_per_second",
    ),
)  # fmt: skip
