"""PARL's three base classes where PARL is installed, and stand-ins where it is not."""

import logging
import warnings
from importlib.util import find_spec
from typing import Any

import paddle


class _Model(paddle.nn.Layer):
    def get_weights(self) -> dict[str, Any]:
        return {name: tensor.numpy() for name, tensor in self.state_dict().items()}

    def set_weights(self, weights: dict[str, Any]) -> None:
        for name, tensor in self.state_dict().items():
            tensor.set_value(weights[name])


class _Algorithm:
    def __init__(self, model: Any) -> None:
        self.model = model

    def get_weights(self) -> dict[str, Any]:
        return self.model.get_weights()

    def set_weights(self, weights: dict[str, Any]) -> None:
        self.model.set_weights(weights)


class _Agent:
    def __init__(self, algorithm: Any) -> None:
        self.alg = algorithm

    def get_weights(self) -> dict[str, Any]:
        return self.alg.get_weights()

    def set_weights(self, weights: dict[str, Any]) -> None:
        self.alg.set_weights(weights)


def _import_parl() -> tuple[Any, Any, Any]:
    # PARL logs to stdout as it loads, which would spoil --json.
    disabled = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            import parl
            from parl.core.paddle import Agent, Algorithm, Model
    finally:
        logging.disable(disabled)
    for base in (Model, Algorithm, Agent):
        # PARL fails to recognise current Paddle, and then leaves these names out.
        vars(parl).setdefault(base.__name__, base)
    return Model, Algorithm, Agent


ModelBase: Any
AlgorithmBase: Any
AgentBase: Any
ModelBase, AlgorithmBase, AgentBase = _import_parl() if find_spec("parl") else (_Model, _Algorithm, _Agent)
