"""Learning curves: a line for each group of seeds, in a band from its lowest seed to its highest."""

import io
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter
from numpy.typing import NDArray

from paddle_sac import run_directory
from paddle_sac.config import Config
from paddle_sac.config.resumable import CHANGEABLE
from paddle_sac.config.yaml_text import read_settings
from paddle_sac.errors import UserError
from paddle_sac.files import known_suffix, make_parent, write_atomically
from paddle_sac.tables import EVALUATIONS, TRAINING

Curve = NDArray[np.float64]  # [points, 2]: x, then y

_FORMATS = (".png", ".svg")
_NOT_THE_EXPERIMENT = CHANGEABLE | {"seed", "seeds"}


def runs_under(paths: Iterable[Path]) -> list[Path]:
    runs: dict[Path, Path] = {}
    for path in paths:
        found = sorted(file.parent for file in path.rglob(run_directory.PROGRESS))
        if not found:
            raise UserError(f"{path} holds no run. Give a run directory, or a directory of them.")
        runs |= {run.resolve(): run for run in found}
    return list(runs.values())


def _experiment(run: Path) -> tuple[str, ...]:
    """The environment, then the preset and whatever was chosen over it."""
    config = Config(**read_settings(run / run_directory.CONFIG))
    usual = Config(env=config.env, preset=config.preset).saved() | {"preset": None}
    chosen = {name: value for name, value in config.saved().items() if value != usual[name]}
    return config.env or "run", *(f"{k} {v}" for k, v in chosen.items() if k not in _NOT_THE_EXPERIMENT)


def grouped_curves(runs: Iterable[Path], x: str, metric: str) -> dict[str, list[Curve]]:
    """Runs that differ only in their seed share a label, which says how they differ from the others."""
    table = EVALUATIONS if metric in EVALUATIONS.metrics else TRAINING
    groups: dict[tuple[str, ...], list[Curve]] = defaultdict(list)
    for run in runs:
        try:
            points = [(row[x], row[metric]) for row in table.read(run) if metric in row]
        except (ValueError, LookupError, TypeError) as error:
            raise UserError(f"{run / table.file} is not a table that a run wrote.") from error
        if points:
            groups[_experiment(run)].append(np.array(points))
    if not groups:
        raise UserError(f"these runs have not logged {metric} yet.")
    shared = set.intersection(*map(set, groups))
    return {
        ", ".join([env, *(each for each in chosen if each not in shared)]): curves
        for (env, *chosen), curves in groups.items()
    }


def band(curves: list[Curve]) -> tuple[NDArray[np.float64], ...]:
    """x, and the mean, lowest and highest of the curves that reach it."""
    x = np.unique(np.concatenate([curve[:, 0] for curve in curves]))
    y = np.array([np.interp(x, curve[:, 0], curve[:, 1], left=np.nan, right=np.nan) for curve in curves])
    return x, np.nanmean(y, 0), np.nanmin(y, 0), np.nanmax(y, 0)


def draw(axes: Axes, groups: Mapping[str, list[Curve]], x_label: str, y_label: str) -> None:
    lines, labels = [], []
    for label, curves in groups.items():
        x, mean, lowest, highest = band(curves)
        lines += axes.plot(x, mean, marker="o" if len(x) == 1 else "")
        axes.fill_between(x, lowest, highest, color=lines[-1].get_color(), alpha=0.2, linewidth=0)
        labels.append(textwrap.fill(label + (f" ({len(curves)} seeds)" if len(curves) > 1 else "")))
    with rc_context({"text.parse_math": False}):  # a dollar sign in an id is text
        axes.legend(lines, labels, fontsize="small")
    axes.set(xlabel=x_label, ylabel=y_label, xlim=(0, None))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.grid(alpha=0.3)


def new_figure(rows: int = 1, columns: int = 1, size: tuple[float, float] = (8, 5)) -> tuple[Figure, Any]:
    figure = Figure(figsize=size, layout="constrained")
    return figure, figure.subplots(rows, columns)


def save(figure: Figure, path: Path) -> None:
    suffix, image = known_suffix(path, _FORMATS), io.BytesIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}):
        figure.savefig(image, format=suffix[1:], dpi=120, metadata={"Date": None})
    make_parent(path)
    write_atomically(path, image.getvalue())
