"""The resume checkpoint: one state file, and the replay in segments that are written once.

A save adds segments for the new rows, then replaces the state file, which lists the segments that
count. Until that rename, the previous checkpoint is whole.
"""

from pathlib import Path

from paddle_sac.files import Tree, read_tree, reading, write_tree, writing
from paddle_sac.replay import ReplayBuffer

_STATE = "state.safetensors"
_SEGMENT_BYTES = 16_000_000  # bounds the memory that saving and loading take


class Checkpoints:
    def __init__(self, directory: Path, replay: ReplayBuffer) -> None:
        self._directory, self._replay = directory, replay
        self.state_file = directory / _STATE
        self._segments: list[tuple[int, int]] = []

    def save(self, state: Tree) -> None:
        replay = self._replay
        with writing(self._directory):
            self._directory.mkdir(exist_ok=True)
        segments = [(start, end) for start, end in self._segments if end > replay.oldest]
        rows = max(_SEGMENT_BYTES // replay.row_bytes, 1)
        try:
            for start in range(segments[-1][1] if segments else replay.oldest, replay.total, rows):
                segments.append((start, min(start + rows, replay.total)))
                write_tree(self._path(*segments[-1]), replay.export_rows(*segments[-1]))
        except OSError:
            self._delete_unlisted()  # on a full disk, give the room back
            raise
        write_tree(self.state_file, state | {"segments": segments})
        self._segments = segments
        self._delete_unlisted()

    def load_replay(self, state: Tree) -> None:
        self._segments = [(int(start), int(end)) for start, end in state["segments"]]
        for segment in self._segments:
            with reading(self._path(*segment)):
                self._replay.import_rows(read_tree(self._path(*segment)))

    def _path(self, start: int, end: int) -> Path:
        return self._directory / f"replay-{start}-{end}.safetensors"

    def _delete_unlisted(self) -> None:
        listed = {self._path(*segment) for segment in self._segments}
        for path in set(self._directory.glob("replay-*.safetensors*")) - listed:
            path.unlink()
