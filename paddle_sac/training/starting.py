"""From a request to a run's settings and directory."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from paddle_sac import run_directory
from paddle_sac.config import Config
from paddle_sac.config.yaml_text import to_yaml
from paddle_sac.envs.making import EnvFactory, current_id
from paddle_sac.files import write_atomically
from paddle_sac.training.dashboards import dashboards
from paddle_sac.training.resuming import resumed_config


def settled(config: Config, make_env: EnvFactory | None) -> Config:
    """The settings that the run will really have."""
    if config.resume:
        config = resumed_config(config)
    elif config.run_dir:
        run_directory.require_unused(config.run_dir)
    dashboards(config)  # refuses one that is not installed, before any directory is made
    return config.changed(env=current_id(config.env)) if config.env and make_env is None else config


@contextmanager
def claimed_directory(config: Config) -> Iterator[Path]:
    directory = config.run_dir or run_directory.new_run(config.env)
    with run_directory.claimed(directory):
        if not config.resume:
            run_directory.require_unused(directory)  # again, now that no one else can start here
        yield directory


def write_config(config: Config, directory: Path) -> None:
    write_atomically(directory / run_directory.CONFIG, to_yaml(config.saved()).encode())
