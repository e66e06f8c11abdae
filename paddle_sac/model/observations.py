"""Observations that are more than a batch of vectors. Only their encoders look inside."""

from dataclasses import dataclass

from paddle import Tensor


@dataclass
class Pixels:
    """Images as [batch, height, width, channels], with the rest of the observation.

    An update reads a batch several times, so the first reading leaves its `features` here.
    """

    images: list[Tensor]
    vector: Tensor | None
    features: Tensor | None = None


@dataclass
class Sequences:
    """`inputs` is [time, sequences, size]; `rows` picks the batch out of its first two axes.

    With a `state`, the encoder starts from it and leaves the new one there.
    """

    inputs: Tensor
    rows: Tensor | None = None
    state: Tensor | None = None
