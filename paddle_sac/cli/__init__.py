"""The command line. Nothing here imports Paddle until the arguments have been accepted."""

import signal
import sys
from collections.abc import Sequence

from paddle_sac.cli import evaluate, export, plot, train, tune
from paddle_sac.cli.flags import Parser
from paddle_sac.errors import UserError, WorkerError, WriteError

_COMMANDS = {"train": train, "evaluate": evaluate, "plot": plot, "export": export, "tune": tune}


def main(arguments: Sequence[str] | None = None, command: str | None = None) -> int:
    """Run `paddle-sac`, or one `command` of it as a script of its own. Returns the exit status."""
    if command is None:
        parser = Parser(prog="paddle-sac", description="Soft Actor-Critic on PaddlePaddle.")
        subparsers = parser.add_subparsers(dest="command", required=True)
        for name, module in _COMMANDS.items():
            module.add_arguments(subparsers.add_parser(name, help=module.__doc__, description=module.__doc__))
    else:
        parser = Parser(description=_COMMANDS[command].__doc__)
        _COMMANDS[command].add_arguments(parser)
    try:
        given = vars(parser.parse_args(arguments))
        _COMMANDS[command or given.pop("command")].run(given)
    except (UserError, WorkerError, WriteError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt as interrupt:
        return 128 + getattr(interrupt, "signal_number", signal.SIGINT)
    return 0
