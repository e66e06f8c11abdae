"""Moving tensors to and from the arrays of a saved file."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from paddle import Tensor


def to_arrays(tensors: Iterable[Tensor]) -> list[Any]:
    return [tensor.numpy() for tensor in tensors]


def set_from_arrays(tensors: Iterable[Tensor], arrays: Iterable[Any]) -> None:
    pairs = list(zip(tensors, arrays, strict=True))
    if any(tuple(tensor.shape) != array.shape or not np.isfinite(array).all() for tensor, array in pairs):
        raise ValueError("the arrays are not finite, or have other shapes than the tensors")
    for tensor, array in pairs:
        tensor.set_value(array)
