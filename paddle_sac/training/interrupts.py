"""Ctrl-C and SIGTERM, held until the run is at a point where it can be saved."""

import signal
import threading
from typing import Any


class Interrupted(KeyboardInterrupt):
    """A signal stopped the run."""

    def __init__(self, signal_number: int) -> None:
        super().__init__(signal.Signals(signal_number).name)
        self.signal_number = signal_number


class Interrupts:
    """Within the block, a signal only makes `check` raise. A second Ctrl-C stops at once."""

    def __init__(self) -> None:
        self._received = 0
        self._handlers: dict[int, Any] = {}

    def __enter__(self) -> "Interrupts":
        if threading.current_thread() is threading.main_thread():
            self._handlers = {
                number: signal.signal(number, self._hold) for number in (signal.SIGINT, signal.SIGTERM)
            }
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._handlers.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)

    def _hold(self, number: int, _: object) -> None:
        if self._received == number == signal.SIGINT:
            raise KeyboardInterrupt
        self._received = number

    def check(self) -> None:
        if self._received:
            raise Interrupted(self._received)
