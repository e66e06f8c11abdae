"""Refusing a job that cannot fit in memory, before it starts."""

import psutil

from paddle_sac.errors import UserError


def require_memory(needed: int, what: str, fix: str) -> None:
    available = psutil.virtual_memory().available
    if needed > available:
        raise UserError(
            f"{what} would need {needed / 1e9:,.1f} GB, and {available / 1e9:,.1f} GB is free. {fix}"
        )
