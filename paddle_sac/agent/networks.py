"""The networks that a run's settings describe."""

import math

from paddle_sac.algorithm.heads import Head
from paddle_sac.config import Config
from paddle_sac.envs.actions import ActionFormat
from paddle_sac.envs.observations import ObservationFormat
from paddle_sac.model import CategoricalActor, Critics, DiscreteCritics, GaussianActor, Model, StackStyle
from paddle_sac.model.encoders import BorrowedEncoder, DenseEncoder, Encoder, ImageEncoder, RecurrentEncoder
from paddle_sac.randomness import Stream

_COPIES_OF_WEIGHTS = 8  # weights, target, gradient, two moments, and a checkpoint being written
_FLOATS_PER_UNIT = 12  # the tapes of the passes that an update holds at once


class Blueprint:
    def __init__(
        self, config: Config, observations: ObservationFormat, actions: ActionFormat, head: Head
    ) -> None:
        self._config, self._actions, self._head = config, actions, head
        self._image_shapes = [
            (*shape[:2], shape[2] * config.frame_stack) for shape in observations.image_shapes
        ]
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
        config, outputs = self._config, self._head.size * max(self._actions.choices, 1)
        inputs = self._vector_size + self._action_size + config.recurrent * config.gru_units
        weights = units = 0
        for style, members in ((self._actor_style, 1), (self._critic_style, config.critics)):
            layout = style.layout([inputs], [outputs], members + config.dense_encoder)
            weights += math.prod(layout.weights_shape)
            units += layout.weights_shape[0] * (inputs + sum(layout.hidden) + outputs)
        if config.recurrent:
            weights += 12 * config.gru_units**2
            units += config.gru_units * (2 + config.burn_in // config.sequence_len)
        for height, width, channels in self._image_shapes:
            weights += (700 + height * width // 8) * config.cnn_multiplier**2
            units += height * width * (channels + config.cnn_multiplier // 2) // 3
        return 4 * (_COPIES_OF_WEIGHTS * weights + _FLOATS_PER_UNIT * units * batch_size)

    def build(self, rng: Stream) -> Model:
        config, choices = self._config, self._actions.choices
        actor_encoder, critic_encoder = self._encoders(rng)
        style = self._actor_style
        encoder = self._deepened(actor_encoder, style, rng)
        if choices:
            actor = CategoricalActor(encoder, choices, style, rng)
        else:
            log_std_range = config.log_std_min, config.log_std_max
            actor = GaussianActor(encoder, self._action_size, style, log_std_range, config.log_std_bound, rng)
        style = self._critic_style
        encoder, kind = self._deepened(critic_encoder, style, rng), DiscreteCritics if choices else Critics
        critic = kind(encoder, choices or self._action_size, style, config.critics, self._head.size, rng)
        return Model(actor=actor, critic=critic)

    def _encoders(self, rng: Stream) -> tuple[Encoder, Encoder]:
        """The actor's and the critics'."""
        config = self._config
        if self._image_shapes:
            shared = ImageEncoder(self._image_shapes, self._vector_size, config.cnn_multiplier, rng)
            return BorrowedEncoder(shared), shared
        if config.recurrent:
            size = self._vector_size + (self._actions.choices or self._action_size)
            return RecurrentEncoder(size, config.gru_units, rng), RecurrentEncoder(
                size, config.gru_units, rng
            )
        return Encoder(self._vector_size), Encoder(self._vector_size)

    def _deepened(self, encoder: Encoder, style: StackStyle, rng: Stream) -> Encoder:
        return (
            DenseEncoder(encoder, style, rng)
            if self._config.dense_encoder and style.hidden_sizes
            else encoder
        )
