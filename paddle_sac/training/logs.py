"""A run's numbers: two CSV files, and a VisualDL log that is made from them."""

import csv
import io
import math
import time
from pathlib import Path

from visualdl.component.base_component import scalar
from visualdl.writer.record_writer import RecordWriter

from paddle_sac import run_directory
from paddle_sac.files import write_atomically, writing

# VisualDL shows only a directory's newest file, so a run keeps to one.
_VISUALDL_FILE = "vdlrecords.0000000000.log"
_EVALUATION_COLUMNS = (
    "step",
    "seconds",
    "train_seconds",
    "updates",
    "eval_return",
    "eval_std",
    "eval_length",
    "success_rate",
)
_TRAINING_COLUMNS = (
    "step", "seconds", "episode_return", "episode_length", "critic_loss", "actor_loss", "q", "entropy",
    "alpha", "steps_per_second",
)  # fmt: skip
_NOT_PLOTTED = {"step", "seconds", "train_seconds", "updates"}

Row = dict[str, float]


class _Table:
    def __init__(self, path: Path, columns: tuple[str, ...], group: str) -> None:
        self.path, self._columns, self._group = path, columns, group

    def rows_until(self, step: float) -> list[Row]:
        text = self.path.read_text(encoding="utf-8-sig") if self.path.is_file() else ""
        whole_lines = text[: text.rfind("\n") + 1].splitlines()  # a killed run may leave half of one
        rows = [
            {name: float(value) for name, value in row.items() if value}
            for row in csv.DictReader(whole_lines)
        ]
        return [row for row in rows if row["step"] <= step]

    def as_csv(self, rows: list[Row], header: bool = False) -> bytes:
        lines = [self._columns] if header else []
        lines += [tuple(f"{row[name]:.10g}" if name in row else "" for name in self._columns) for row in rows]
        return "".join(",".join(line) + "\n" for line in lines).encode()

    def as_records(self, rows: list[Row], started: float) -> bytes:
        """VisualDL's LogWriter is not used: its thread hides a failed write, and can then hang."""
        records = io.BytesIO()
        writer = RecordWriter(records)
        for row in rows:
            for name in sorted(row.keys() - _NOT_PLOTTED):
                tag = f"{self._group}/{name.removeprefix('eval_')}"
                milliseconds = round(1000 * (started + row["seconds"]))
                writer.write(scalar(tag, row[name], int(row["step"]), milliseconds).SerializeToString())
        return records.getvalue()


def _evaluation_table(directory: Path) -> _Table:
    return _Table(directory / run_directory.PROGRESS, _EVALUATION_COLUMNS, "eval")


def evaluations_of(directory: Path) -> list[Row]:
    return _evaluation_table(directory).rows_until(math.inf)


class Logs:
    """Opening drops what was logged after the checkpoint, which the run is about to do again."""

    def __init__(self, directory: Path, logged_step: int, evaluated_step: int, seconds: float) -> None:
        self._evaluations = _evaluation_table(directory)
        self._training = _Table(directory / run_directory.METRICS, _TRAINING_COLUMNS, "train")
        self._visualdl = directory / _VISUALDL_FILE
        self._started = time.time() - seconds
        records = b""
        for table, step in ((self._evaluations, evaluated_step), (self._training, logged_step)):
            rows = table.rows_until(step)
            write_atomically(table.path, table.as_csv(rows, header=True))
            records += table.as_records(rows, self._started)
        write_atomically(self._visualdl, records)

    def evaluation(self, row: Row) -> None:
        self._append(self._evaluations, row)

    def training(self, row: Row) -> None:
        self._append(self._training, row)

    def _append(self, table: _Table, row: Row) -> None:
        rows = [{name: value for name, value in row.items() if math.isfinite(value)}]
        for path, data in (
            (table.path, table.as_csv(rows)),
            (self._visualdl, table.as_records(rows, self._started)),
        ):
            with writing(path), path.open("ab") as file:
                file.write(data)
