"""The algorithm, against closed forms."""

import numpy as np
import paddle
import pytest
from paddle import nn

from paddle_sac import SAC, Model
from paddle_sac.algorithm import (
    AdamSettings,
    Categorical,
    CategoricalHead,
    LearnedTemperature,
    QuantileHead,
    ScalarHead,
    TwoHotHead,
)
from paddle_sac.algorithm.adam import Adam
from paddle_sac.kernels.options import KernelOptions
from paddle_sac.model import CategoricalActor, DiscreteCritics, StackStyle
from paddle_sac.model.encoders import Encoder
from paddle_sac.randomness import Stream

ROWS = 12


def tensor(values):
    return paddle.to_tensor(values, "float32")


def new_sac(**options):
    paddle.seed(0)
    return SAC(Model(3, 2, [16, 16]), **options)


def transitions():
    rng = np.random.default_rng(0)
    obs, action, reward, next_obs = (rng.uniform(-1, 1, (ROWS, width)) for width in (3, 2, 1, 3))
    return [*map(tensor, (obs, action, reward, next_obs)), tensor(rng.random((ROWS, 1)) < 0.3)]


def arrays(parameters):
    return np.concatenate([parameter.numpy().ravel() for parameter in parameters])


def identity(values):
    return values


def test_losses_are_the_papers():
    sac, (obs, action, reward, next_obs, terminal) = new_sac(gamma=0.9, alpha=0.3), transitions()
    sac.learn(obs, action, reward, next_obs, terminal)  # so that target and critics differ

    def lowest_q(model, obs):
        sac.rng = Stream(1)
        chosen, log_prob = sac.sample(obs)
        sac.rng = Stream(1)
        return model.value(obs, chosen).numpy().min(0) - 0.3 * log_prob.numpy()

    target = reward.numpy() + 0.9 * (1 - terminal.numpy()) * lowest_q(sac.target_model, next_obs)
    expected = sum(np.mean((q - target) ** 2) for q in sac.model.value(obs, action).numpy())
    assert sac.critic_learn(obs, action, reward, next_obs, terminal).item() == pytest.approx(
        expected, rel=1e-5
    )
    expected, critics = -lowest_q(sac.model, obs).mean(), arrays(sac.model.get_critic_params())
    assert sac.actor_learn(obs).item() == pytest.approx(expected, rel=1e-5)
    np.testing.assert_array_equal(arrays(sac.model.get_critic_params()), critics)


@pytest.mark.parametrize(
    ("gamma", "best_reward", "next_value"),
    [(0.9, 1, 10 + 0.01 * np.log(4) * 10), (0.9, -1, 0), (0.9, 200, 1000), (1, 1, 1000)],
)
def test_values_are_held_to_what_the_best_reward_is_worth(gamma, best_reward, next_value):
    sac, rows = new_sac(gamma=gamma, alpha=0.01), transitions()
    obs, action, reward, _, terminal = rows
    sac.target_model.value = lambda *_: paddle.full([2, ROWS, 1], 1000.0)
    target = reward.numpy() + gamma * (1 - terminal.numpy()) * next_value
    expected = sum(np.mean((q - target) ** 2) for q in sac.model.value(obs, action).numpy())
    assert sac.learn(*rows, best_reward=best_reward)[0].item() == pytest.approx(expected, rel=1e-4)


def test_the_fast_path_and_stock_paddle_learn_alike():
    def learn(options):
        sac = new_sac()
        with options.applied():
            losses = [[loss.item() for loss in sac.learn(*transitions())] for _ in range(5)]
        return np.concatenate([np.ravel(losses), [sac.alpha], arrays(sac.model.parameters())])

    np.testing.assert_allclose(learn(KernelOptions()), learn(KernelOptions(fast=False)), atol=2e-5)


class OwnCritic(nn.Layer):
    def __init__(self, shape):
        super().__init__()
        self.linear, self.shape = nn.Linear(5, 2), shape

    def value(self, obs, action):
        return [q.reshape(self.shape) for q in self.linear(paddle.concat([obs, action], 1)).unbind(1)]


@pytest.mark.parametrize("q_shape", [[-1], [-1, 1]], ids=str)
@pytest.mark.parametrize("row_shape", [[-1], [-1, 1]], ids=str)
@pytest.mark.parametrize("terminal_type", ["bool", "float32", "float64"])
def test_shapes_never_broadcast(q_shape, row_shape, terminal_type):
    def losses(q_shape, row_shape, terminal_type):
        paddle.seed(0)
        sac = SAC(Model(3, 2, [8], critic=OwnCritic(q_shape)), alpha=0.2)
        obs, action, reward, next_obs, terminal = transitions()
        terminal = terminal.reshape(row_shape).astype(terminal_type)
        return [loss.item() for loss in sac.learn(obs, action, reward.reshape(row_shape), next_obs, terminal)]

    assert losses(q_shape, row_shape, terminal_type) == losses([-1, 1], [-1, 1], "float32")


@pytest.mark.parametrize("max_action", [1.0, 2.5])
def test_log_probabilities_integrate_to_the_width_of_the_actions(max_action):
    """E[1 / pi(a)] is the volume of the box, for any true density on it."""

    class Wide(nn.Layer):
        def policy(self, obs):
            return obs * 0, obs * 0

    sac = SAC(Model(1, 1, actor=Wide()), max_action=max_action, rng=Stream(0))
    action, log_prob = sac.sample(paddle.zeros([100_000, 1]))
    assert np.exp(-log_prob.numpy()).mean() == pytest.approx(2 * max_action, rel=0.01)
    assert 0.99 * max_action < np.abs(action.numpy()).max() <= max_action


def test_predict_is_the_scaled_tanh_of_the_mean():
    sac, obs = new_sac(max_action=3.0), transitions()[0]
    np.testing.assert_allclose(
        sac.predict(obs).numpy(), 3 * np.tanh(sac.model.policy(obs)[0].numpy()), rtol=1e-5
    )


@pytest.mark.parametrize(("decay", "kept"), [(None, 0.9), (0, 0), (0.5, 0.5), (1, 1)])
def test_decay_is_the_share_of_the_old_target(decay, kept):
    sac = new_sac(tau=0.1, critic_lr=0.1)
    old = arrays(sac.target.parameters)
    sac.critic_learn(*transitions())
    sac.sync_target(decay)
    expected = kept * old + (1 - kept) * arrays(sac.model.get_critic_params())
    np.testing.assert_allclose(arrays(sac.target.parameters), expected, atol=1e-6)


def test_intervals_and_a_hard_copy():
    sac = new_sac(tau=1.0, actor_every=2, target_every=3)

    def parts():
        return arrays(sac.model.get_actor_params()), np.array(sac.alpha), arrays(sac.target.parameters)

    for update in range(1, 7):
        before = parts()
        sac.learn(*transitions())
        moved = [not np.array_equal(*pair) for pair in zip(before, parts(), strict=True)]
        assert moved == [update % 2 == 0, update % 2 == 0, update % 3 == 0]
    np.testing.assert_allclose(
        arrays(sac.target.parameters), arrays(sac.model.get_critic_params()), atol=1e-7
    )


def test_each_network_moves_by_its_own_rate():
    """Adam's first step is as long as its rate."""
    sac = new_sac(actor_lr=0.01, critic_lr=0.002, alpha=LearnedTemperature(0.5, target_entropy=5, rate=0.03))
    groups = sac.model.get_actor_params(), sac.model.get_critic_params()
    before = [arrays(group) for group in groups]
    sac.learn(*transitions())
    steps = [np.abs(arrays(group) - old).max() for group, old in zip(groups, before, strict=True)]
    assert [*steps, np.log(sac.alpha / 0.5)] == pytest.approx([0.01, 0.002, 0.03], rel=1e-3)


@pytest.mark.parametrize(
    ("clipping", "clip"),
    [
        ({}, None),
        ({"clip_value": 0.3}, nn.ClipGradByValue(0.3)),
        ({"clip_norm": 0.5}, nn.ClipGradByGlobalNorm(0.5)),
    ],
)
def test_adam_equals_paddles(clipping, clip):
    paddle.seed(0)
    ours, theirs = nn.Linear(3, 1), nn.Linear(3, 1)
    theirs.set_state_dict(ours.state_dict())
    our_adam = Adam(ours.parameters(), AdamSettings(0.05, (0.7, 0.9), **clipping))
    their_adam = paddle.optimizer.Adam(0.05, 0.7, 0.9, parameters=theirs.parameters(), grad_clip=clip)
    for step in range(10):
        x = paddle.randn([8, 3]) * (1 + step % 3)
        our_adam.minimize((ours(x) - 1).square())
        their_adam.clear_grad()
        (theirs(x) - 1).square().mean().backward()
        their_adam.step()
    np.testing.assert_allclose(arrays(ours.parameters()), arrays(theirs.parameters()), atol=1e-5)


def test_importance_weights_weigh_rows():
    weight = np.zeros((ROWS, 1))
    weight[0] = ROWS
    weighted = new_sac().critic_learn(*transitions(), weight=tensor(weight))
    alone = new_sac().critic_learn(*(column[:1] for column in transitions()))
    assert weighted.item() == pytest.approx(alone.item(), rel=1e-5)


def test_discrete_expectations_are_exact():
    paddle.seed(0)
    style = StackStyle([8])
    model = Model(actor=CategoricalActor(Encoder(3), 4, style), critic=DiscreteCritics(Encoder(3), 4, style))
    sac = SAC(model, gamma=0.9, alpha=0.3, distribution=Categorical())
    obs, _, reward, next_obs, terminal = transitions()

    def policy(obs):
        odds = np.exp(model.policy(obs)[0].numpy())
        return odds / odds.sum(1, keepdims=True)

    def soft_value(obs):
        return (policy(obs) * (model.value(obs, None).numpy().min(0) - 0.3 * np.log(policy(obs)))).sum(1)

    draws = sac.sample(obs[:1].tile([20_000, 1]))[0].numpy().ravel()
    np.testing.assert_allclose(np.bincount(draws) / 20_000, policy(obs)[0], atol=0.015)
    action = np.arange(ROWS) % 4
    target = reward.numpy()[:, 0] + 0.9 * (1 - terminal.numpy()[:, 0]) * soft_value(next_obs)
    expected = ((model.value(obs, None).numpy()[:, np.arange(ROWS), action] - target) ** 2).mean(1).sum()
    found = sac.critic_learn(obs, tensor(action[:, None]), reward, next_obs, terminal)
    assert found.item() == pytest.approx(expected, rel=1e-5)
    expected = -soft_value(obs).mean()
    assert sac.actor_learn(obs).item() == pytest.approx(expected, rel=1e-5)


def test_a_discrete_policy_that_is_sure_and_wrong_finds_the_soft_optimum():
    paddle.seed(0)
    style = StackStyle([])
    model = Model(actor=CategoricalActor(Encoder(1), 3, style), critic=DiscreteCritics(Encoder(1), 3, style))
    sac, obs = SAC(model, alpha=0.5, actor_lr=0.3, distribution=Categorical()), paddle.zeros([4, 1])
    odds = np.exp(model.value(obs, None).numpy().min(0)[0] / 0.5)
    model.actor.stack.weights.set_value(np.float32([[0, 0, 0, *(60 * (odds == odds.min()))]]))
    for _ in range(400):
        sac.actor_learn(obs)
    found = nn.functional.softmax(model.policy(obs)[0]).numpy()[0]
    np.testing.assert_allclose(found, odds / odds.sum(), atol=0.01)


def test_a_single_critic_passes_its_whole_gradient_to_the_actor():
    q = paddle.to_tensor(np.float32([[[1], [2], [3]]]), stop_gradient=False)
    assert paddle.grad([ScalarHead().actor_value(q)], [q])[0].flatten().tolist() == [1, 1, 1]


def test_smooth_l1():
    losses = ScalarHead("smooth_l1").losses(tensor([[[0.5], [-3.0]]]), tensor([[0.0], [0.0]]))
    assert losses.flatten().tolist() == [0.125, 2.5]


def test_a_random_subset_of_critics():
    head, rng, q = ScalarHead(subset=2, actor_q="mean"), Stream(0), tensor([0, 1, 2, 3]).reshape([4, 1, 1])
    lowest = [int(head.target(head.heeded(q, rng), identity, identity).item()) for _ in range(2000)]
    np.testing.assert_allclose(np.bincount(lowest) / 2000, [3 / 6, 2 / 6, 1 / 6], atol=0.03)
    assert (head.actor_value(q).item(), ScalarHead().actor_value(q).item()) == (1.5, 0)


@pytest.mark.parametrize("fast", [True, False])
@pytest.mark.parametrize(
    ("shift", "expected"),
    [(0, [0.5, 0.3, 0.2]), (1, [0, 0.5, 0.5]), (0.25, [0.375, 0.35, 0.275]), (-9, [1, 0, 0])],
)
def test_the_categorical_projection_keeps_all_mass(fast, shift, expected):
    logits = tensor(np.log([[[0.1, 0.1, 0.8]], [[0.5, 0.3, 0.2]]]))  # the second critic is the lower
    with KernelOptions(fast).applied():
        target = CategoricalHead(3, 0, 2).target(logits, identity, lambda atoms: atoms + shift)
    np.testing.assert_allclose(target.numpy(), [expected], atol=1e-6)


@pytest.mark.parametrize("value", [-4000.0, -0.3, 0.0, 7.0, 1e6])
def test_two_hot_decodes_to_what_it_encoded(value):
    head = TwoHotHead()
    target = head.target(paddle.zeros([2, 1, 255]), identity, lambda q: q * 0 + value).numpy()
    assert 1 <= np.count_nonzero(target) <= 2
    assert target @ np.linspace(-20, 20, 255) == pytest.approx(
        np.sign(value) * np.log1p(abs(value)), abs=1e-4
    )
    assert head.values(tensor(np.log(target + 1e-20)[None])).item() == pytest.approx(
        value, rel=1e-3, abs=1e-4
    )


def test_quantiles_are_pooled_and_the_highest_dropped():
    target = QuantileHead(3, drop=1).target(tensor([[[9, 1, 5]], [[2, 8, 7]]]), identity, identity)
    assert target.tolist() == [[1, 2, 5, 7]]


def test_the_quantile_loss_is_least_at_the_quantiles():
    samples = tensor(np.linspace(0, 1000, 1001)[None])
    quantiles = paddle.to_tensor([[[125.0, 375.0, 625.0, 875.0]]], stop_gradient=False)
    head = QuantileHead(4)
    assert np.abs(paddle.grad(head.losses(quantiles, samples), quantiles)[0].numpy()).max() < 1e-3
    assert head.losses(quantiles + 50, samples).item() > head.losses(quantiles, samples).item()
