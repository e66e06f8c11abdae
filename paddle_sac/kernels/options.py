"""Choices that change how an operation is computed, and not what it means."""

from contextvars import ContextVar
from typing import NamedTuple

from paddle_sac.kernels.processor import usable_cores

MAX_THREADS = 64
_MOST_BY_DEFAULT = 8  # a batch of 256 rows has little to give to more

DEFAULT_THREADS = min(usable_cores(), _MOST_BY_DEFAULT)


class KernelOptions(NamedTuple):
    """`with KernelOptions(...).applied():` holds these choices for a block."""

    fast: bool = True
    threads: int = DEFAULT_THREADS
    bfloat16: bool = False

    def applied(self) -> "_Applied":
        return _Applied(self)


_CURRENT = ContextVar("kernel_options", default=KernelOptions())  # noqa: B039 - immutable
current_options = _CURRENT.get


class _Applied:
    def __init__(self, options: KernelOptions) -> None:
        self._options = options

    def __enter__(self) -> None:
        self._token = _CURRENT.set(self._options)

    def __exit__(self, *_: object) -> None:
        _CURRENT.reset(self._token)
