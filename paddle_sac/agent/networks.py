"""The networks that a run's settings describe."""

import math

from paddle_sac.algorithm.heads import Head
from paddle_sac.config import Config
from paddle_sac.envs.actions import ActionFormat
from paddle_sac.envs.observations import ObservationFormat
from paddle_sac.model import CategoricalActor, Critics, GaussianActor, Model, StackStyle
from paddle_sac.model.encoders import DenseEncoder, Encoder
from paddle_sac.randomness import Stream

_COPIES_OF_WEIGHTS = 8  # weights, target, gradient, two moments, and a checkpoint being written
_FLOATS_PER_UNIT = 12  # the tapes of the passes that an update holds at once


class Blueprint:
    def __init__(self, config: Config, observations: ObservationFormat, actions: ActionFormat, head: Head) -> None:
        self._config, self._observations, self._actions, self._head = config, observations, actions, head
        self._action_size = actions.size * config.chunk_len
        self._vector_size = observations.vector_size * config.frame_stack
        self._actor_style = StackStyle(
            config.layer_sizes(config.actor_width, config.actor_depth),
            config.activation,
            config.actor_layer_norm,
            noisy=config.noisy_actor,
            init=config.init,
        )
        self._critic_style = StackStyle(
            config.layer_sizes(config.critic_width, config.critic_depth),
            config.activation,
            config.critic_layer_norm,
            dropout=config.critic_dropout,
            init=config.init,
            zero_output=config.critic_head == "two_hot",  # or its first values run to 1e8
        )

    def bytes_needed(self, batch_size: int) -> int:
        """An estimate, made before anything is allocated."""
        config, total = self._config, 0
        inputs = [self._vector_size, self._action_size]
        for style, members in ((self._actor_style, 1), (self._critic_style, config.critics)):
            layout = style.layout([sum(inputs)], [self._head.size], members + config.dense_encoder)
            units = (layout.members or 1) * (sum(inputs) + sum(layout.hidden) + self._head.size)
            total += _COPIES_OF_WEIGHTS * math.prod(layout.weights_shape) + _FLOATS_PER_UNIT * units * batch_size
        return 4 * total

    def build(self, rng: Stream) -> Model:
        config, style = self._config, self._actor_style
        if self._actions.choices:
            actor = CategoricalActor(self._encoder(style, rng), self._actions.choices, style, rng)
        else:
            log_std_range = config.log_std_min, config.log_std_max
            actor = GaussianActor(self._encoder(style, rng), self._action_size, style, log_std_range, config.log_std_bound, rng)
        style = self._critic_style
        critic = Critics(self._encoder(style, rng), self._action_size, style, config.critics, self._head.size, rng)
        return Model(actor=actor, critic=critic)

    def _encoder(self, style: StackStyle, rng: Stream) -> Encoder:
        encoder = Encoder(self._vector_size)
        return DenseEncoder(encoder, style, rng) if self._config.dense_encoder and style.hidden_sizes else encoder
