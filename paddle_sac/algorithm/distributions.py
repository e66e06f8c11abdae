"""Action distributions: what the actor's outputs mean."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import paddle
from numpy.typing import NDArray
from paddle import Tensor
from paddle.nn import functional

from paddle_sac.kernels.gaussian import squashed_gaussian
from paddle_sac.kernels.tensors import to_tensor
from paddle_sac.randomness import Stream

_LEAST_ALPHA = 1e-8
_DISCRETE_ENTROPY_SHARE = 0.1  # of the uniform policy's; more pays an agent for merely staying alive


class Outcomes(NamedTuple):
    """What an expectation over the policy ranges over: one drawn action, or every discrete one."""

    action: Tensor | None
    log_prob: Tensor
    target_entropy: float
    most_entropy: float
    probability: Tensor | None = None

    def expect(self, values: Tensor) -> Tensor:
        """E over a ~ pi. For discrete actions, axis 1 of `values` runs over them."""
        if self.probability is None:
            return values
        if values.ndim == 2:
            return (self.probability * values).sum(-1, keepdim=True)
        return paddle.matmul(self.probability.unsqueeze(1), values).squeeze(1)

    def expect_to_minimize(self, cost: Tensor, alpha: float) -> Tensor:
        """E[cost], where the cost is alpha log pi - Q, with a gradient that leads to its minimum.

        That is alpha KL(pi || best) and a constant, where best = softmax(Q / alpha). Over discrete actions
        its gradient vanishes once pi is sure, right or wrong, so that of alpha KL(best || pi) is added.
        """
        if self.probability is None:
            return cost
        expected = self.expect(cost)
        with paddle.no_grad():
            best = functional.softmax(self.log_prob - (cost - expected) / max(alpha, _LEAST_ALPHA))
        log_likelihood = (best * self.log_prob).sum(-1, keepdim=True)
        return expected - (log_likelihood - log_likelihood.detach()) * alpha


class SquashedGaussian:
    """a = max_action * tanh(mean + std * noise), as in the paper's appendix C."""

    def __init__(self, max_action: float = 1.0) -> None:
        if not 0 < max_action < math.inf:
            raise ValueError(f"max_action must be positive and finite, not {max_action}")
        self._scale = float(max_action)

    def mode(self, mean: Tensor) -> Tensor:
        return mean.tanh() * self._scale

    def mode_of_array(self, mean: NDArray[np.float32]) -> NDArray[Any]:
        return np.tanh(mean) if self._scale == 1 else np.tanh(mean) * self._scale

    def sample(
        self, policy: Sequence[Tensor], rng: Stream, noise: NDArray[np.float32] | None = None
    ) -> tuple[Tensor, Tensor]:
        mean, log_std = policy
        if noise is None:
            noise = rng.standard_normal(tuple(mean.shape), np.float32)
        action, log_prob = squashed_gaussian(mean, log_std, noise)
        if self._scale == 1:
            return action, log_prob
        return action * self._scale, log_prob - noise.shape[-1] * math.log(self._scale)

    def outcomes(self, policy: Sequence[Tensor], rng: Stream) -> Outcomes:
        action, log_prob = self.sample(policy, rng)
        size, log_scale = action.shape[-1], math.log(self._scale)
        # The target is -1 a dimension for actions in [-1, 1], and the same policy in any other units.
        return Outcomes(action, log_prob, size * (log_scale - 1), size * (log_scale + math.log(2)))


class Categorical:
    """One of a few actions, as a column of indices. Expectations are exact."""

    def mode(self, logits: Tensor) -> Tensor:
        return logits.argmax(-1, keepdim=True)

    def mode_of_array(self, logits: NDArray[np.float32]) -> NDArray[Any]:
        return logits.argmax(-1, keepdims=True)

    def sample(self, policy: Sequence[Tensor], rng: Stream, noise: None = None) -> tuple[Tensor, Tensor]:
        log_probs = functional.log_softmax(policy[0])
        action = self.mode(log_probs + to_tensor(rng.gumbel(size=tuple(log_probs.shape)), like=log_probs))
        return action, paddle.take_along_axis(log_probs, action, -1)

    def outcomes(self, policy: Sequence[Tensor], rng: Stream) -> Outcomes:
        log_probs = functional.log_softmax(policy[0])
        most_entropy = math.log(log_probs.shape[-1])
        target_entropy = _DISCRETE_ENTROPY_SHARE * most_entropy
        return Outcomes(None, log_probs, target_entropy, most_entropy, log_probs.exp())


Distribution = SquashedGaussian | Categorical
