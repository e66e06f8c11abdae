"""Train on an environment of your own, and stop when the policy is good enough."""

import gymnasium
import numpy as np
from gymnasium.spaces import Box

from paddle_sac import Config, load, train


class Thermostat(gymnasium.Env):
    """Hold a room at 21 degrees, with a heater of 0 to 3 kW."""

    observation_space = Box(-20, 60, (1,))
    action_space = Box(0, 3, (1,))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.degrees = self.np_random.uniform(15, 27)
        return np.float32([self.degrees]), {}

    def step(self, action):
        self.degrees += action[0] - 0.1 * (self.degrees - 10)
        return np.float32([self.degrees]), -abs(self.degrees - 21), False, False, {}


scores = []
config = Config(
    steps=5_000, max_episode_steps=30, gamma=0.9, warmup_steps=300, eval_every=250, hidden_sizes=[64, 64]
)
agent = train(
    config,
    make_env=Thermostat,
    on_evaluation=lambda agent, row: scores.append(row["eval_return"]),
    stop=lambda agent, counters: bool(scores) and scores[-1] > -8,
)
print(f"At 21 degrees it heats with {load(agent.config.run_dir).predict([21.0])[0]:.2f} kW; 1.1 holds them.")
