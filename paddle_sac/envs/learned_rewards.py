"""Rewards from a saved Paddle inference model, as in XIRL (Zakka et al. 2021)."""

from collections.abc import Callable
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import ArrayLike, NDArray

from paddle_sac.config import Config
from paddle_sac.envs.making import Env
from paddle_sac.errors import UserError


class _InferenceModel:
    """Reads one float32 input with a batch axis: an observation, or a frame's values from 0 to 255."""

    def __init__(self, prefix: Path) -> None:
        from paddle import inference  # a worker with no reward model need not load Paddle

        if prefix.suffix in (".json", ".pdmodel", ".pdiparams"):
            prefix = prefix.with_suffix("")
        weights = Path(f"{prefix}.pdiparams")
        programs = [path for suffix in ("json", "pdmodel") if (path := Path(f"{prefix}.{suffix}")).is_file()]
        if not programs or not weights.is_file():
            raise UserError(
                f"there is no inference model at {prefix}. Give the path that paddle.jit.save was given."
            )
        self._prefix = prefix
        options = inference.Config(str(programs[0]), str(weights))
        options.disable_glog_info()
        options.disable_mkldnn()
        try:
            self._predictor = inference.create_predictor(options)
        except (RuntimeError, ValueError, OSError) as error:
            raise UserError(
                f"{programs[0]} is not a Paddle inference model. Save it with paddle.jit.save."
            ) from error

    def __call__(self, values: ArrayLike) -> NDArray[np.float64]:
        predictor, batch = self._predictor, np.ascontiguousarray(values, np.float32)[None]
        try:
            predictor.get_input_handle(predictor.get_input_names()[0]).copy_from_cpu(batch)
            predictor.run()
        except (RuntimeError, ValueError) as error:
            raise UserError(
                f"the reward model {self._prefix} cannot read an input of shape {batch.shape}. Check "
                "reward_input."
            ) from error
        output = predictor.get_output_handle(predictor.get_output_names()[0]).copy_to_cpu()
        return output.astype(np.float64).ravel()


def _goal_classifier(model: _InferenceModel) -> Callable[[Any], float]:
    def reward(seen: Any) -> float:
        logits = model(seen)
        if len(logits) != 1:
            raise UserError(f"goal_classifier needs a model that gives one logit, not {len(logits)} numbers.")
        return float(np.exp(-np.logaddexp(0, -logits[0])))

    return reward


def _distance_to_goal(model: _InferenceModel, demos: Path) -> Callable[[Any], float]:
    try:
        with np.load(demos, allow_pickle=False) as archive:
            ends = [demo[[0, -1]] for demo in archive.values()]
    except (OSError, ValueError, TypeError, IndexError, EOFError, BadZipFile) as error:
        raise UserError(
            f"cannot read demonstrations from {demos}. Save them with numpy.savez(path, *demos)."
        ) from error
    goal = sum(model(last) for _, last in ends) / max(len(ends), 1)
    distance = sum(np.linalg.norm(model(first) - goal) for first, _ in ends) / max(len(ends), 1)
    if not distance > 0:
        raise UserError(f"no demonstration in {demos} starts away from the goal, so distances have no scale.")
    return lambda seen: float(-np.linalg.norm(model(seen) - goal) / distance)


def learned_reward(config: Config, env: Env) -> Callable[[Any], float] | None:
    """The reward for arriving at an observation, if the run has a reward model."""
    if config.reward_model is None:
        return None
    model = _InferenceModel(config.reward_model)
    if config.learned_reward == "distance_to_goal" and config.reward_demos:
        reward = _distance_to_goal(model, config.reward_demos)
    else:
        reward = _goal_classifier(model)
    return reward if config.reward_input == "observation" else lambda _: reward(env.render())
