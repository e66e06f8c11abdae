"""Soft Actor-Critic.

Equation numbers are those of Haarnoja et al. 2018, "Soft Actor-Critic Algorithms and Applications".
"""

import math
from typing import Any

import paddle
from paddle import Tensor

from paddle_sac.algorithm.adam import Adam, AdamSettings
from paddle_sac.algorithm.distributions import Distribution, SquashedGaussian
from paddle_sac.algorithm.heads import Head, ScalarHead
from paddle_sac.algorithm.shapes import column, stacked
from paddle_sac.algorithm.target import Frozen, Target
from paddle_sac.algorithm.temperature import FixedTemperature, LearnedTemperature, Temperature
from paddle_sac.kernels.linear import FastLinears
from paddle_sac.model.initial import paddle_seeded_stream
from paddle_sac.parl_bases import AlgorithmBase
from paddle_sac.randomness import Stream


class SAC(AlgorithmBase):
    """`model` has `policy`, `value`, `get_actor_params` and `get_critic_params`.

    A number for `alpha` fixes the temperature; None learns it.
    """

    def __init__(
        self,
        model: Any,
        gamma: float = 0.99,
        tau: float = 0.005,
        alpha: float | Temperature | None = None,
        actor_lr: float | AdamSettings = 3e-4,
        critic_lr: float | AdamSettings = 3e-4,
        *,
        max_action: float = 1.0,
        distribution: Distribution | None = None,
        head: Head | None = None,
        actor_every: int = 1,
        target_every: int = 1,
        rng: Stream | None = None,
    ) -> None:
        self.model = model
        self.target = Target(model)
        self.target_model = self.target.model
        self.gamma, self.tau = gamma, tau
        self.actor_every, self.target_every = actor_every, target_every
        self.distribution = distribution or SquashedGaussian(max_action)
        self.head = head or ScalarHead()
        if alpha is None:
            alpha = LearnedTemperature()
        self.temperature = alpha if isinstance(alpha, Temperature) else FixedTemperature(alpha)
        self.actor_optimizer = Adam(model.get_actor_params(), actor_lr)
        self.critic_optimizer = Adam(model.get_critic_params(), critic_lr)
        self._critics_frozen = Frozen(self.critic_optimizer.parameters, keep=self.actor_optimizer.parameters)
        self._fast_linears = FastLinears(model, self.target_model)
        self.rng = rng or paddle_seeded_stream()
        self.updates = 0
        # From the latest update, and left as tensors: most are never read.
        self.metrics: dict[str, Tensor] = {"actor_loss": paddle.zeros([])}

    @property
    def alpha(self) -> float:
        return self.temperature.alpha

    @alpha.setter
    def alpha(self, value: float) -> None:
        self.temperature = FixedTemperature(value)

    def predict(self, obs: Any) -> Tensor:
        """The action with no exploration."""
        return self.distribution.mode(self.model.policy(obs)[0])

    def sample(self, obs: Any, noise: Any = None) -> tuple[Tensor, Tensor]:
        """An action a ~ pi(.|s), and log pi(a|s)."""
        return self.distribution.sample(self.model.policy(obs), self.rng, noise)

    def learn(
        self, obs: Any, action: Tensor, reward: Tensor, next_obs: Any, terminal: Tensor | None,
        discount: Tensor | None = None, weight: Tensor | None = None, best_reward: float = math.inf,
    ) -> tuple[Tensor, Tensor]:  # fmt: skip
        """One gradient step of Algorithm 1. Returns the critic loss and the latest actor loss."""
        with self._fast_linears:
            critic_loss = self.critic_learn(
                obs, action, reward, next_obs, terminal, discount, weight, best_reward
            )
            self.updates += 1
            if self.updates % self.actor_every == 0:
                self.actor_learn(obs)
        if self.updates % self.target_every == 0:
            self.sync_target()
        return critic_loss, self.metrics["actor_loss"]

    def critic_learn(
        self, obs: Any, action: Tensor, reward: Tensor, next_obs: Any, terminal: Tensor | None,
        discount: Tensor | None = None, weight: Tensor | None = None, best_reward: float = math.inf,
    ) -> Tensor:  # fmt: skip
        """Move each Q(s, a) toward r + gamma V(s'), equation 5.

        Rows that span several steps give their own `discount`, in place of gamma (1 - terminal).
        `weight` is each row's importance weight. If no row ever earns more than `best_reward`,
        V(s') is held to what earning that for ever would be worth.
        """
        if discount is None:
            discount = self.gamma * (1 - column(terminal))

        with paddle.no_grad():
            following = self.distribution.outcomes(self.model.policy(next_obs), self.rng)
            entropy_cost = following.expect(following.log_prob) * self.alpha
            ceiling = self._worth_for_ever(best_reward + self.alpha * following.most_entropy)

            def backup(next_q: Tensor) -> Tensor:
                soft_value = next_q - entropy_cost  # equation 3
                if ceiling < math.inf:
                    soft_value = soft_value.clip(max=ceiling)
                return column(reward) + column(discount) * soft_value  # equation 2

            next_q = stacked(self.target_model.value(next_obs, following.action))
            target = self.head.target(self.head.heeded(next_q, self.rng), following.expect, backup)

        q = stacked(self.model.value(obs, action))
        losses = self.head.losses(q, target)
        loss = self.critic_optimizer.minimize(losses if weight is None else losses * column(weight))
        self.metrics.update(critic_loss=loss, critic_outputs=q.detach(), row_losses=losses.detach())
        return loss

    def _worth_for_ever(self, soft_reward: float) -> float:
        """At least 0, which is what an episode that ends is worth."""
        return max(soft_reward, 0.0) / (1 - self.gamma) if self.gamma < 1 else math.inf

    def actor_learn(self, obs: Any) -> Tensor:
        """Minimise E[alpha log pi(a|s) - Q(s, a)] through the draw, equation 9; then tune alpha."""
        with self._critics_frozen:
            chosen = self.distribution.outcomes(self.model.policy(obs), self.rng)
            q = self.head.actor_value(stacked(self.model.value(obs, chosen.action)))
            cost = chosen.log_prob * self.alpha - q
            loss = self.actor_optimizer.minimize(chosen.expect_to_minimize(cost, self.alpha))

        log_prob = chosen.expect(chosen.log_prob).detach()
        self.temperature.learn(log_prob, chosen.target_entropy)
        self.metrics.update(actor_loss=loss, log_prob=log_prob)
        return loss

    def sync_target(self, decay: float | None = None) -> None:
        """target = decay * target + (1 - decay) * critics, where decay is 1 - tau by default."""
        self.target.sync(1 - self.tau if decay is None else decay)
