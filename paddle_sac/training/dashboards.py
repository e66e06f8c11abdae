"""The files that VisualDL and TensorBoard read.

Their own writers are not used: a thread hides a failed write, and each start makes a new file.
"""

import io
from collections.abc import Iterable
from typing import Any, NamedTuple

from visualdl.component import base_component
from visualdl.writer.record_writer import RecordWriter

from paddle_sac.config import Config
from paddle_sac.errors import extra_module

_SCORE = "eval/return"


class Point(NamedTuple):
    tag: str
    value: float
    step: int
    time: float


def _hyperparameters(config: Config) -> dict[str, Any]:
    chosen = {name: value for name, value in config.saved().items() if value not in (None, {}, [])}
    return {name: value if type(value) is float else _whole_or_text(value) for name, value in chosen.items()}


def _whole_or_text(value: Any) -> int | str:
    return value if type(value) is int and abs(value) < 2**53 else str(value)


def _framed(writer: Any, messages: Iterable[Any]) -> bytes:
    records = io.BytesIO()
    for message in messages:
        writer(records).write(message.SerializeToString())
    return records.getvalue()


class VisualDL:
    file = "vdlrecords.0000000000.log"  # it shows only a directory's newest file

    def opening(self, config: Config, time: float) -> bytes:
        record = base_component.hparam("run", _hyperparameters(config), [_SCORE], round(1000 * time))
        return _framed(RecordWriter, [record])

    def records(self, points: list[Point]) -> bytes:
        return _framed(RecordWriter, (base_component.scalar(*at[:3], round(1000 * at.time)) for at in points))


class TensorBoard:
    file = "events.out.tfevents.0000000000"

    def __init__(self) -> None:
        self._writer, self._events, self._hparams = (
            extra_module(f"tensorboard.{name}", "tensorboard")
            for name in (
                "summary.writer.record_writer",
                "compat.proto.event_pb2",
                "plugins.hparams.summary_v2",
            )
        )

    def opening(self, config: Config, time: float) -> bytes:
        settings = self._hparams.hparams_pb(_hyperparameters(config), start_time_secs=time)
        events = [{"file_version": "brain.Event:2"}, {"summary": settings}]
        return _framed(
            self._writer.RecordWriter, (self._events.Event(wall_time=time, **each) for each in events)
        )

    def records(self, points: list[Point]) -> bytes:
        events = (
            self._events.Event(
                wall_time=time, step=step, summary={"value": [{"tag": tag, "simple_value": value}]}
            )
            for tag, value, step, time in points
        )
        return _framed(self._writer.RecordWriter, events)


def dashboards(config: Config) -> list[VisualDL | TensorBoard]:
    return [VisualDL(), TensorBoard()] if config.tensorboard else [VisualDL()]
