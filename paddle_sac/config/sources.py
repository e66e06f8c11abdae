"""Where settings come from, and which source wins."""

import re
from pathlib import Path
from typing import Any

from paddle_sac.config.yaml_text import read_settings
from paddle_sac.errors import UserError, suggestion

Settings = dict[str, Any]

PRESETS = Path(__file__).parent.parent / "presets"

# A broad setting also beats the narrower ones of an earlier source.
_SHAPE = ("actor_width", "actor_depth", "critic_width", "critic_depth")
_NARROWER = {
    "hidden_sizes": _SHAPE,
    "model_size": _SHAPE,
    "learning_rate": ("actor_lr", "critic_lr", "alpha_lr"),
    "entropy_per_dim": ("target_entropy",),
    "steps": ("updates",),
    "updates": ("steps",),
}


def preset_names() -> list[str]:
    return sorted(path.stem for path in PRESETS.glob("*.yaml"))


def overlay(earlier: Settings, later: Settings) -> Settings:
    broad = [name for name in _NARROWER if later.get(name) is not None]
    return earlier | {name: None for key in broad for name in _NARROWER[key]} | later


def resolve(given: Settings) -> Settings:
    """`given`, over its preset or else its task's tuning. A preset may name one to build on."""
    preset = given.get("preset")
    base = _task_tuning(str(given.get("env"))) if preset is None else _preset(str(preset))
    return overlay(resolve(base) if base else {}, _with_size_table(given))


def _preset(name: str) -> Settings:
    if name not in preset_names():
        known = preset_names()
        raise UserError(
            f"there is no preset {name}.{suggestion(name, known)} The presets: {', '.join(known)}."
        )
    return read_settings(PRESETS / f"{name}.yaml")


def _task_tuning(env: str) -> Settings:
    task = re.sub(r"-v\d+$", "", env)
    tuned = {path.stem: path for path in (PRESETS / "tasks").glob("*.yaml")}
    return read_settings(tuned[task]) if task in tuned else {}


def _with_size_table(settings: Settings) -> Settings:
    if settings.get("model_size") is None:
        return settings
    table = read_settings(PRESETS / "tables" / "model_sizes.yaml")
    return table["block"] | table["sizes"].get(str(settings["model_size"]), {}) | settings
