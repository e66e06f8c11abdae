"""The settings of a resumed run."""

from pathlib import Path

from paddle_sac import run_directory
from paddle_sac.config import Config
from paddle_sac.config.resumable import CHANGEABLE
from paddle_sac.config.yaml_text import read_settings
from paddle_sac.envs.making import current_id
from paddle_sac.errors import UserError


def resumed_config(request: Config) -> Config:
    """The run's saved settings, with those changes in `request` that can apply halfway."""
    directory = request.run_dir or run_directory.newest_run(holding=run_directory.CONFIG)
    if not (directory / run_directory.CONFIG).is_file():
        raise UserError(
            f"{directory} holds no run to resume. Check --run-dir, or start one without --resume."
        )
    saved = Config(**read_settings(directory / run_directory.CONFIG))
    changes = {name: value for name, value in request.given.items() if value != getattr(saved, name)}
    if changes.get("env") and current_id(changes["env"]) == saved.env:
        del changes["env"]
    refuse_changes(saved, changes, directory)
    return saved.changed(**changes | {"run_dir": directory, "resume": True})


def refuse_changes(saved: Config, changes: dict[str, object], directory: Path) -> None:
    for name in sorted(changes.keys() - CHANGEABLE):
        if changes[name] != getattr(saved, name):
            raise UserError(
                f"{name} cannot change from {getattr(saved, name)} to {changes[name]} when resuming "
                f"{directory}. Leave it as it was, or start a new run."
            )
