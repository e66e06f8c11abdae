"""The Model of PARL's three roles."""

from collections.abc import Sequence
from typing import Any

from paddle import Tensor

from paddle_sac.model.actor import CategoricalActor, GaussianActor
from paddle_sac.model.critic import Critics
from paddle_sac.model.encoders import Encoder
from paddle_sac.model.layer import Layer
from paddle_sac.model.stack import DenseStack, StackStyle


class Model(Layer):
    """An actor and its critics.

    `Model(obs_dim, action_dim)` builds a Gaussian actor and twin critics. In place of either, give
    a layer of your own: an `actor` with `policy(obs)`, or a `critic` with `value(obs, action)`.
    """

    def __init__(
        self,
        obs_dim: int | None = None,
        action_dim: int | None = None,
        hidden_sizes: Sequence[int] = (256, 256),
        *,
        actor: Any = None,
        critic: Any = None,
    ) -> None:
        super().__init__()
        if actor is None or critic is None:
            if obs_dim is None or action_dim is None:
                raise TypeError("Model needs obs_dim and action_dim, or both actor= and critic=")
            style = StackStyle(hidden_sizes)
            actor = GaussianActor(Encoder(obs_dim), action_dim, style) if actor is None else actor
            critic = Critics(Encoder(obs_dim), action_dim, style) if critic is None else critic
        self.actor = actor
        self.critic = critic

    def policy(self, obs: Any) -> Sequence[Tensor]:
        """The action distribution's parameters: (mean, log_std) for continuous actions."""
        return self.actor.policy(obs)

    def value(self, obs: Any, action: Tensor | None) -> Tensor | Sequence[Tensor]:
        """One Q for each critic."""
        return self.critic.value(obs, action)

    def get_actor_params(self) -> list[Tensor]:
        return self.actor.parameters()

    def get_critic_params(self) -> list[Tensor]:
        return self.critic.parameters()


def plain_stack(model: Any) -> DenseStack | None:
    """The one stack that makes up the whole of `model`'s actor, if it is that simple."""
    actor: Any = getattr(model, "actor", None)
    ours = getattr(type(model), "policy", None) is Model.policy and type(actor) in (
        GaussianActor,
        CategoricalActor,
    )
    return actor.stack if ours and type(actor.encoder) is Encoder else None
