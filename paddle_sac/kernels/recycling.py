"""New tensors for kernels to fill. Allocating them takes a tenth of a small update, so loops reuse them."""

import math
from contextvars import ContextVar
from typing import Any

import paddle
from paddle import Tensor, _C_ops

_FLOAT32, _CPU = paddle.float32, paddle.CPUPlace()
_LARGEST_KEPT = 1 << 18  # floats; a larger tensor takes far longer to fill than to allocate


def empty(shape: Any) -> Tensor:
    """A CPU tensor for a kernel to fill."""
    recycler = _CURRENT.get()
    return _C_ops.empty(shape, _FLOAT32, _CPU) if recycler is None else recycler.take(shape)


class Recycler:
    """In `with recycler:`, the nth new tensor overwrites the nth of the last such block.

    So it must be off if a user's code runs there, as that may keep a tensor for longer.
    """

    def __init__(self, on: bool = True) -> None:
        self._on = on
        self._kept: dict[int, tuple[Any, Tensor]] = {}

    def __enter__(self) -> None:
        self._taken, self._token = 0, _CURRENT.set(self if self._on else None)

    def __exit__(self, *_: object) -> None:
        _CURRENT.reset(self._token)

    def take(self, shape: Any) -> Tensor:
        self._taken += 1
        kept = self._kept.get(self._taken)
        if kept is None or kept[0] != shape:
            kept = shape, _C_ops.empty(shape, _FLOAT32, _CPU)
            if math.prod(shape) <= _LARGEST_KEPT:
                self._kept[self._taken] = kept
        return kept[1].detach()  # the same memory, with no history


_CURRENT: ContextVar[Recycler | None] = ContextVar("recycler", default=None)
