"""The files of a run, and finding runs."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from paddle_sac.errors import UserError
from paddle_sac.files import PARTIAL_SUFFIX, writing

RUNS = Path("runs")
CONFIG = "config.yaml"
BEST = "best.safetensors"
LAST = "last.safetensors"
PROGRESS = "progress.csv"
METRICS = "metrics.csv"
CHECKPOINT = "checkpoint"
VIDEOS = "videos"
_LOCK = ".lock"


def runs_with(name: str) -> list[Path]:
    return [path.parent for path in RUNS.rglob(CONFIG) if (path.parent / name).is_file()]


def newest_run(holding: str) -> Path:
    """The run that was last started or resumed, of those that have the file `holding`."""
    runs = runs_with(holding)
    if not runs:
        raise UserError(f"no run under {RUNS}/ has a {holding}. Train one first, or give its directory.")
    newest = max(runs, key=lambda run: (run / CONFIG).stat().st_mtime_ns)
    return newest.parent if (newest.parent / holding).is_file() else newest  # one of several seeds


def model_file(path: Path) -> Path:
    """`path`, or the best model in it if it is a run."""
    if not path.is_dir():
        return path
    for name in (BEST, LAST):
        if (path / name).is_file():
            return path / name
    raise UserError(f"{path} has no {BEST}. Give a run that has been evaluated, or a model file.")


def require_unused(directory: Path) -> None:
    if directory.is_file():
        raise UserError(f"{directory} is a file. Choose another --run-dir.")
    leftovers = {_LOCK, CONFIG + PARTIAL_SUFFIX}  # of a run that was killed before it began
    if directory.is_dir() and any(path.name not in leftovers for path in directory.iterdir()):
        raise UserError(
            f"{directory} is not empty. Continue its run with --resume, or choose another --run-dir."
        )


def new_run(env: str | None) -> Path:
    """Make a directory that no run has had."""
    task = re.sub(r"[^\w-]+", "_", env or "run")[-80:]
    stem = f"{task}-{time.strftime('%Y%m%d-%H%M%S')}"
    for attempt in count(1):
        directory = RUNS / (stem if attempt == 1 else f"{stem}-{attempt}")
        with writing(directory):
            RUNS.mkdir(exist_ok=True)
            try:
                directory.mkdir()
            except FileExistsError:
                continue
        break
    return directory


@contextmanager
def claimed(directory: Path) -> Iterator[None]:
    """Keep other processes out. The system frees the lock however this one ends."""
    lock = FileLock(directory / _LOCK, blocking=False)
    try:
        with writing(directory):
            directory.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire()
            except Timeout:
                raise UserError(
                    f"another process is training in {directory}. Stop it, or choose another --run-dir."
                ) from None
        yield
    finally:
        lock.release()
