"""The settings of one run, checked."""

import reprlib
from typing import Any

from pydantic import PrivateAttr, ValidationError

from paddle_sac.config import settings
from paddle_sac.config.conflicts import conflicts
from paddle_sac.config.sources import Settings, overlay, resolve
from paddle_sac.errors import UserError, suggestion

# These say where a run is, not what it is; they are not saved with it.
_UNSAVED = {"run_dir", "resume"}


class Config(
    settings.Hardware,
    settings.Scale,
    settings.Exploration,
    settings.Encoders,
    settings.Networks,
    settings.Critics,
    settings.Losses,
    settings.Schedule,
    settings.Environment,
    settings.Reporting,
    settings.Run,
):
    """The defaults, under the task's tuning or a preset, under the keyword arguments."""

    _given: frozenset[str] = PrivateAttr()

    def __init__(self, **given: Any) -> None:
        try:
            super().__init__(**resolve(given))
        except ValidationError as error:
            raise UserError(_explain(error.errors()[0])) from None
        self._given = frozenset(given)
        for conflict in conflicts(self):
            raise UserError(conflict)

    @property
    def given(self) -> Settings:
        """The settings that the caller chose."""
        return {name: getattr(self, name) for name in self._given}

    @property
    def streams(self) -> int:
        """Episodes in progress at once."""
        return max(self.num_envs, self.workers)

    def saved(self) -> Settings:
        """Every setting as plain data. `Config(**saved)` is the same whatever the presets become."""
        return self.model_dump(mode="json", exclude=_UNSAVED)

    def changed(self, **changes: Any) -> "Config":
        return Config(**overlay(dict(self), changes))

    def layer_sizes(self, width: int | None, depth: int | None) -> tuple[int, ...]:
        """`hidden_sizes`, with a network's own width and depth."""
        sizes = self.hidden_sizes
        if depth is not None:
            sizes = (sizes + (sizes or settings.Networks().hidden_sizes)[-1:] * depth)[:depth]
        return sizes if width is None else (width,) * len(sizes)


def _explain(error: Any) -> str:
    name = str(error["loc"][0])
    if error["type"] == "extra_forbidden":
        return f"there is no setting {name}.{suggestion(name, Config.model_fields)}"
    reason = error["msg"].removeprefix("Value error, ").removeprefix("Input ").rstrip(".")
    return f"{name} cannot be {reprlib.repr(error['input'])}: {reason}."
