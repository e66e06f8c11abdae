"""A run's numbers: two CSV files, and the dashboards' files that are made from them."""

import math
import time
from pathlib import Path

from paddle_sac.config import Config
from paddle_sac.files import write_atomically, writing
from paddle_sac.tables import COUNTERS, EVALUATIONS, TRAINING, Row, Table
from paddle_sac.training.dashboards import Point, dashboards
from paddle_sac.training.schedule import Progress


class Logs:
    """Opening drops what was logged after the checkpoint, which the run is about to do again."""

    def __init__(self, directory: Path, config: Config, progress: Progress) -> None:
        self._directory, self._dashboards = directory, dashboards(config)
        self._started = time.time() - progress.seconds
        points = []
        for table, step in ((EVALUATIONS, progress.evaluated_step), (TRAINING, progress.logged_step)):
            rows = table.read(directory, until_step=step)
            write_atomically(directory / table.file, table.as_csv(rows, header=True))
            points += self._points(table, rows)
        for board in self._dashboards:
            write_atomically(
                directory / board.file, board.opening(config, self._started) + board.records(points)
            )

    def append(self, table: Table, row: Row) -> None:
        rows = [{name: value for name, value in row.items() if math.isfinite(value)}]
        points = self._points(table, rows)
        additions = {board.file: board.records(points) for board in self._dashboards}
        for name, data in ({table.file: table.as_csv(rows)} | additions).items():
            with writing(path := self._directory / name), path.open("ab") as file:
                file.write(data)

    def _points(self, table: Table, rows: list[Row]) -> list[Point]:
        return [
            Point(
                f"{table.group}/{name.removeprefix('eval_')}",
                value,
                int(row["step"]),
                self._started + row["seconds"],
            )
            for row in rows
            for name, value in row.items()
            if name not in COUNTERS
        ]
