"""From an id to an environment, or to a message that says why not."""

import os
import sys
import warnings
from collections.abc import Callable
from importlib import import_module
from typing import Any

import gymnasium
from gymnasium.envs.registration import find_highest_version, get_env_id, parse_env_id
from gymnasium.wrappers import TimeLimit

from paddle_sac.config import Config
from paddle_sac.errors import UserError, suggestion
from paddle_sac.notices import notify

Env = gymnasium.Env[Any, Any]
EnvFactory = Callable[[], Env]


def names_a_module(env_id: str) -> bool:
    """Making such an environment imports the module, and so runs its code."""
    return ":" in env_id


def current_id(env_id: str) -> str:
    """`env_id`, or its successor if Gymnasium has retired it."""
    module, colon, registered = env_id.rpartition(":")
    try:
        _import(module)
        namespace, name, version = parse_env_id(registered)
    except gymnasium.error.Error:
        raise UserError(
            f"{env_id!r} is not an environment id. One looks like Pendulum-v1 or module:Env-v0."
        ) from None
    spec = gymnasium.registry.get(registered)
    if spec is not None and not _is_tombstone(spec):
        return env_id
    latest = find_highest_version(namespace, name)
    if latest is None or (version or 0) > latest:
        raise UserError(
            f"there is no environment {env_id}.{suggestion(registered, gymnasium.registry)} "
            "One from another package is named module:Env-v0."
        )
    successor = module + colon + get_env_id(namespace, name, latest)
    if version is not None and successor != env_id:
        notify(f"Gymnasium has retired {env_id}; using {successor}.")
    return successor


def _is_tombstone(spec: Any) -> bool:
    """Gymnasium keeps some retired ids registered, with an entry point that only raises."""
    return getattr(spec.entry_point, "__name__", "").startswith("_raise")


def _import(module: str) -> None:
    if not module:
        return
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())  # an installed command does not look there by itself
    try:
        import_module(module)
    except ModuleNotFoundError as error:
        raise UserError(f"cannot import {module}: {error}. Install it, or run from its directory.") from error


def registrar(config: Config) -> Callable[[], None]:
    """Registers the run's id in another process as it is here, where a script may have added it."""
    spec = gymnasium.registry.get(config.env or "")

    def register() -> None:
        if spec is not None:
            gymnasium.registry.setdefault(spec.id, spec)

    return register


def make_env(config: Config, factory: EnvFactory | None = None, render: str | None = None) -> Env:
    """The user's environment, with the run's step limit. `render` is a render mode that it must have."""
    if render == "human" and not _has_display():
        raise UserError("--render needs a display, and there is none. Use --video FILE.")
    if render and not _has_display():
        # Left alone, MuJoCo and pygame both look for a window to draw through.
        os.environ.setdefault("MUJOCO_GL", "egl")
        os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
    if factory is None:
        return _make_registered(config, {"render_mode": render} if render else {})
    env = factory()
    if render and env.render_mode != render:
        raise UserError(f'this run needs rendered frames. Have make_env pass render_mode="{render}".')
    return TimeLimit(env, config.max_episode_steps) if config.max_episode_steps else env


def _has_display() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def _make_registered(config: Config, extra: dict[str, Any]) -> Env:
    if config.env is None:
        raise UserError("no environment is named. Pass --env, as in --env Pendulum-v1.")
    env_id = current_id(config.env)
    arguments: dict[str, Any] = {"max_episode_steps": config.max_episode_steps, **config.env_kwargs, **extra}
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)  # Box2D's, and "a newer version exists"
            warnings.filterwarnings("error", message=".*not in the possible render_modes")
            return gymnasium.make(env_id, disable_env_checker=True, **arguments)
    except (gymnasium.error.DependencyNotInstalled, ImportError) as error:
        if "mujoco" in str(error).lower():
            raise UserError(
                f'{env_id} needs MuJoCo. In the checkout, run: pip install ".[mujoco]"'
            ) from error
        raise UserError(f"{env_id} needs a package that is not installed: {error}") from error
    except (TypeError, ValueError, AssertionError, UserWarning) as error:
        if extra and "render_mode" in str(error).partition(" was raised from")[0]:
            raise UserError(
                f"{env_id} cannot be drawn: it has no render mode {extra['render_mode']}."
            ) from error
        if not config.env_kwargs:
            raise
        reason = str(error).partition(" was raised from")[0]
        raise UserError(f"{env_id} refused env_kwargs {config.env_kwargs}: {reason}") from error
