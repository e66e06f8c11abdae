"""Messages for the user. They go to stderr, above the progress bar if there is one."""

import sys

from tqdm import tqdm


def notify(message: str) -> None:
    tqdm.write(message, file=sys.stderr)
