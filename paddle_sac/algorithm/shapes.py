"""Users' tensors come in several shapes. Left alone, [B] and [B, 1] would broadcast to [B, B]."""

from collections.abc import Sequence

import paddle
from paddle import Tensor


def column(values: Tensor) -> Tensor:
    """[B] or [B, 1], of any type, as float32 [B, 1]."""
    if values.ndim != 2:
        values = values.reshape([-1, 1])
    if values.shape[1] != 1:
        raise ValueError(f"expected one number a row, as [B] or [B, 1], not {list(values.shape)}")
    return values if values.dtype is paddle.float32 else values.astype("float32")


def stacked(q: Tensor | Sequence[Tensor]) -> Tensor:
    """Whatever `Model.value` gives, as [critics, B, outputs]."""
    if not isinstance(q, list | tuple):
        if q.ndim >= 3:  # type: ignore[union-attr]
            return q
        q = [q]
    return paddle.stack([each if each.ndim == 2 else column(each) for each in q])
