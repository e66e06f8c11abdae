"""Recording an episode."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import imageio

from paddle_sac.envs.making import Env
from paddle_sac.files import writing


@contextmanager
def recording(env: Env, path: Path) -> Iterator[Callable[[], None]]:
    """Gives a function that adds the environment's current frame to an MP4 file."""
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
    writer = imageio.get_writer(
        path, fps=env.metadata.get("render_fps") or 30, macro_block_size=2, ffmpeg_log_level="error"
    )

    def capture() -> None:
        frame: Any = env.render()
        with writing(path):
            writer.append_data(frame)

    with closing(writer):
        yield capture
