"""The base of our layers."""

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
