"""Failures that are told in a line or two, with no traceback."""

from collections.abc import Iterable
from difflib import get_close_matches
from importlib import import_module
from typing import Any


class UserError(ValueError):
    """A mistake in what the user gave. The message names the cause and the fix."""


class NonFiniteError(UserError):
    """NaN or infinity, where a run needs a number."""

    def __init__(self, field: str, step: int, advice: str) -> None:
        super().__init__(f"the {field} is not finite at step {step:,}. {advice}")


class WriteError(OSError):
    """A file could not be written. Its previous version is untouched."""


class WorkerError(RuntimeError):
    """Another process of the run has failed."""


def extra_module(name: str, extra: str) -> Any:
    """A module that comes with one of the package's extras."""
    try:
        return import_module(name)
    except ModuleNotFoundError as error:
        raise UserError(f'this needs {error.name}. In the checkout, run: pip install ".[{extra}]"') from error


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, if one is near."""
    by_lower_case = {candidate.lower(): candidate for candidate in known}
    nearest = get_close_matches(word.lower(), by_lower_case, n=1)
    return f" Did you mean {by_lower_case[nearest[0]]}?" if nearest else ""
