"""What each network setting builds."""

import numpy as np
import paddle
import pytest
from gymnasium import spaces
from tasks import box

from paddle_sac import Config
from paddle_sac.agent import build_agent
from paddle_sac.agent.hardware import select_device
from paddle_sac.agent.inputs import _shifted
from paddle_sac.agent.memory import Memory
from paddle_sac.algorithm.curiosity import Curiosity
from paddle_sac.model import DenseStack, StackStyle
from paddle_sac.randomness import Stream

IMAGE = box(32, 32, 3, low=0, high=255, dtype=np.uint8)


def agent_with(observations=None, **settings):
    return build_agent(Config(**settings), observations or box(3), box(2))


def shapes(**settings):
    model = agent_with(**settings).alg.model
    return model.actor.stack.layout.hidden, model.critic.stack.layout.hidden


def test_width_and_depth_apart():
    assert shapes(hidden_sizes=[40, 30]) == ((40, 30), (40, 30))
    assert shapes(hidden_sizes=[40, 30], actor_depth=0, critic_depth=3) == ((), (40, 30, 30))
    assert shapes(actor_width=8, critic_width=9, critic_depth=1) == ((8, 8), (9,))
    assert shapes(preset="tqc") == ((256, 256), (512, 512, 512))
    assert shapes(preset="tqc", hidden_sizes=[7]) == ((7,), (7,))


@pytest.mark.parametrize(
    ("size", "units", "layers", "multiplier", "gru"),
    [("nano", 16, 1, 2, 16), ("XS", 256, 1, 24, 256), ("S", 512, 2, 32, 512), ("L", 768, 4, 64, 2048)],
)
def test_model_sizes(size, units, layers, multiplier, gru):
    agent = agent_with(model_size=size)
    model = agent.alg.model
    for stack in (
        model.actor.stack,
        model.actor.encoder.stack,
        model.critic.stack,
        model.critic.encoder.stack,
    ):
        assert (stack.layout.hidden, stack.layout.activation, stack.layout.layer_norm) == (
            (units,) * layers,
            "silu",
            True,
        )
    assert (agent.config.cnn_multiplier, agent.config.gru_units) == (multiplier, gru)


def test_an_explicit_width_or_depth_beats_the_model_size():
    assert shapes(model_size="S", actor_width=10, critic_depth=1) == ((10, 10), (512,))
    assert shapes(preset="dreamer", hidden_sizes=[5]) == ((5,), (5,))
    assert shapes(preset="dreamer", model_size="nano") == ((16,), (16,))


def test_orthogonal_initialisation():
    weights = agent_with(
        preset="paper", init="orthogonal", hidden_sizes=[8]
    ).alg.model.actor.stack.weights.numpy()[0]
    first, bias, second = weights[:24].reshape(3, 8), weights[24:32], weights[32:64].reshape(8, 4)
    np.testing.assert_allclose(first @ first.T, np.eye(3), atol=1e-6)
    np.testing.assert_allclose(second.T @ second, np.eye(4), atol=1e-6)
    assert not bias.any()


@pytest.mark.parametrize(
    ("bound", "formula"), [("clip", lambda x: x.clip(-5, 1)), ("tanh", lambda x: 3 * np.tanh(x) - 2)]
)
def test_log_std_bounds(bound, formula):
    actor = agent_with(hidden_sizes=[], log_std_min=-5, log_std_max=1, log_std_bound=bound).alg.model.actor
    obs, weights = np.random.default_rng(0).normal(0, 9, (50, 3)), actor.stack.weights.numpy().reshape(4, 4)
    raw = (obs @ weights[:3] + weights[3])[:, 2:]
    np.testing.assert_allclose(
        actor.policy(paddle.to_tensor(obs, "float32"))[1].numpy(), formula(raw), atol=1e-5
    )


def test_dropout_silences_its_share_and_keeps_the_mean():
    stack, x = DenseStack([1], [], StackStyle([64], dropout=0.25), rng=Stream(0)), paddle.ones([2000, 1])
    plain, dropped = stack.infer(x.numpy())[0], stack(x)[0].numpy()
    assert (dropped[:, plain > 0] == 0).mean() == pytest.approx(0.25, abs=0.01)
    np.testing.assert_allclose(dropped.mean(0), plain, rtol=0.06)
    assert (
        agent_with(critic_dropout=0.25).alg.model.value(x.tile([1, 3]), x.tile([1, 2])).numpy().std(1).min()
        > 1e-3
    )


@pytest.mark.parametrize("dense_encoder", [False, True])
def test_weight_noise_explores_and_is_off_in_evaluation(dense_encoder):
    agent = agent_with(noisy_actor=True, dense_encoder=dense_encoder, log_std_min=-21, log_std_max=-20)
    obs = np.ones(3, np.float32)
    state = agent.alg.rng.state_dict()
    np.testing.assert_array_equal(agent.predict(obs), agent.predict(obs))
    assert agent.alg.rng.state_dict() == state
    assert np.std([agent.sample(obs) for _ in range(20)], axis=0).min() > 1e-3
    scale = agent.alg.model.actor.stack.noise_scale.numpy()
    for _ in range(agent.config.actor_every):
        agent.learn(obs, [0, 0], 1.0, obs, False)
    assert not np.array_equal(scale, agent.alg.model.actor.stack.noise_scale.numpy())


@pytest.mark.parametrize(
    ("symlog", "vector", "pixel"), [("off", np.e - 1, 15 / 255), ("auto", 1, 15 / 255), ("on", 1, 0.5)]
)
def test_symlog_observations(symlog, vector, pixel):
    agent = agent_with(
        spaces.Dict(a=box(1), b=IMAGE), symlog_obs=symlog, normalize_obs=False, cnn_multiplier=2
    )
    frames, _ = agent.observations.encode({"a": [1 - np.e], "b": np.full((32, 32, 3), 15, np.uint8)})
    seen = agent.inputs.for_acting(frames[:, None], Memory())
    assert (seen.vector.item(), seen.images[0].mean().item()) == pytest.approx(
        (-vector, pixel - 0.5), abs=1e-4
    )


def test_four_convolutions_that_only_the_critics_train():
    agent = agent_with(IMAGE, cnn_multiplier=3, frame_stack=2)
    taps = list(agent.alg.model.critic.encoder.taps)
    assert [list(each.shape) for each in taps] == [
        [16 * 6 + 1, 3],
        [16 * 3 + 1, 6],
        [16 * 6 + 1, 12],
        [16 * 12 + 1, 24],
    ]
    assert [each is agent.alg.model.actor.stack.weights for each in agent.alg.model.get_actor_params()] == [
        True
    ]


def test_a_shift_is_a_crop_of_the_padded_image():
    images = np.random.default_rng(0).integers(256, size=(2, 2, 5, 6, 3), dtype=np.uint8)
    shifts = np.array([[2, -1], [-3, 0]])
    shifted = _shifted(images.reshape(2, 2, -1), 0, (5, 6, 3), shifts, np.arange(256, dtype=np.float32))
    for stack, (down, right), found in zip(images, shifts, shifted, strict=True):
        padded = np.pad(np.concatenate(stack, axis=-1), ((3, 3), (3, 3), (0, 0)), mode="edge")
        np.testing.assert_array_equal(found, padded[3 + down : 8 + down, 3 + right : 9 + right])


def test_correlated_noise_has_unit_variance_and_its_correlation():
    agent, memory = agent_with(noise_correlation=0.8), Memory()
    first, second = agent.noise(20_000, memory), agent.noise(20_000, memory)
    assert (first.std(), second.std(), np.mean(first * second)) == pytest.approx((1, 1, 0.8), abs=0.02)


def test_cudnn_switches_reach_paddles_flags(monkeypatch):
    flags = {}
    monkeypatch.setattr(paddle, "is_compiled_with_cuda", lambda: True)
    monkeypatch.setattr(paddle, "set_flags", flags.update)
    select_device(Config(cudnn_deterministic=True))
    assert flags == {"FLAGS_cudnn_deterministic": True, "FLAGS_cudnn_exhaustive_search": False}
    select_device(Config(cudnn_autotune=True))
    assert flags == {"FLAGS_cudnn_deterministic": False, "FLAGS_cudnn_exhaustive_search": True}


def test_curiosity_is_higher_for_what_is_new():
    paddle.seed(0)
    curiosity = Curiosity(2, 1, models=8, mean_bonus=0.5, rng=Stream(0))
    for _ in range(200):
        obs, action = paddle.randn([64, 2]) * 0.3, paddle.randn([64, 1])
        curiosity.learn(obs, action, obs + action * 0.1)
    obs[:8] += 3
    bonus = curiosity.learn(obs, action, obs).numpy()
    assert bonus.mean() == pytest.approx(0.5, rel=1e-4)
    assert bonus[:8].min() > bonus[8:].max()
