"""A PARL user's own model, agent and loop. Only the import of SAC differs from PARL's, or the model too."""

import importlib
import math
import os

from tasks import CASE, OUR_SETTINGS, WARMUP_STEPS, make_env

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


def sac_with_a_plain_model():
    model = PlainModel(obs_dim, action_dim, CASE["width"])
    return SAC(model, gamma=0.99, tau=0.005, alpha=0.2, actor_lr=3e-4, critic_lr=3e-4)


def sac_with_our_model():
    from paddle_sac import Config  # PARL's own environment does not have it
    from paddle_sac.agent import build_agent

    config = Config(**OUR_SETTINGS, alpha=0.2, learn_alpha=False)
    return build_agent(config, env.observation_space, env.action_space).alg


env = make_env()
obs_dim, action_dim = env.observation_space.shape[0], math.prod(env.action_space.shape)
agent = PlainAgent(sac_with_our_model() if CASE.get("our_model") else sac_with_a_plain_model())
replay = ReplayMemory(10**6, obs_dim, action_dim)
obs, _ = env.reset(seed=0)
while True:
    learning = replay.size() >= WARMUP_STEPS
    action = agent.sample(obs) if learning else env.action_space.sample()
    next_obs, reward, terminated, truncated, _ = env.step(np.reshape(action, env.action_space.shape)[()])
    replay.append(obs, action, reward, next_obs, terminated)
    obs = env.reset()[0] if terminated or truncated else next_obs
    if learning:
        agent.learn(*replay.sample_batch(CASE["batch"]))
