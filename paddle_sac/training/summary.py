"""What several seeds say together, as Agarwal et al. 2021 advise."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from paddle_sac.randomness import Stream

_RESAMPLES = 10_000


def interquartile_mean(scores: NDArray[Any]) -> NDArray[Any]:
    """Along the last axis, without the lowest and highest quarter (rounded down)."""
    count = scores.shape[-1]
    return np.sort(scores)[..., count // 4 : count - count // 4].mean(-1)


class SeedSummary(NamedTuple):
    """`returns` are each seed's last evaluation. `interval` is a 95% percentile bootstrap."""

    returns: Mapping[int, float]
    interquartile_mean: float
    interval: tuple[float, float]


def summarise(returns: Mapping[int, float]) -> SeedSummary:
    scores = np.array(list(returns.values()))
    resampled = interquartile_mean(Stream(0).choice(scores, (_RESAMPLES, len(scores))))
    low, high = np.percentile(resampled, [2.5, 97.5])
    return SeedSummary(returns, float(interquartile_mean(scores)), (float(low), float(high)))
