import paddle
import parl
from paddle import nn


def network(inputs, outputs):
    return nn.Sequential(nn.Linear(inputs, 32), nn.ReLU(), nn.Linear(32, outputs))


class PlainModel(parl.Model):
    def __init__(self):
        super().__init__()
        self.actor, self.critics = network(3, 4), nn.LayerList([network(5, 1), network(5, 1)])

    def policy(self, obs):
        mean, log_std = self.actor(obs).chunk(2, axis=1)
        return mean, log_std.clip(-20, 2)

    def value(self, obs, action):
        return tuple(critic(paddle.concat([obs, action], 1)) for critic in self.critics)

    def get_actor_params(self):
        return self.actor.parameters()

    def get_critic_params(self):
        return self.critics.parameters()
