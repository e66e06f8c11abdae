"""Search for the settings that learn a task soonest. Settings that you give are held fixed."""

import argparse
import shlex
from pathlib import Path
from typing import Any

from paddle_sac.cli.flags import add_setting_flags, given_settings
from paddle_sac.config import Config
from paddle_sac.config.sources import PRESETS
from paddle_sac.config.yaml_text import read_settings
from paddle_sac.errors import UserError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s --env ID --steps N [--trials N] [--space FILE] [options]"
    parser.add_argument("--trials", type=int, default=30, metavar="N", help="Settings to try. Default: 30.")
    parser.add_argument(
        "--space",
        type=Path,
        default=PRESETS / "tables" / "search_space.yaml",
        metavar="FILE",
        help="A YAML file with a list of choices, or {low: A, high: B}, for each setting to vary.",
    )
    add_setting_flags(parser)


def run(flags: dict[str, Any]) -> None:
    trials, space = flags.pop("trials"), read_settings(flags.pop("space"))
    given = given_settings(flags)
    config = Config(**given)
    if config.env is None or not given.keys() & {"steps", "updates"} or trials < 1:
        raise UserError("a search needs --env, a trial's budget in --steps, and at least one trial.")
    if config.stop_at_return is not None:
        raise UserError("trials are compared over whole curves. Leave stop_at_return out.")

    from paddle_sac.training.tuning import tune

    print(f"Train with the best settings: --config {shlex.quote(str(tune(given, space, trials)))}")
