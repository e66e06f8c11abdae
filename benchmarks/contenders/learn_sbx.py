"""SBX's learning curve, evaluated and timed as ours is. Arguments: the settings as JSON, and a directory."""

import json
import statistics
import sys
import time
from pathlib import Path

import gymnasium
from sbx import SAC
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor

settings, directory = json.loads(sys.argv[1]), Path(sys.argv[2])
directory.mkdir(exist_ok=True)


class Curve(BaseCallback):
    def __init__(self):
        super().__init__()
        self.env = Monitor(gymnasium.make(settings["env"]))
        self.env.reset(seed=settings["seed"] + 1000)
        self.lines = ["step,seconds,train_seconds,eval_return"]
        self.started, self.evaluating = time.monotonic(), 0.0

    def _on_step(self):
        if self.num_timesteps % 5_000:
            return True
        paused = time.monotonic()
        score = statistics.mean(evaluate_policy(self.model, self.env, 10, return_episode_rewards=True)[0])
        self.evaluating += time.monotonic() - paused
        seconds = time.monotonic() - self.started
        self.lines.append(f"{self.num_timesteps},{seconds},{seconds - self.evaluating},{score}")
        (directory / "progress.csv").write_text("\n".join(self.lines) + "\n")
        return score < settings["stop_at_return"]


model = SAC("MlpPolicy", gymnasium.make(settings["env"]), seed=settings["seed"], **settings["sbx"])
model.learn(settings["steps"], Curve())
