"""Types of setting, which take values as people write them in flags, files and code."""

import re
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue

from paddle_sac.config.yaml_text import parse_yaml

_LARGEST_COUNT = 2**63 - 1


def _number(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return value


def _whole_number(value: Any) -> Any:
    """1e6 and 1_000_000 are counts too."""
    if not isinstance(value, str):
        return _number(value)
    try:
        number = Decimal(value)
        if number.copy_abs() <= _LARGEST_COUNT and number == int(number):
            return int(number)
    except InvalidOperation:
        pass
    raise ValueError("should be a whole number, such as 100000, 100_000 or 1e5")


def _several(value: Any) -> Any:
    """`256 256`, `256, 256` and `[256, 256]` are the same list."""
    if not isinstance(value, list | tuple):
        value = [value]
    items: list[Any] = []
    for item in value:
        items += item.strip("[]()").replace(",", " ").split() if isinstance(item, str) else [item]
    return items


def _mapping(value: Any) -> Any:
    """A mapping, its YAML or JSON text, or KEY=VALUE words."""
    if isinstance(value, str):
        value = [value]
    if not isinstance(value, list):
        return {} if value is None else value
    if " ".join(map(str, value)).lstrip().startswith("{"):
        return parse_yaml(" ".join(value), "the mapping")
    pairs = [str(word).partition("=") for word in value]
    if not all(equals for _, equals, _ in pairs):
        raise ValueError("should be KEY=VALUE pairs")
    return {key: parse_yaml(text, f"the value of {key}") for key, _, text in pairs}


def _switch(value: Any) -> Any:
    return {"true": "on", "yes": "on", "false": "off", "no": "off"}.get(str(value).lower(), value)


def host_and_port(address: str) -> str:
    """Ray gives other words other meanings: "local" would start a cluster."""
    if not re.fullmatch(r"[\w.\-\[\]:]+:\d{1,5}", address):
        raise ValueError("should be HOST:PORT, as `ray start --head` prints it")
    return address


Count = Annotated[int, BeforeValidator(_whole_number), Field(ge=0, le=_LARGEST_COUNT)]
Size = Annotated[Count, Field(ge=1)]
Sizes = Annotated[tuple[Size, ...], BeforeValidator(_several), Field(max_length=100)]
Seeds = Annotated[tuple[Count, ...], BeforeValidator(_several), Field(max_length=1000)]
Number = Annotated[float, BeforeValidator(_number), Field(allow_inf_nan=False)]
Positive = Annotated[Number, Field(gt=0)]
NonNegative = Annotated[Number, Field(ge=0)]
Share = Annotated[Number, Field(ge=0, le=1)]
BelowOne = Annotated[Number, Field(ge=0, lt=1)]
Betas = Annotated[tuple[BelowOne, BelowOne], BeforeValidator(_several)]
Location = Annotated[Path, AfterValidator(Path.expanduser)]
Arguments = Annotated[dict[str, JsonValue], BeforeValidator(_mapping)]
Switch = Annotated[Literal["on", "off", "auto"], BeforeValidator(_switch)]
