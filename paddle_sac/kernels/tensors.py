"""The border between Paddle tensors and kernels, which see raw memory."""

import ctypes
from typing import Any

import numpy as np
import paddle
from numpy.typing import ArrayLike
from paddle import Tensor

from paddle_sac.kernels.memory import address_of
from paddle_sac.kernels.options import current_options
from paddle_sac.kernels.recycling import empty

_FLOAT32 = paddle.float32
# Asking each tensor where it lives costs a twentieth of a small update.
_CPU_ONLY = not (
    paddle.is_compiled_with_cuda()
    or paddle.is_compiled_with_xpu()
    or paddle.device.get_all_custom_device_type()
)


def kernels_can_read(*tensors: Tensor) -> bool:
    """Whether the fast path is on and these are dense float32 tensors in main memory."""
    if not (current_options().fast and paddle.in_dynamic_mode()):
        return False
    for tensor in tensors:
        dtype = tensor.dtype
        if not ((dtype is _FLOAT32 or dtype == _FLOAT32) and tensor.is_contiguous()):
            return False
    return _CPU_ONLY or all(tensor.place.is_cpu_place() for tensor in tensors)


def require_shape(tensor: Tensor, shape: list[int], role: str) -> None:
    """Kernels check no bounds, so every tensor passes here before its address is taken."""
    if tensor.shape != shape:
        raise ValueError(f"{role} has shape {list(tensor.shape)}; expected {list(shape)}")


def to_tensor(values: ArrayLike, like: Tensor) -> Tensor:
    """A float32 copy of `values` on the device of `like`."""
    array = np.asarray(values, np.float32, order="C")
    if not ((_CPU_ONLY or like.place.is_cpu_place()) and array.flags.writeable):
        return paddle.to_tensor(array, place=like.place)
    tensor = empty(array.shape)
    ctypes.memmove(tensor.data_ptr(), address_of(array), array.nbytes)
    return tensor


def incoming(gradient: Tensor | None, shape: Any) -> Tensor:
    """An output's gradient as a kernel reads it: dense, and zero if the output was never used.

    Operations with two outputs turn off Paddle's own filling with zeros, which crashes Paddle 2.6.
    """
    return paddle.zeros(shape, _FLOAT32).cpu() if gradient is None else gradient.contiguous()
