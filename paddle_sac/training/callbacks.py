"""The user's own code in a run."""

from collections.abc import Callable
from typing import NamedTuple

from paddle_sac.agent import Agent
from paddle_sac.tables import Row

Callback = Callable[[Agent, Row], object]


class Callbacks(NamedTuple):
    """Each is called between steps, when the run can be saved."""

    on_evaluation: Callback | None = None
    on_episode_end: Callback | None = None
    stop: Callback | None = None
