"""Score a saved policy, with no exploration."""

import argparse
import json
import math
import sys
from contextlib import ExitStack, closing, redirect_stdout
from pathlib import Path
from typing import Any

from paddle_sac import run_directory
from paddle_sac.config import Config
from paddle_sac.errors import UserError
from paddle_sac.notices import notify

_SHIPPED_LANDER = (
    Path(__file__).parents[2] / "models" / "LunarLanderContinuous-v3.safetensors"
)  # in a checkout
_SETTINGS = {
    "env": "env",
    "env_kwargs": "env_kwargs",
    "episodes": "eval_episodes",
    "seed": "seed",
    "device": "device",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--restore",
        nargs="?",
        type=Path,
        metavar="PATH",
        help="A run or a model file. By default the newest run's best model.",
    )
    add("--env", metavar="ID", help="By default the one it was trained on.")
    add("--env-kwargs", nargs="+", metavar="KEY=VALUE", help="By default those it was trained with.")
    add("--episodes", default="10", metavar="N", help="Default: 10.")
    add("--seed", default="0", metavar="N", help="Seed of the episodes. Default: 0.")
    add("--device", default="auto", metavar="auto|cpu|gpu", help="Default: auto.")
    add("--json", action="store_true", help="Print the result as one JSON object.")
    shown = parser.add_mutually_exclusive_group().add_argument
    shown("--video", type=Path, metavar="FILE", help="Record the episodes as MP4 or GIF. Needs no display.")
    shown("--render", action="store_true", help="Show the episodes in a window.")


def run(flags: dict[str, Any]) -> None:
    request = Config(
        **{setting: flags[name] for name, setting in _SETTINGS.items() if flags[name] is not None}
    )
    path = run_directory.model_file(flags["restore"] or _default_model())
    with redirect_stdout(sys.stderr):  # whatever an environment prints is not the result
        result = _score(path, request, flags["video"], flags["render"])
    if flags["json"]:
        print(json.dumps(result))
        return
    success = f", success rate {result['success_rate']:.0%}" if "success_rate" in result else ""
    print(
        f"{result['env']}: mean return {result['mean_return']:.1f} +- {result['std_return']:.1f} "
        f"over {result['episodes']} episodes{success}"
    )


def _default_model() -> Path:
    if _SHIPPED_LANDER.is_file() and not run_directory.runs_with(run_directory.CONFIG):
        notify(f"There is no run under {run_directory.RUNS}/, so this is the lander that ships in models/.")
        return _SHIPPED_LANDER
    return run_directory.newest_run(holding=run_directory.BEST)


def _score(path: Path, request: Config, video: Path | None, window: bool) -> dict[str, Any]:
    from paddle_sac.agent import load
    from paddle_sac.agent.snapshot import require_same_task
    from paddle_sac.envs.decisions import DecisionEnv, with_true_rewards
    from paddle_sac.envs.groups import SingleEnv
    from paddle_sac.envs.making import current_id, names_a_module
    from paddle_sac.training.evaluation import episode_seeds, evaluate
    from paddle_sac.training.video import recording

    agent = load(path, request.device)
    env_id = request.env or agent.config.env
    if env_id is None:
        raise UserError(f"{path} was trained on an environment with no id. Name one with --env.")
    if request.env is None and names_a_module(env_id):
        raise UserError(
            f"{path} names {env_id!r}, and making that would import a module. If you trust it, pass "
            "it as --env."
        )
    env_id = current_id(env_id)
    same_env = env_id.rpartition(":")[2] == (agent.config.env or "").rpartition(":")[2]
    env_kwargs = (agent.config.env_kwargs if same_env else {}) | request.env_kwargs
    config = with_true_rewards(agent.config).changed(env=env_id, env_kwargs=env_kwargs)
    render = "rgb_array" if video else "human" if window else None
    with closing(DecisionEnv(config, render=render)) as env, ExitStack() as resources:
        require_same_task(agent, env.observations.space, env.actions.space, env_id)
        if video:
            resources.enter_context(recording(env, video, request.eval_episodes))
        notify(f"Evaluating {path}.")
        evaluation = evaluate(agent, SingleEnv(env), episode_seeds(request.seed, request.eval_episodes))
    summary = evaluation.summary()
    if not math.isfinite(summary["eval_return"]):
        raise UserError(f"{env_id} gave a reward or an observation that is not finite.")
    return {
        "env": env_id,
        "model": str(path),
        "episodes": request.eval_episodes,
        "mean_return": summary["eval_return"],
        "std_return": summary["eval_std"],
        "returns": evaluation.returns,
        "lengths": evaluation.lengths,
    } | {name: summary[name] for name in summary.keys() & {"success_rate"}}
