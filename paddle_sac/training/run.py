"""A run in its directory: what is logged, evaluated and saved between steps."""

import math
import time
from dataclasses import asdict
from pathlib import Path

import numpy as np

from paddle_sac import run_directory
from paddle_sac.agent import snapshot
from paddle_sac.config import Config
from paddle_sac.envs.groups import EnvGroup, SingleEnv
from paddle_sac.errors import NonFiniteError
from paddle_sac.files import Tree, read_tree, reading, write_tree
from paddle_sac.tables import COUNTERS, EVALUATIONS, TRAINING, Row
from paddle_sac.training.callbacks import Callbacks
from paddle_sac.training.checkpoints import Checkpoints
from paddle_sac.training.collector import Source
from paddle_sac.training.display import Display
from paddle_sac.training.evaluation import Evaluation, episode_seeds, evaluate
from paddle_sac.training.interrupts import Interrupts
from paddle_sac.training.learner import DIVERGED_ADVICE, Learner
from paddle_sac.training.logs import Logs
from paddle_sac.training.resuming import refuse_changes
from paddle_sac.training.schedule import Progress, is_due, is_finished
from paddle_sac.training.video import recording


class Run:
    """Starts from the directory's checkpoint, if it has one."""

    def __init__(
        self,
        directory: Path,
        learner: Learner,
        collector: Source,
        eval_envs: EnvGroup,
        interrupts: Interrupts,
        callbacks: Callbacks,
    ) -> None:
        self.directory, self.learner, self.collector = directory, learner, collector
        self.agent, self.config = learner.agent, learner.agent.config
        self._eval_envs, self._interrupts, self._callbacks = eval_envs, interrupts, callbacks
        self._checkpoints = Checkpoints(directory / run_directory.CHECKPOINT, learner.replay)
        self.progress = self._restore() if self._checkpoints.state_file.exists() else Progress()
        self.best_return = self._saved_best()
        self.saveable = True
        self.saved_step = self.progress.step

    def open(self) -> None:
        self._logs = Logs(self.directory, self.config, self.progress)
        self.display = Display(self.config, self.progress)
        self._tick = self._saved_at = time.monotonic()

    def is_over(self) -> bool:
        stop = self._callbacks.stop
        return is_finished(self.config, self.progress) or bool(stop and stop(self.agent, self._counters()))

    def attend(self, episode: tuple[float, int] | None = None) -> None:
        """Do whatever is due at this step, and is not yet done. `episode` is one that it ended."""
        config, progress = self.config, self.progress
        if episode and self._callbacks.on_episode_end:
            totals = {"episode_return": episode[0], "episode_length": episode[1]}
            self._callbacks.on_episode_end(self.agent, self._counters() | totals)
        self._count_time(training=True)
        self.display.advance()
        if is_due(progress.step, config.log_every) and progress.logged_step < progress.step:
            self._log()
        if is_due(progress.step, config.eval_every) and progress.evaluated_step < progress.step:
            self._evaluate()
        if config.checkpoint_every and self.saved_step < progress.step:
            overdue = 0 < config.checkpoint_seconds < self._tick - self._saved_at
            if overdue or is_due(progress.step, config.checkpoint_every):
                self.checkpoint()
        self._interrupts.check()

    def finish(self) -> None:
        if self.config.eval_every and self.progress.evaluated_step < self.progress.step:
            self._evaluate()
        if self.best_return is None:
            self._save_model(run_directory.BEST)
        self.checkpoint()

    def checkpoint(self) -> None:
        state = self._snapshot(with_learner=True)
        state["run"] = {
            "progress": asdict(self.progress),
            "learner": self.learner.state_dict(),
            "collector": self.collector.state_dict(),
        }
        self._checkpoints.save(state)
        self.saved_step, self._saved_at = self.progress.step, time.monotonic()
        self._save_model(run_directory.LAST)

    def _restore(self) -> Progress:
        path = self._checkpoints.state_file
        with reading(path):
            state = read_tree(path)
            refuse_changes(Config(**state["settings"]), dict(self.config), self.directory)
            snapshot.restore(self.agent, state, path)
            self.learner.load_state_dict(state["run"]["learner"])
            self._checkpoints.load_replay(state)
            self.collector.load_state_dict(state["run"]["collector"])
            return Progress(**state["run"]["progress"])

    def _saved_best(self) -> float | None:
        """From the file itself, which may be newer than the checkpoint."""
        path = self.directory / run_directory.BEST
        with reading(path):
            return read_tree(path)["eval_return"] if path.exists() else None

    def _count_time(self, training: bool) -> None:
        then, self._tick = self._tick, time.monotonic()
        self.progress.seconds += self._tick - then
        if training:
            self.progress.train_seconds += self._tick - then

    def _log(self) -> None:
        progress = self.progress
        speed = (progress.step - progress.logged_step) / (progress.train_seconds - progress.logged_seconds)
        row = {
            "step": progress.step,
            "seconds": progress.seconds,
            "steps_per_second": speed,
            **self.agent.metrics(),
        }
        if progress.unlogged_episodes:
            row["episode_return"] = progress.unlogged_return / progress.unlogged_episodes
            row["episode_length"] = progress.unlogged_length / progress.unlogged_episodes
            self.display.show_return(row["episode_return"], evaluated=False)
        self._logs.append(TRAINING, row)
        progress.mark_logged()

    def _evaluate(self) -> None:
        progress = self.progress
        evaluation = self._play()
        summary = evaluation.summary()
        score = summary["eval_return"]
        confirmed = self._confirmed(evaluation) if self._beats_best(evaluation.upper_bound()) else score
        self._count_time(training=False)
        if not math.isfinite(confirmed):
            raise NonFiniteError(
                "evaluation's reward or observation", progress.step, "Check the environment first."
            )
        self._save_model(run_directory.LAST, score)
        if self._beats_best(confirmed):
            self._save_model(run_directory.BEST, confirmed)
            self.best_return = confirmed
        self._logs.append(EVALUATIONS, self._counters() | summary)
        progress.evaluated_step, progress.eval_return = progress.step, score
        self.display.show_return(score, evaluated=True)
        if self._callbacks.on_evaluation:
            self._callbacks.on_evaluation(self.agent, self._counters() | summary)

    def _beats_best(self, score: float) -> bool:
        return self.best_return is None or score > self.best_return

    def _confirmed(self, evaluation: Evaluation) -> float:
        """The mean with further episodes: a few can all miss a policy's rare failure."""
        config = self.config
        seeds = episode_seeds(config.seed, config.eval_episodes + config.confirm_episodes, in_training=True)
        further = evaluate(self.agent, self._eval_envs, seeds[config.eval_episodes :], self._interrupts.check)
        return float(np.mean(evaluation.returns + further.returns))

    def _counters(self) -> Row:
        return {name: getattr(self.progress, name) for name in COUNTERS}

    def _play(self) -> Evaluation:
        config, step = self.config, self.progress.step
        envs, seeds = self._eval_envs, episode_seeds(config.seed, config.eval_episodes, in_training=True)
        if not (config.eval_video and isinstance(envs, SingleEnv)):
            return evaluate(self.agent, envs, seeds, self._interrupts.check)
        with recording(envs.env, self.directory / run_directory.VIDEOS / f"step-{step}.mp4", episodes=1):
            return evaluate(self.agent, envs, seeds, self._interrupts.check)

    def _save_model(self, name: str, eval_return: float | None = None) -> None:
        about = {"step": self.progress.step, "eval_return": eval_return}
        write_tree(self.directory / name, self._snapshot(with_learner=False) | about)

    def _snapshot(self, with_learner: bool) -> Tree:
        tree = snapshot.snapshot(self.agent, with_learner)
        if not snapshot.is_finite(tree):
            self.saveable = False
            raise NonFiniteError("state of the networks", self.progress.step, DIVERGED_ADVICE)
        return tree
