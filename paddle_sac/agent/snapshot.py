"""An agent as a tree of arrays, which is what a model file holds."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from paddle_sac.algorithm.state import set_from_arrays, to_arrays
from paddle_sac.envs.actions import action_format
from paddle_sac.envs.observations import ObservationFormat
from paddle_sac.envs.spaces import Space, build_space, describe_space
from paddle_sac.errors import UserError
from paddle_sac.files import Tree

if TYPE_CHECKING:
    from paddle_sac.agent.agent import Agent

_LEARNER_PARTS = ("actor_optimizer", "critic_optimizer", "temperature", "rng")


def snapshot(agent: "Agent", with_learner: bool) -> Tree:
    """The policy and critics and, `with_learner`, all else that the next update depends on."""
    alg = agent.alg
    tree: Tree = {
        "settings": agent.config.saved(),
        "own_model": agent.own_model,
        "observation_space": describe_space(agent.observations.space),
        "action_space": describe_space(agent.actions.space),
        "statistics": agent.inputs.moments.state_dict(),
        "reward_factor": agent.reward_factor,
        "weights": dict(alg.model.get_weights()),
    }
    if with_learner:
        tree["learner"] = {name: getattr(alg, name).state_dict() for name in _LEARNER_PARTS}
        tree["learner"] |= {"target": to_arrays(alg.target.parameters), "updates": alg.updates}
    return tree


def restore(agent: "Agent", tree: Tree, path: Path) -> None:
    alg, weights = agent.alg, tree["weights"]
    require_same_task(
        agent, build_space(tree["observation_space"]), build_space(tree["action_space"]), str(path)
    )
    tensors = alg.model.state_dict()
    if _shapes(tensors) != _shapes(weights):
        fix = "Give a model like the one it trained" if tree["own_model"] else "Open it with paddle_sac.load"
        raise UserError(f"{path} holds other networks than this agent's. {fix}.")
    set_from_arrays(tensors.values(), [weights[name] for name in tensors])
    agent.inputs.moments.load_state_dict(tree["statistics"])
    agent.reward_factor = float(tree.get("reward_factor", agent.reward_factor))
    if "learner" not in tree:
        alg.sync_target(decay=0)
        return
    learner = tree["learner"]
    for name in _LEARNER_PARTS:
        getattr(alg, name).load_state_dict(learner[name])
    set_from_arrays(alg.target.parameters, learner["target"])
    alg.updates = learner["updates"]


def require_same_task(agent: "Agent", observation_space: Space, action_space: Space, other: str) -> None:
    """Refuse spaces that the agent's policy cannot read, or cannot act in."""
    ours, theirs = agent.actions, action_format(action_space)
    same_actions = (ours.choices, ours.space.shape) == (theirs.choices, theirs.space.shape) and all(
        np.allclose(getattr(ours.space, bound, 0), getattr(theirs.space, bound, 0))
        for bound in ("low", "high", "start")
    )
    observations = ObservationFormat(observation_space)
    if not same_actions or observations.signature != agent.observations.signature:
        raise UserError(
            f"{other} is another task than this model's ({agent.config.env or 'unnamed'}): it has "
            f"{_brief(observations, action_space)}, not {_brief(agent.observations, ours.space)}."
        )


def is_finite(tree: Any) -> bool:
    """Whether every weight, moment and statistic is a number."""
    if isinstance(tree, dict):
        return all(is_finite(value) for key, value in tree.items() if not key.endswith("_space"))
    if isinstance(tree, list):
        return all(map(is_finite, tree))
    return not isinstance(tree, np.ndarray) or bool(np.isfinite(tree).all())


def _shapes(weights: dict[str, Any]) -> dict[str, tuple[int, ...]]:
    return {name: tuple(values.shape) for name, values in weights.items()}


def _brief(observations: ObservationFormat, action_space: Space) -> str:
    shapes = " ".join(str(shape) for _, shape, _ in observations.signature)
    return f"observations {shapes} and actions {' '.join(str(action_space).split())[:80]}"
