"""Train a policy. Later sources win: defaults, the task's tuning or a preset, a file, flags."""

import argparse
from typing import Any

from paddle_sac.cli.flags import add_setting_flags, given_settings
from paddle_sac.config import Config
from paddle_sac.errors import UserError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s --env ID [options]\n       %(prog)s --resume [--run-dir PATH] [options]"
    add_setting_flags(parser)


def run(flags: dict[str, Any]) -> None:
    config = Config(**given_settings(flags))
    if config.env is None and not config.resume:
        raise UserError("no environment is named. Pass --env, as in --env Pendulum-v1.")

    from paddle_sac.training import train, train_seeds
    from paddle_sac.training.resuming import resumed_config

    several = (resumed_config(config) if config.resume else config).seeds
    (train_seeds if several else train)(config)
