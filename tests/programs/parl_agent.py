"""A PARL 2.x program in which only the import of SAC has changed. Argument: what to import first."""

import sys

if sys.argv[1] == "parl":
    import parl

    from paddle_sac import SAC
else:
    from paddle_sac import SAC

    # isort: split
    import parl

import numpy as np
import paddle
from programs.plain_model import PlainModel

import paddle_sac


class PlainAgent(parl.Agent):
    def __init__(self):
        super().__init__(SAC(PlainModel(), gamma=0.99, tau=0.005, alpha=0.01, actor_lr=3e-3, critic_lr=3e-3))
        self.alg.sync_target(decay=0)

    def predict(self, obs):
        return self.alg.predict(paddle.to_tensor(obs, "float32")).numpy()

    def sample(self, obs):
        action, _ = self.alg.sample(paddle.to_tensor(obs, "float32"))
        return action.numpy()

    def learn(self, *arrays):
        critic_loss, actor_loss = self.alg.learn(*(paddle.to_tensor(array, "float32") for array in arrays))
        return critic_loss, actor_loss


assert issubclass(paddle_sac.Model, parl.Model)
assert issubclass(paddle_sac.SAC, parl.Algorithm)
assert issubclass(paddle_sac.Agent, parl.Agent)

paddle.seed(0)
agent, rng = PlainAgent(), np.random.default_rng(0)
for _ in range(400):
    obs = rng.uniform(-0.8, 0.8, (64, 3))
    action = agent.sample(obs)
    agent.learn(obs, action, -np.square(action - obs[:, :2]).sum(1), obs, np.ones(64, bool))
assert np.abs(agent.predict(obs) - obs[:, :2]).mean() < 0.1

agent.save("model.ckpt")
restored, copied = PlainAgent(), PlainAgent()
restored.restore("model.ckpt")
copied.set_weights(agent.get_weights())
for other in (restored, copied):
    np.testing.assert_array_equal(other.predict(obs), agent.predict(obs))
    other.learn(obs, action, obs[:, :1], obs, np.zeros((64, 1)))
    assert not np.array_equal(other.predict(obs), agent.predict(obs))
print("learned")
