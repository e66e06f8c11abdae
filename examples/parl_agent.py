"""SAC inside a PARL agent, with a plain parl.Model and a loop of your own."""

from paddle_sac import SAC  # first, as it also supplies parl.Model on Paddle 3

# isort: split
import gymnasium
import numpy as np
import paddle
import parl
from paddle import nn


def dense(inputs, outputs):
    return nn.Sequential(
        nn.Linear(inputs, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, outputs)
    )


class PendulumModel(parl.Model):
    def __init__(self):
        super().__init__()
        self.actor = dense(3, 2)
        self.critics = nn.LayerList([dense(4, 1), dense(4, 1)])

    def policy(self, obs):
        mean, log_std = self.actor(obs).split(2, axis=1)
        return mean, log_std.clip(-20, 2)

    def value(self, obs, action):
        both = paddle.concat([obs, action], 1)
        return [critic(both) for critic in self.critics]

    def get_actor_params(self):
        return self.actor.parameters()

    def get_critic_params(self):
        return self.critics.parameters()


class PendulumAgent(parl.Agent):
    def sample(self, obs):
        action, _ = self.alg.sample(paddle.to_tensor(obs[None]))
        return action.numpy()[0]

    def learn(self, rows):
        obs, action, reward, next_obs = paddle.to_tensor(rows).split([3, 1, 1, 3], axis=1)
        return self.alg.learn(obs, action, reward, next_obs, terminal=paddle.zeros_like(reward))


paddle.seed(0)
rng, env = np.random.default_rng(0), gymnasium.make("Pendulum-v1")
algorithm = SAC(PendulumModel(), gamma=0.95, tau=0.05, alpha=0.1, actor_lr=3e-3, critic_lr=3e-3, max_action=2)
agent, replay, returns = PendulumAgent(algorithm), np.empty((4_000, 8), np.float32), []
for step in range(len(replay)):
    if step % 200 == 0:  # an episode's length
        obs, _ = env.reset(seed=step)
        returns.append(0.0)
    action = agent.sample(obs)
    next_obs, reward, *_ = env.step(action)
    replay[step], obs = [*obs, *action, reward, *next_obs], next_obs
    returns[-1] += reward
    if step >= 200:
        agent.learn(replay[rng.integers(step, size=64)])
print(f"Mean return of the last five episodes: {np.mean(returns[-5:]):.0f}")
