"""Recording episodes."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import imageio

from paddle_sac.envs.decisions import DecisionEnv
from paddle_sac.files import PARTIAL_SUFFIX, known_suffix, make_parent, writing

# A palette for each frame, so that ffmpeg need not hold them all.
_PALETTES = "split[a][b];[a]palettegen=stats_mode=single[palette];[b][palette]paletteuse=new=1"
_FORMATS: dict[str, dict[str, Any]] = {
    ".mp4": {"macro_block_size": 2},
    ".gif": {
        "macro_block_size": 1,
        "codec": "gif",
        "pixelformat": "pal8",
        "output_params": ["-vf", _PALETTES, "-f", "gif"],
    },
}


@contextmanager
def recording(env: DecisionEnv, path: Path, episodes: int) -> Iterator[None]:
    """Write the first `episodes` of a block to an MP4 or GIF file, with a frame for each step."""
    options = _FORMATS[known_suffix(path, _FORMATS)]
    # imageio chooses ffmpeg only for a video's suffix.
    partial = path.with_name(f"{path.name}{PARTIAL_SUFFIX}.mp4")
    make_parent(path)
    with writing(path):
        partial.touch()
    fps = env.env.metadata.get("render_fps") or 30
    writer = imageio.get_writer(partial.resolve(), fps=fps, ffmpeg_log_level="error", **options)
    begun = 0

    def capture(is_first: bool) -> None:
        nonlocal begun
        begun += is_first
        if begun <= episodes:
            frame: Any = env.env.render()
            with writing(path):
                writer.append_data(frame)

    env.watcher = capture
    try:
        with closing(writer):
            yield
        with writing(path):
            partial.replace(path)
    finally:
        env.watcher = None
        partial.unlink(missing_ok=True)
