"""Train an actor of your own, beside the built-in critics."""

import paddle
from paddle import nn

from paddle_sac import Config, Model, load, train


class ResidualActor(nn.Layer):
    """Reads normalised observations, and gives a Gaussian that SAC squashes into the action's bounds."""

    def __init__(self, obs_dim, action_dim, width=64):
        super().__init__()
        self.embed = nn.Linear(obs_dim, width)
        self.block = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width))
        self.mean, self.log_std = nn.Linear(width, action_dim), nn.Linear(width, action_dim)

    def policy(self, obs):
        features = self.embed(obs)
        features = nn.functional.relu(features + self.block(features))
        return self.mean(features), self.log_std(features).clip(-20, 2)


def make_model():
    return Model(obs_dim=3, action_dim=1, hidden_sizes=[64, 64], actor=ResidualActor(3, 1))


paddle.seed(0)
scores = []
agent = train(
    Config(env="Pendulum-v1", steps=5_000),
    model=make_model(),
    on_evaluation=lambda agent, row: scores.append(row["eval_return"]),
)
best = load(agent.config.run_dir, model=make_model())
print(f"Best mean return: {max(scores):.0f}. Torque when upright: {best.predict([1.0, 0.0, 0.0])[0]:.2f}")
