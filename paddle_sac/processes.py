"""Starting worker processes."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Final

START_METHOD: Final = "spawn"  # a fork would copy Paddle's threads and locks halfway through their work


@contextmanager
def main_module_hidden() -> Iterator[None]:
    """A process spawned in this block does not run the user's script again.

    Without it, a script that calls train() outside an `if __name__` guard would train in each worker.
    """
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main
