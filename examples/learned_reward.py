"""Learn a reward from demonstrations, then learn the task from that reward alone.

    python examples/learned_reward.py [OUTPUT_DIR]

The task is to bring a point to the centre. The embedding is trained to tell how far along its
demonstration an observation is; it never sees the true reward.
"""

import sys
import tempfile
from pathlib import Path

import gymnasium
import numpy as np
import paddle

from paddle_sac import Config, train

STEPS = 20


class Homing(gymnasium.Env):
    observation_space = action_space = gymnasium.spaces.Box(-1, 1, (2,), np.float32)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.position = self.np_random.uniform(-1, 1, 2).astype(np.float32)
        return self.position, {}

    def step(self, action):
        self.position = np.clip(self.position + 0.1 * action, -1, 1)
        return self.position, float(np.linalg.norm(self.position) < 0.2), False, False, {}


def play(policy, seed):
    """An episode's observations, and whether it ended at the centre."""
    env = Homing()
    observations = [env.reset(seed=seed)[0]]
    for _ in range(STEPS):
        obs, at_centre, *_ = env.step(policy(observations[-1]))
        observations.append(obs)
    return np.array(observations), at_centre


def demonstrate(seed):
    observations, _ = play(lambda obs: -obs / max(np.linalg.norm(obs), 0.1), seed)
    return observations[: np.argmax(np.linalg.norm(observations, axis=1) < 0.01) + 1]


def train_embedding(demos):
    inputs = paddle.to_tensor(np.concatenate(demos))
    steps_left = paddle.to_tensor(
        np.concatenate([np.arange(len(demo))[::-1, None] / 10 for demo in demos]), "float32"
    )
    embedding = paddle.nn.Sequential(paddle.nn.Linear(2, 32), paddle.nn.ReLU(), paddle.nn.Linear(32, 1))
    optimizer = paddle.optimizer.Adam(0.02, parameters=embedding.parameters())
    for _ in range(300):
        (embedding(inputs) - steps_left).square().mean().backward()
        optimizer.step()
        optimizer.clear_grad()
    return embedding


def main():
    output = Path(sys.argv[1] if len(sys.argv) > 1 else tempfile.mkdtemp())
    paddle.seed(0)
    demos = [demonstrate(seed) for seed in range(50)]
    paddle.jit.save(train_embedding(demos), str(output / "reward"), [paddle.static.InputSpec([None, 2])])
    np.savez(output / "demos.npz", *demos)

    config = Config(
        learned_reward="distance_to_goal",
        reward_model=output / "reward",
        reward_demos=output / "demos.npz",
        reward_input="observation",
        run_dir=output / "run",
        max_episode_steps=STEPS,
        steps=3000,
        warmup_steps=500,
        eval_every=1000,
        hidden_sizes=[64, 64],
        learning_rate=2e-3,
        gamma=0.9,
    )
    agent = train(config, make_env=Homing)
    arrivals = sum(play(agent.predict, seed)[1] for seed in range(100, 120))
    print(f"Reached the centre in {arrivals:.0f} of 20 new episodes.")


if __name__ == "__main__":
    main()
