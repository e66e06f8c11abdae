"""Draw learning curves. Runs that differ only in their seed share a line and a band."""

import argparse
from pathlib import Path
from typing import Any

from paddle_sac.tables import EVALUATIONS, TRAINING

_AXES = {"steps": "step", "time": "seconds"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, metrics = parser.add_argument, EVALUATIONS.metrics + TRAINING.metrics
    add("runs", nargs="+", type=Path, metavar="RUN", help="A run, or a directory of runs.")
    add("--output", type=Path, default="curves.png", metavar="FILE", help="PNG or SVG. Default: curves.png.")
    add("--by", choices=_AXES, default="steps", help="The x axis: steps, or wall time. Default: steps.")
    add(
        "--metric",
        choices=metrics,
        default="eval_return",
        metavar="NAME",
        help=f"One of {', '.join(metrics)}. Default: eval_return.",
    )


def run(flags: dict[str, Any]) -> None:
    from paddle_sac import curves

    x, metric = _AXES[flags["by"]], flags["metric"]
    figure, axes = curves.new_figure()
    curves.draw(axes, curves.grouped_curves(curves.runs_under(flags["runs"]), x, metric), x, metric)
    curves.save(figure, flags["output"])
    print(flags["output"])
