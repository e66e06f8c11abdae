"""Observations of any space as *frames*: flat arrays that replay can store.

A frame is float32. If the space has images it is uint8: the floats' bytes, then each image.
"""

import math
from collections.abc import Iterator
from functools import reduce
from itertools import accumulate
from operator import getitem
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from paddle_sac.envs.spaces import Space, unsupported_observation
from paddle_sac.errors import UserError

_SMALLEST_IMAGE = 16  # pixels a side: four halvings must leave one
_MOST_CHANNELS = 16


class Leaf(NamedTuple):
    """A space with no parts, and the keys that lead to it."""

    path: tuple[Any, ...]
    space: Any

    @property
    def image_shape(self) -> tuple[int, ...] | None:
        """(height, width, channels), if this is an image."""
        shape = self.space.shape
        if not isinstance(self.space, spaces.Box) or self.space.dtype != np.uint8 or len(shape) not in (2, 3):
            return None
        shape = (*shape[1:], shape[0]) if self.channels_first else (*shape, 1)[:3]
        return shape if min(shape[:2]) >= _SMALLEST_IMAGE and shape[2] <= _MOST_CHANNELS else None

    @property
    def channels_first(self) -> bool:
        return len(self.space.shape) == 3 and self.space.shape[0] < self.space.shape[2]

    @property
    def choices(self) -> NDArray[np.int64] | None:
        """How many values each element can take, if they are categories."""
        if isinstance(self.space, spaces.Discrete):
            return np.array([self.space.n])
        return self.space.nvec.ravel() if isinstance(self.space, spaces.MultiDiscrete) else None

    @property
    def width(self) -> int:
        return math.prod(self.space.shape) if self.choices is None else int(self.choices.sum())

    def read(self, obs: Any) -> NDArray[Any]:
        try:
            return np.asarray(reduce(getitem, self.path, obs))
        except (LookupError, TypeError):
            raise UserError(f"the observation has no part {list(self.path)}, which its space has.") from None

    def floats(self, values: NDArray[Any]) -> NDArray[np.float32]:
        values, choices = values.reshape(-1, math.prod(self.space.shape)), self.choices
        if choices is None:
            return values.astype(np.float32)
        indices = values - np.ravel(self.space.start)
        if not ((indices >= 0) & (indices < choices)).all():
            raise UserError(f"the observation {values.tolist()} lies outside {self.space}.")
        one_hot = np.zeros((len(values), choices.sum()), np.float32)
        np.put_along_axis(one_hot, indices.astype(np.int64) + choices.cumsum() - choices, 1, axis=1)
        return one_hot

    def pixels(self, values: NDArray[Any]) -> NDArray[np.uint8]:
        values = np.moveaxis(values, -3, -1) if self.channels_first else values
        return values.reshape(-1, self.width).astype(np.uint8, copy=False)


def _leaves(space: Space, path: tuple[Any, ...] = ()) -> Iterator[Leaf]:
    if isinstance(space, spaces.Dict):
        for key in sorted(space.keys(), key=str):
            yield from _leaves(space[key], (*path, key))
    elif isinstance(space, spaces.Tuple):
        for index, part in enumerate(space):
            yield from _leaves(part, (*path, index))
    elif isinstance(space, spaces.Box | spaces.Discrete | spaces.MultiDiscrete | spaces.MultiBinary):
        if 0 not in (space.shape or ()):
            yield Leaf(path, space)
    else:
        raise unsupported_observation(space)


class ObservationFormat:
    def __init__(self, space: Space) -> None:
        self.space = space
        self.leaves = list(_leaves(space))
        if not self.leaves:
            raise UserError(f"the observation space {space} is empty. The policy needs something to see.")
        self._vectors = [leaf for leaf in self.leaves if not leaf.image_shape]
        self._images = [leaf for leaf in self.leaves if leaf.image_shape]
        self.image_shapes = [shape for leaf in self._images if (shape := leaf.image_shape)]
        self.vector_size = sum(leaf.width for leaf in self._vectors)
        self.dtype = np.dtype(np.uint8 if self._images else np.float32)
        *self.image_starts, frame_bytes = accumulate(
            (leaf.width for leaf in self._images), initial=4 * self.vector_size
        )
        self.frame_size = frame_bytes // self.dtype.itemsize
        self._plain_shape = space.shape if isinstance(space, spaces.Box) and not self._images else None

    @property
    def signature(self) -> list[tuple[tuple[Any, ...], tuple[int, ...], int]]:
        """What must match for a policy to read another space."""
        return [(leaf.path, leaf.space.shape, leaf.width) for leaf in self.leaves]

    def encode(self, obs: Any) -> tuple[NDArray[Any], tuple[int, ...]]:
        """New frames, one a row, and the leading axes of `obs`: () for a single observation."""
        if type(obs) is np.ndarray and obs.shape == self._plain_shape:
            return obs.astype(np.float32, order="C").reshape(1, -1), ()
        first = self.leaves[0]
        shape = first.read(obs).shape
        batch = shape[: max(len(shape) - len(first.space.shape), 0)]

        def checked(leaf: Leaf) -> NDArray[Any]:
            values = leaf.read(obs)
            if values.shape != batch + leaf.space.shape:
                part = f"part {list(leaf.path)} of the" if leaf.path else "the"
                raise UserError(
                    f"{part} observation has shape {values.shape}, but its space has {leaf.space.shape}."
                )
            return values

        parts: list[Any] = [leaf.floats(checked(leaf)) for leaf in self._vectors]
        if self._images:
            floats = [np.ascontiguousarray(part).view(np.uint8) for part in parts]
            parts = [*floats, *(leaf.pixels(checked(leaf)) for leaf in self._images)]
        return np.ascontiguousarray(np.concatenate(parts, axis=1)), batch

    def vector(self, frames: NDArray[Any]) -> NDArray[np.float32]:
        """A view of everything but the images."""
        if not self._images:
            return frames
        if not self._vectors:
            return np.empty((*frames.shape[:-1], 0), np.float32)
        return frames[..., : 4 * self.vector_size].view(np.float32)

    def columns(self, key: str) -> slice:
        """Where a Dict's key lies in the vector."""
        owners = np.repeat(
            [leaf.path[:1] == (key,) for leaf in self._vectors], [leaf.width for leaf in self._vectors]
        )
        found = np.flatnonzero(owners)
        return slice(found[0], found[-1] + 1) if len(found) else slice(0, 0)
