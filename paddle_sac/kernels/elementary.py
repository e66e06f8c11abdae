"""Elementary functions that vectorise, as the C library's do not. Errors are about 1e-7."""

import numpy as np
from numpy import float32

from paddle_sac.kernels.compiler import helper
from paddle_sac.kernels.intrinsics import power_of_two

ZERO, HALF, ONE, TWO = (float32(value) for value in (0, 0.5, 1, 2))
_LOG2_E = float32(np.log2(np.e))
_LOG_2 = float32(np.log(2))
_SMALLEST_EXPONENT, _LARGEST_EXPONENT = float32(-80), float32(88)  # no denormals, no overflow
_EXP_SERIES = tuple(float32(1 / factorial) for factorial in (720, 120, 24, 6, 2, 1, 1))
_ATANH_SERIES = tuple(float32(1 / odd) for odd in (13, 11, 9, 7, 5, 3, 1))


@helper
def _polynomial(x: float32, c: tuple[float32, ...]) -> float32:
    return (((((c[0] * x + c[1]) * x + c[2]) * x + c[3]) * x + c[4]) * x + c[5]) * x + c[6]


@helper
def exp(x: float32) -> float32:
    bounded = x if x > _SMALLEST_EXPONENT else _SMALLEST_EXPONENT
    bounded = bounded if bounded < _LARGEST_EXPONENT else _LARGEST_EXPONENT
    doublings = np.floor(bounded * _LOG2_E + HALF)
    result = _polynomial(bounded - doublings * _LOG_2, _EXP_SERIES) * power_of_two(doublings)
    return x if np.isnan(x) else result


@helper
def log1p_unit(x: float32) -> float32:
    """log(1 + x), for x from 0 to 1."""
    ratio = x / (TWO + x)
    return TWO * ratio * _polynomial(ratio * ratio, _ATANH_SERIES)


@helper
def tanh_and_slope(x: float32) -> tuple[float32, float32]:
    """tanh(x) and 1 - tanh(x)^2, which stays accurate where tanh rounds to 1."""
    decay = exp(-TWO * abs(x))
    share = ONE / (ONE + decay)
    magnitude = (ONE - decay) * share
    return (-magnitude if x < ZERO else magnitude), TWO * TWO * decay * share * share
