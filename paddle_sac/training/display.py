"""Progress for the user: a live bar on a terminal, and plain lines elsewhere."""

import time

from tqdm import tqdm

from paddle_sac.config import Config
from paddle_sac.notices import notify
from paddle_sac.training.schedule import Progress, expected_steps

_SECONDS_BETWEEN_LINES = 30
_BAR = "{percentage:3.0f}% |{bar}| {n:,}/{total:,} steps, {rate_noinv_fmt}, {remaining} left{postfix}"


class Display:
    def __init__(self, config: Config, progress: Progress) -> None:
        self._progress, self._total = progress, expected_steps(config)
        self._bar = tqdm(
            total=self._total,
            initial=progress.step,
            unit=" steps",
            bar_format=_BAR if self._total else None,
            disable=config.quiet or None,
            dynamic_ncols=True,
            mininterval=0.25,
            miniters=1,
            smoothing=0.05,
        )
        self._prints_lines = self._bar.disable and not config.quiet
        self._last_line = time.monotonic(), progress.step
        self._latest = ""

    def advance(self) -> None:
        if not self._bar.disable:
            self._bar.update(self._progress.step - self._bar.n)
        elif self._prints_lines and time.monotonic() - self._last_line[0] > _SECONDS_BETWEEN_LINES:
            self._print_line()

    def show_return(self, value: float, evaluated: bool) -> None:
        """Training's returns are shown only until there is an evaluation."""
        if evaluated or self._progress.eval_return is None:
            self._latest = f"{'return' if evaluated else 'training return'} {value:.1f}"
            self._bar.set_postfix_str(self._latest, refresh=False)
        if evaluated and self._prints_lines:
            self._print_line()

    def close(self) -> None:
        self._bar.close()

    def _print_line(self) -> None:
        (then, step_then), now, step = self._last_line, time.monotonic(), self._progress.step
        self._last_line = now, step
        speed = (step - step_then) / (now - then)
        parts = [f"step {step:,}" + (f"/{self._total:,}" if self._total else ""), f"{speed:.0f} steps/s"]
        if self._total and speed:
            parts.append(f"{tqdm.format_interval((self._total - step) / speed)} left")
        notify(", ".join(filter(None, [*parts, self._latest])))
