"""Critic heads: what a critic's outputs mean, and the loss that trains them.

Outputs are [critics, batch, size], with an axis for the actions after the batch if they cover all
discrete ones. `expect` averages that axis under the policy, and `backup` is the soft Bellman
backup. Each head applies the two to its own form of a value.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np
import paddle
from paddle import Tensor
from paddle.nn import functional

from paddle_sac.kernels.bins import cross_entropy, expectation, spread_over_bins
from paddle_sac.kernels.quantiles import quantile_huber_loss, sort_rows
from paddle_sac.kernels.tensors import to_tensor
from paddle_sac.randomness import Stream

Map = Callable[[Tensor], Tensor]


class Head(ABC):
    """The target heeds a random `subset` of the critics, or all. The actor, their minimum or mean."""

    size = 1

    def __init__(self, subset: int | None = None, actor_q: str = "min") -> None:
        self._subset = subset
        self._actor_takes_mean = actor_q == "mean"

    @abstractmethod
    def values(self, outputs: Tensor) -> Tensor:
        """Each critic's Q."""

    @abstractmethod
    def losses(self, outputs: Tensor, target: Tensor) -> Tensor:
        """The loss of each critic on each row."""

    def target(self, next_outputs: Tensor, expect: Map, backup: Map) -> Tensor:
        """Clipped double Q: back up the lowest critic."""
        return backup(expect(self.values(next_outputs).amin(0)))

    def heeded(self, outputs: Tensor, rng: Stream) -> Tensor:
        if self._subset is None:
            return outputs
        return paddle.stack([outputs[int(index)] for index in rng.permutation(len(outputs))[: self._subset]])

    def actor_value(self, outputs: Tensor) -> Tensor:
        values = self.values(outputs)
        # Over a single critic, Paddle 2.6 leaves the minimum's gradient unset.
        return values.mean(0) if self._actor_takes_mean or values.shape[0] == 1 else values.amin(0)


class ScalarHead(Head):
    """Q itself."""

    def __init__(self, loss: str = "mse", subset: int | None = None, actor_q: str = "min") -> None:
        super().__init__(subset, actor_q)
        self._squared = loss == "mse"

    def values(self, outputs: Tensor) -> Tensor:
        return outputs

    def losses(self, outputs: Tensor, target: Tensor) -> Tensor:
        if self._squared:
            return (outputs - target).square()
        return functional.smooth_l1_loss(outputs, target.expand_as(outputs), reduction="none")


class CategoricalHead(Head):
    """Logits of the return over evenly spaced atoms (Bellemare et al. 2017)."""

    def __init__(
        self,
        atoms: int = 51,
        v_min: float = -10.0,
        v_max: float = 10.0,
        subset: int | None = None,
        actor_q: str = "min",
    ) -> None:
        super().__init__(subset, actor_q)
        self.size = atoms
        self._range = v_min, v_max

    def values(self, outputs: Tensor) -> Tensor:
        return expectation(outputs, *self._range).flatten(2)

    def target(self, next_outputs: Tensor, expect: Map, backup: Map) -> Tensor:
        lowest = self.values(next_outputs).argmin(0).flatten()
        rows = len(lowest)
        logits = paddle.gather(next_outputs.flatten(0, -2), lowest * rows + paddle.arange(rows))
        masses = expect(functional.softmax(logits).reshape(next_outputs.shape[1:]))
        atoms = to_tensor(np.linspace(*self._range, self.size)[None], like=logits)
        return spread_over_bins(backup(atoms), masses, *self._range, self.size)

    def losses(self, outputs: Tensor, target: Tensor) -> Tensor:
        return cross_entropy(outputs, target)


class TwoHotHead(CategoricalHead):
    """Logits over 255 bins of symlog(Q), as in DreamerV3. It needs no bounds on the return."""

    def __init__(self, subset: int | None = None, actor_q: str = "min") -> None:
        super().__init__(255, -20.0, 20.0, subset, actor_q)

    def values(self, outputs: Tensor) -> Tensor:
        symlog = super().values(outputs)
        sign = (symlog >= 0).astype(symlog.dtype) * 2 - 1  # never 0, or a new critic has no slope
        return sign * (sign * symlog).expm1()

    def target(self, next_outputs: Tensor, expect: Map, backup: Map) -> Tensor:
        value = Head.target(self, next_outputs, expect, backup)
        return spread_over_bins(
            value.sign() * value.abs().log1p(), paddle.ones_like(value), *self._range, self.size
        )


class QuantileHead(Head):
    """TQC (Kuznetsov et al. 2020): pool all critics' quantiles, and drop the highest few."""

    def __init__(
        self, quantiles: int = 25, drop: int = 2, subset: int | None = None, actor_q: str = "mean"
    ) -> None:
        super().__init__(subset, actor_q)
        self.size = quantiles
        self._kept = quantiles - drop

    def values(self, outputs: Tensor) -> Tensor:
        return outputs.mean(-1, keepdim=True).flatten(2)

    def target(self, next_outputs: Tensor, expect: Map, backup: Map) -> Tensor:
        pooled = sort_rows(paddle.concat(next_outputs.unbind(), axis=-1))
        return backup(expect(pooled[..., : self._kept * len(next_outputs)]))

    def losses(self, outputs: Tensor, target: Tensor) -> Tensor:
        return quantile_huber_loss(outputs, target)
