"""Working memory for kernels."""

import ctypes
import platform
from typing import Any

import numpy as np

CACHE_LINE = 16  # floats
_LARGEST_KEPT = 1 << 26  # floats
_NOTHING = ctypes.c_char * 0


def keep_freed_memory() -> None:
    """Stop glibc from returning each freed gradient to the system, to fault it in again next step."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        ctypes.CDLL(None).mallopt(mmap_threshold, 32 << 20)
        ctypes.CDLL(None).mallopt(trim_threshold, 128 << 20)


def whole_lines(floats: int) -> int:
    return -(-floats // CACHE_LINE) * CACHE_LINE


class Buffer:
    """Uninitialised floats that start on a cache line."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._array = np.empty(size + CACHE_LINE, np.float32)
        self.address = 4 * whole_lines(self._array.ctypes.data // 4)


class Loan:
    """A buffer that goes back to be reused, still in cache, once nothing refers to the loan."""

    __slots__ = ("_buffer", "address")
    _spare: list[Buffer] = []  # noqa: RUF012 - shared on purpose

    def __init__(self, size: int) -> None:
        try:
            buffer = self._spare.pop()
        except IndexError:
            buffer = Buffer(size)
        self._buffer = buffer if buffer.size >= size else Buffer(size)
        self.address = self._buffer.address

    def __del__(self) -> None:
        if self._buffer.size <= _LARGEST_KEPT:
            self._spare.append(self._buffer)


def address_of(array: Any) -> int:
    """Where a contiguous, writable array starts. Any other array raises."""
    return ctypes.addressof(_NOTHING.from_buffer(array))
