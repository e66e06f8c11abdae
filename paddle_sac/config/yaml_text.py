"""Reading and writing YAML 1.2, in which 3e-4 is a number and a repeated key is an error."""

from io import StringIO
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.error import MarkedYAMLError

from paddle_sac.errors import UserError

_LARGEST_FILE = 100_000  # bytes


def parse_yaml(text: str | bytes, source: str) -> Any:
    try:
        return YAML(typ="safe", pure=True).load(text)
    except MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise UserError(f"{source}{line} is not valid YAML: {error.problem}.") from error
    except (YAMLError, RecursionError) as error:
        raise UserError(f"{source} is not YAML text. Save it as UTF-8.") from error


def read_settings(path: Path) -> dict[str, Any]:
    """A file's settings by their Python names: `batch-size` is `batch_size`."""
    try:
        with path.open("rb") as file:
            text = file.read(_LARGEST_FILE + 1)
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}.") from error
    if len(text) > _LARGEST_FILE:
        raise UserError(f"{path} is over {_LARGEST_FILE:,} bytes, too large for a settings file.")
    if b":\xc2\xa0" in text:
        raise UserError(f"{path} has a non-breaking space after a colon, as pasted text can. Retype it.")
    content = parse_yaml(text, str(path))
    if not isinstance(content, dict | None):
        raise UserError(f"{path} should hold `name: value` lines, with a space after each colon.")
    settings = {}
    for key, value in (content or {}).items():
        name = str(key).strip().lstrip("-").replace("-", "_").lower()
        if name in settings:
            raise UserError(f"{path} sets {name} twice. Keep one of the lines.")
        settings[name] = value
    return settings


def to_yaml(settings: dict[str, Any]) -> str:
    yaml, text = YAML(typ="safe", pure=True), StringIO()
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.dump(settings, text)
    return text.getvalue()
