"""The base of our layers."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from paddle_sac.parl_bases import ModelBase


class Layer(ModelBase):
    """A PARL model whose parts are ordinary attributes too.

    Paddle finds them through `__getattr__`, which takes a twentieth of a small update.
    """

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if name in vars(self).get("_sub_layers", ()) or name in vars(self).get("_parameters", ()):
            self.__dict__[name] = value


@contextmanager
def traceable(model: Any) -> Iterator[None]:
    """Do without that shortcut: `__getattr__` is also where a parameter enters a static program."""
    layers = [layer for layer in model.sublayers(include_self=True) if isinstance(layer, Layer)]
    for layer in layers:
        for name in layer._parameters:
            layer.__dict__.pop(name, None)
    try:
        yield
    finally:
        for layer in layers:
            layer.__dict__.update(layer._parameters)
