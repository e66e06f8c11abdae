"""The target critics: a slow copy of a model's critics."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from paddle import Tensor

from paddle_sac.kernels.updates import blend


def _without(tensors: Sequence[Tensor], others: Sequence[Tensor]) -> list[Tensor]:
    excluded = set(map(id, others))
    return [tensor for tensor in tensors if id(tensor) not in excluded]


class Target:
    """A copy of `model` in which the actor is not copied, as SAC has no target actor."""

    def __init__(self, model: Any) -> None:
        actor_only = _without(list(model.get_actor_params()), list(model.get_critic_params()))
        self.model = deepcopy(model, {id(tensor): tensor for tensor in actor_only})
        self._sources = _without(model.parameters(), actor_only)
        self.parameters = _without(self.model.parameters(), actor_only)

    def sync(self, decay: float) -> None:
        if not 0 <= decay <= 1:
            raise ValueError(f"decay must be from 0 to 1, not {decay}")
        for target, source in zip(self.parameters, self._sources, strict=True):
            blend(target, source, decay)


class Frozen:
    """`with frozen:` spares the work of gradients for `tensors`, except those in `keep`."""

    def __init__(self, tensors: Sequence[Tensor], keep: Sequence[Tensor]) -> None:
        self._tensors = _without(tensors, keep)

    def __enter__(self) -> None:
        for tensor in self._tensors:
            tensor.stop_gradient = True

    def __exit__(self, *_: object) -> None:
        for tensor in self._tensors:
            tensor.stop_gradient = False
