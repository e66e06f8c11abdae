"""Gymnasium spaces as plain data, for model files."""

from typing import Any

from gymnasium import spaces

from paddle_sac.errors import UserError

Space = spaces.Space[Any]


def describe_space(space: Space) -> dict[str, Any]:
    match space:
        case spaces.Box():
            return {"kind": "Box", "low": space.low, "high": space.high}
        case spaces.Discrete():
            return {"kind": "Discrete", "n": int(space.n), "start": int(space.start)}
        case spaces.MultiDiscrete():
            return {"kind": "MultiDiscrete", "nvec": space.nvec, "start": space.start}
        case spaces.MultiBinary():
            return {"kind": "MultiBinary", "shape": list(space.shape)}
        case spaces.Tuple():
            return {"kind": "Tuple", "parts": [describe_space(part) for part in space]}
        case spaces.Dict():
            return {"kind": "Dict", "parts": [[key, describe_space(part)] for key, part in space.items()]}
    raise unsupported_observation(space)


def build_space(description: dict[str, Any]) -> Space:
    match description["kind"]:
        case "Box":
            return spaces.Box(description["low"], description["high"], dtype=description["low"].dtype)
        case "Discrete":
            return spaces.Discrete(description["n"], start=description["start"])
        case "MultiDiscrete":
            return spaces.MultiDiscrete(description["nvec"], start=description["start"])
        case "MultiBinary":
            return spaces.MultiBinary(description["shape"])
        case "Tuple":
            return spaces.Tuple(map(build_space, description["parts"]))
        case "Dict":
            return spaces.Dict({key: build_space(part) for key, part in description["parts"]})
    raise ValueError(f"unknown kind of space {description['kind']}")


def unsupported_observation(space: Space) -> UserError:
    return UserError(
        f"observations of type {type(space).__name__} are not supported. Wrap the environment in "
        "gymnasium.wrappers.TransformObservation to give Box, Discrete, MultiDiscrete or "
        "MultiBinary values, alone or in a Dict or Tuple."
    )
