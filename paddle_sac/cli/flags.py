"""Flags made from the settings. Values stay text here; Config parses and checks them."""

import argparse
import re
from pathlib import Path
from typing import Any, Literal, NoReturn, get_args, get_origin

from pydantic.fields import FieldInfo

from paddle_sac.config.settings import GROUPS
from paddle_sac.config.sources import Settings, overlay, preset_names
from paddle_sac.config.yaml_text import read_settings
from paddle_sac.errors import UserError, suggestion


class Parser(argparse.ArgumentParser):
    """Tells a mistake in one line."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)
        self._negative_number_matcher = re.compile(r"-\.?\d")  # -1e3 is a value too

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        parsed, unknown = super().parse_known_args(args, namespace)
        if unknown:
            word = unknown[0].partition("=")[0]
            raise UserError(
                f"there is no option {word}.{suggestion(word, self._option_string_actions)} See --help."
            )
        return parsed, unknown

    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message}. See --help.")


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def choices(name: str, field: FieldInfo) -> list[str]:
    if name == "preset":
        return preset_names()
    kinds = (field.annotation, *get_args(field.annotation))
    return [choice for kind in kinds if get_origin(kind) is Literal for choice in get_args(kind)]


def default_text(field: FieldInfo) -> str:
    default = field.default
    if isinstance(default, bool):
        return "on" if default else "off"
    if isinstance(default, tuple):
        return " ".join(map(str, default))
    return "" if default in (None, {}) else str(default)


def given_settings(flags: dict[str, Any]) -> Settings:
    """The flags, over the file that --config names."""
    file = flags.pop("config")
    return overlay(read_settings(file), flags) if file else flags


def add_setting_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--config", type=Path, metavar="FILE", help="A YAML file of any of the settings below."
    )
    for group in GROUPS:
        section = parser.add_argument_group(group.__doc__)
        for name, field in group.model_fields.items():
            default = default_text(field)
            text = f"{field.description} Default: {default}." if default else field.description
            section.add_argument(flag(name), default=argparse.SUPPRESS, help=text, **_form(name, field))


def _form(name: str, field: FieldInfo) -> dict[str, Any]:
    if field.annotation is bool:
        return {"action": argparse.BooleanOptionalAction}
    if options := choices(name, field):
        return {"metavar": "|".join(options)}
    if get_origin(field.annotation) is dict:
        return {"nargs": "+", "metavar": "KEY=VALUE"}
    if get_origin(field.annotation) is tuple:
        return {"nargs": "*", "metavar": "N"}
    return {"metavar": "ID" if name == "env" else "PATH" if "Path" in str(field.annotation) else "N"}
