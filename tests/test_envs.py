"""Spaces, and what a decision does in an environment."""

import gymnasium
import numpy as np
import paddle
import pytest
import tasks
from gymnasium import spaces
from tasks import box

from paddle_sac import Config, UserError, load
from paddle_sac.envs.actions import action_format
from paddle_sac.envs.decisions import DecisionEnv
from paddle_sac.envs.observations import ObservationFormat
from paddle_sac.envs.spaces import build_space, describe_space
from paddle_sac.files import read_tree


def stored(agent):
    return read_tree(next((agent.config.run_dir / "checkpoint").glob("replay-*")))


def counter_with(action_space, made):
    def make():
        made.append(tasks.Counter())
        made[-1].action_space = action_space
        return made[-1]

    return make


def test_actions_are_scaled_per_dimension_and_stored_in_one_unit(trainer):
    made, space = [], spaces.Box(np.float32([0, -1]), np.float32([5, 1]))
    rows = stored(trainer(counter_with(space, made)))
    taken, actions = np.array(made[1].actions), rows["actions"][rows["previous"] >= 0]
    assert all(space.contains(action) for action in taken)
    np.testing.assert_allclose(taken, actions * [2.5, 1] + [2.5, 0], atol=1e-6)


def test_the_extremes_stay_inside_awkward_bounds():
    rng = np.random.default_rng(0)
    low = rng.normal(0, 10, 1000).astype(np.float32)
    space = spaces.Box(low, low + rng.random(1000, np.float32))
    assert all(
        space.contains(action_format(space).to_env(np.full((1, 1000), end, np.float32))) for end in (-1, 1)
    )


def test_matrix_actions_and_float64_spaces(trainer):
    made = []
    agent = trainer(counter_with(box(5, 5, low=-2, high=2, dtype=np.float64), made))
    assert {(action.shape, action.dtype) for action in made[1].actions} == {((5, 5), np.dtype(np.float64))}
    assert agent.predict(np.zeros((7, 1))).shape == (7, 5, 5)
    sac = agent.alg
    assert sac.distribution.outcomes(sac.model.policy(paddle.zeros([1, 1])), sac.rng).target_entropy == -25


@pytest.mark.parametrize(
    ("space", "fix"),
    [
        (box(1, low=-np.inf, high=np.inf), "real limits"),
        (box(1, low=0, high=np.finfo(np.float32).max), "real limits"),
        (spaces.MultiDiscrete([2, 2]), "TransformAction"),
        (box(1, low=0, high=3, dtype=np.int64), "TransformAction"),
    ],
)
def test_unusable_actions_are_refused_at_the_start(trainer, tmp_path, space, fix):
    with pytest.raises(UserError, match=fix):
        trainer(counter_with(space, []))
    assert not list(tmp_path.iterdir())


def test_unusable_observations_are_refused():
    with pytest.raises(UserError, match=r"Text.*TransformObservation"):
        ObservationFormat(spaces.Dict(note=spaces.Text(5)))


def test_observations_are_copied(trainer):
    assert stored(trainer(tasks.Counter))["frames"][:8, 0].tolist() == [0, 1, 2, 3] * 2


def test_a_vector_gives_the_transitions_of_its_members(trainer):
    lengths = iter([9, 9, 2, 3])  # the first two are for evaluation and for timing
    rows = stored(trainer(lambda: tasks.Counter(next(lengths)), num_envs=2, gamma=0.5, steps=12))
    frames, (rewards, discounts) = rows["frames"][:, 0], rows["payoffs"].T
    found = [
        (frames[before], rewards[row], frames[row], discounts[row])
        for row, before in enumerate(rows["previous"])
        if before >= 0
    ]
    assert found[0::2] == [(0, 1, 1, 0.5), (1, 2, 2, 0)] * 3
    assert found[1::2] == [(0, 1, 1, 0.5), (1, 2, 2, 0.5), (2, 3, 3, 0)] * 2


def test_flattening_agrees_with_gymnasium():
    space = tasks.Cue().observation_space
    ordered = spaces.Dict(sorted(space.items()))
    space.seed(0)
    samples = [space.sample() for _ in range(5)]
    expected = np.float32([spaces.flatten(ordered, sample) for sample in samples])
    observations = ObservationFormat(build_space(describe_space(space)))
    np.testing.assert_array_equal([observations.encode(sample)[0][0] for sample in samples], expected)
    batch = gymnasium.vector.utils.concatenate(
        space, samples, gymnasium.vector.utils.create_empty_array(space, 5)
    )
    np.testing.assert_array_equal(observations.encode(batch)[0], expected)


def test_dict_keys_are_normalised_stored_raw_and_read_in_any_order(trainer):
    agent = trainer("tasks:Cue-v0", steps=200)
    frames, loud = stored(agent)["frames"], agent.observations.columns("loud")
    assert frames[:, loud].std() > 400
    seen = agent.inputs.vector(frames[:, None])
    np.testing.assert_allclose(seen.mean(0), 0, atol=1e-2)
    np.testing.assert_allclose(seen.std(0), 1, atol=1e-2)
    obs, _ = tasks.Cue().reset(seed=0)
    assert agent.predict(obs) == agent.predict(dict(reversed(obs.items())))


def test_an_image_is_stored_once_however_many_are_stacked(trainer):
    rows = stored(trainer("tasks:PixelReach-v0", frame_stack=3, steps=30, cnn_multiplier=2))
    assert (rows["frames"].shape, rows["frames"].dtype) == ((32, 32 * 32 * 3), np.uint8)


def test_either_channel_order_gives_the_same_frame():
    frames = [
        ObservationFormat(env.observation_space).encode(env.reset(seed=0)[0])[0]
        for env in (tasks.Side(), tasks.Side(True))
    ]
    np.testing.assert_array_equal(*frames)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"action_repeat": 2}, [(2, 1 + 2, 0.5), (4, 3 + 4, 0.5), (5, 5, 0)]),
        ({"chunk_len": 3}, [(3, 1 + 2 / 2 + 3 / 4, 0.125), (5, 4 + 5 / 2, 0)]),
        ({"chunk_len": 3, "max_episode_steps": 4}, [(3, 2.75, 0.125), (4, 4, 0.5)]),
        ({"chunk_len": 2, "action_repeat": 2}, [(4, 3 + 7 / 2, 0.25), (5, 5, 0)]),
    ],
    ids=str,
)
def test_decisions_are_discounted_by_the_steps_really_taken(settings, expected):
    config = Config(gamma=0.5, **settings)
    env = DecisionEnv(config, lambda: tasks.Counter(5))
    env.begin(seed=0)
    outcomes = [env.step(np.zeros(config.chunk_len, np.float32)) for _ in expected]
    assert [(each.frame[0], each.reward, each.discount) for each in outcomes] == expected
    assert [each.ended for each in outcomes] == [False] * (len(expected) - 1) + [True]


@pytest.mark.parametrize(
    "settings",
    [{"frame_stack": 3, "action_repeat": 2, "chunk_len": 2}, {"recurrent": True, "chunk_len": 2}],
    ids=str,
)
def test_predict_acts_as_training_did(trainer, settings):
    """With no exploration and no update, the loaded policy must repeat the run's own actions."""
    made = []
    still = {"log_std_min": -21, "log_std_max": -20, "warmup_actions": "policy", "normalize_obs": False}
    agent = trainer(lambda: made.append(tasks.Counter(11)) or made[-1], steps=12, **still, **settings)
    policy, env = load(agent.config.run_dir), tasks.Counter(11)
    for _ in range(2):
        obs, _ = env.reset()
        policy.reset()
        for _ in range(11):
            obs, *_ = env.step(policy.predict(obs))
    np.testing.assert_allclose(env.actions, made[1].actions[:22], atol=1e-6)
    assert len(np.unique(env.actions)) >= 6


class Affine(paddle.nn.Layer):
    """Twice the mean of its input, less 1."""

    def __init__(self):
        super().__init__()
        self.scale = self.create_parameter([1], default_initializer=paddle.nn.initializer.Constant(2.0))

    def forward(self, x):
        return x.flatten(1).mean(1, keepdim=True) * self.scale - 1


def reward_model(shape):
    paddle.jit.save(Affine(), "model/reward", [paddle.static.InputSpec([None, *shape])])
    return "model/reward"


def test_distance_to_goal(trainer):
    np.savez("demos.npz", [[0.0], [7.0], [4.0]], [[2.0], [6.0]])  # embeddings -1 to 7, and 3 to 11
    settings = {
        "learned_reward": "distance_to_goal",
        "reward_demos": "demos.npz",
        "reward_input": "observation",
    }
    agent = trainer(tasks.Counter, reward_model=reward_model([1]), eval_every=60, **settings)
    np.testing.assert_allclose(stored(agent)["payoffs"][1:4, 0], [-(9 - 1) / 8, -(9 - 3) / 8, -(9 - 5) / 8])
    assert read_tree(agent.config.run_dir / "best.safetensors")["eval_return"] == 1 + 2 + 3


def test_goal_classifier_reads_the_rendered_frame():
    env = DecisionEnv(
        Config(env="tasks:Match-v0", learned_reward="goal_classifier", reward_model=reward_model([16, 16, 3]))
    )
    env.begin(seed=0)
    env.env.unwrapped.cue = 1.5 / 127 - 1  # every pixel 1, so a logit of 1
    assert env.step(np.zeros(1, np.float32)).reward == pytest.approx(1 / (1 + np.exp(-1)))
