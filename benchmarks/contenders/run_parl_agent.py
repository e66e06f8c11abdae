"""A PARL user's own model, agent and loop. Only the import of SAC differs between contenders."""

import importlib
import os

from tasks import CASE, WARMUP_STEPS, make_env

os.environ["PARL_BACKEND"] = "paddle"

import numpy as np
import paddle
import parl
from paddle import nn
from parl.utils import ReplayMemory

SAC = importlib.import_module(CASE["library"]).SAC


def hidden_layers(inputs, width):
    return nn.Linear(inputs, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU()


class PlainModel(parl.Model):
    def __init__(self, obs_dim, action_dim, width):
        super().__init__()
        self.trunk = nn.Sequential(*hidden_layers(obs_dim, width))
        self.heads = nn.LayerList(nn.Linear(width, action_dim) for _ in range(2))
        self.critics = nn.LayerList(
            nn.Sequential(*hidden_layers(obs_dim + action_dim, width), nn.Linear(width, 1)) for _ in range(2)
        )

    def policy(self, obs):
        features = self.trunk(obs)
        return self.heads[0](features), self.heads[1](features).clip(-20, 2)

    def value(self, obs, action):
        both = paddle.concat([obs, action], 1)
        return self.critics[0](both), self.critics[1](both)

    def get_actor_params(self):
        return self.trunk.parameters() + self.heads.parameters()

    def get_critic_params(self):
        return self.critics.parameters()


class PlainAgent(parl.Agent):
    def sample(self, obs):
        return self.alg.sample(paddle.to_tensor(obs[None]))[0].numpy()[0]

    def learn(self, obs, action, reward, next_obs, terminal):
        arrays = obs, action, reward[:, None], next_obs, terminal[:, None]
        return self.alg.learn(*(paddle.to_tensor(array, "float32") for array in arrays))


env = make_env()
obs_dim, action_dim = env.observation_space.shape[0], env.action_space.shape[0]
model = PlainModel(obs_dim, action_dim, CASE["width"])
agent = PlainAgent(SAC(model, gamma=0.99, tau=0.005, alpha=0.2, actor_lr=3e-4, critic_lr=3e-4))
replay = ReplayMemory(10**6, obs_dim, action_dim)
obs, _ = env.reset(seed=0)
while True:
    learning = replay.size() >= WARMUP_STEPS
    action = agent.sample(obs) if learning else np.random.uniform(-1, 1, action_dim)
    next_obs, reward, terminated, truncated, _ = env.step(action)
    replay.append(obs, action, reward, next_obs, terminated)
    obs = env.reset()[0] if terminated or truncated else next_obs
    if learning:
        agent.learn(*replay.sample_batch(CASE["batch"]))
