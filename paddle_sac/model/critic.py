"""Critics, stacked: a value has shape [critics, batch, outputs]."""

from typing import Any

from paddle import Tensor
from paddle.nn import functional

from paddle_sac.model.encoders import Encoder
from paddle_sac.model.layer import Layer
from paddle_sac.model.stack import DenseStack, StackStyle
from paddle_sac.randomness import Stream


class Critics(Layer):
    """`count` critics on one encoder, each with `outputs` numbers for an action."""

    def __init__(
        self,
        encoder: Encoder,
        action_dim: int,
        style: StackStyle,
        count: int = 2,
        outputs: int = 1,
        rng: Stream | None = None,
    ) -> None:
        super().__init__()
        self.encoder = encoder
        self.stack = DenseStack([encoder.size, action_dim], [outputs], style, count, rng)

    def value(self, obs: Any, action: Tensor) -> Tensor:
        return self.stack.forward(self.encoder.forward(obs), action)[0]


class DiscreteCritics(Layer):
    """Critics that score every action in one pass. With no action, `value` gives all the scores.

    A score is a part shared by all actions plus the action's own (Wang et al. 2016), so that a rarely
    taken action keeps up with the state's value.
    """

    def __init__(
        self,
        encoder: Encoder,
        choices: int,
        style: StackStyle,
        count: int = 2,
        outputs: int = 1,
        rng: Stream | None = None,
    ) -> None:
        super().__init__()
        self.encoder = encoder
        self.stack = DenseStack([encoder.size], [outputs, choices * outputs], style, count, rng)
        self._choices, self._outputs = choices, outputs

    def value(self, obs: Any, action: Tensor | None) -> Tensor:
        shared, own = self.stack.forward(self.encoder.forward(obs))
        if self._outputs > 1:
            shared, own = shared.unsqueeze(2), own.reshape([0, 0, self._choices, self._outputs])
        scores = own + (shared - own.mean(2, keepdim=True))
        if action is None:
            return scores
        taken = functional.one_hot(action.flatten().astype("int64"), self._choices)
        if self._outputs > 1:
            return (scores * taken.unsqueeze(-1)).sum(2)
        return (scores * taken).sum(2, keepdim=True)
