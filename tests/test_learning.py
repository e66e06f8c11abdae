"""Every capability learns a tiny task whose optimum is known."""

import numpy as np
import pytest
import tasks
from helpers import ROOT, play, python

from paddle_sac import load

pytestmark = pytest.mark.slow

QUICK = {
    "hidden_sizes": [32, 32],
    "batch_size": 64,
    "learning_rate": 3e-3,
    "warmup_steps": 200,
    "steps": 800,
    "alpha": 0.05,
}
HEADS = {
    "scalar": {},
    "categorical": {"critic_head": "categorical", "v_min": -3, "v_max": 5},
    "two_hot": {"critic_head": "two_hot"},
    "quantile": {"critic_head": "quantile"},
}


def score(trainer, task, **settings):
    """Of the saved model, on new episodes."""
    agent = load(trainer(f"tasks:{task}-v0", **QUICK | settings).config.run_dir)
    return play(agent, range(40)).summary()


@pytest.mark.parametrize(
    "settings",
    [
        *HEADS.values(),
        {"kernels": False},
        {"prioritized": True},
        {"noise_correlation": 0.9},
        {"curiosity": 0.01},
        {"model_size": "micro", "symlog_obs": "auto"},
        {
            "critics": 4,
            "critic_subset": 2,
            "critic_dropout": 0.01,
            "critic_layer_norm": True,
            "noisy_actor": True,
        },
    ],
    ids=str,
)
def test_continuous_actions(trainer, settings):
    assert score(trainer, "Match", **settings)["eval_return"] > -0.12  # doing nothing gets -0.4


@pytest.mark.parametrize("head", HEADS)
def test_discrete_actions(trainer, head):
    assert score(trainer, "Choose", n_step=1, **HEADS[head])["eval_return"] == 3


def test_a_small_cue_among_loud_distractors(trainer):
    assert score(trainer, "Cue", steps=1500)["eval_return"] > -0.12


@pytest.mark.parametrize("env_kwargs", [{}, {"channels_first": True, "in_dict": True}], ids=str)
def test_pixels(trainer, env_kwargs):
    assert (
        score(trainer, "Side", env_kwargs=env_kwargs, cnn_multiplier=4, image_shift=2, steps=450)[
            "eval_return"
        ]
        > 0.8
    )


def test_memory_recalls_what_a_plain_policy_cannot(trainer):
    settings = {"env_kwargs": {"delay": 3}, "gru_units": 16}
    assert score(trainer, "Recall", recurrent=True, **settings)["eval_return"] == 1
    assert score(trainer, "Recall", frame_stack=4, **settings)["eval_return"] == 1
    assert score(trainer, "Recall", **settings)["eval_return"] < 0.5


def test_hindsight_solves_a_sparse_goal_task(trainer):
    settings = {"steps": 3000, "gamma": 0.9, "tau": 0.05, "hidden_sizes": [64, 64]}
    assert score(trainer, "GoalReach", **settings)["success_rate"] >= 0.8
    assert score(trainer, "GoalReach", hindsight="off", **settings)["success_rate"] < 0.5


@pytest.mark.parametrize("n_step", [1, 3])
@pytest.mark.parametrize(("length", "value"), [(None, 5), (1, 1)])
def test_only_termination_stops_the_bootstrap(trainer, n_step, length, value):
    """With length 1 and a limit of 1, both flags are set."""
    settings = {"gamma": 0.8, "tau": 0.1, "alpha": 0, "learn_alpha": False, "n_step": n_step}
    agent = trainer(lambda: tasks.Constant(length), max_episode_steps=length or 3, **QUICK | settings)
    np.testing.assert_allclose(agent.metrics()["q"], value, rtol=0.02)


def test_the_temperature_finds_the_target_entropy(trainer):
    agent = trainer(
        "tasks:Match-v0", preset="paper", **QUICK | {"target_entropy": -0.5, "steps": 1500, "batch_size": 256}
    )
    assert agent.metrics()["entropy"] == pytest.approx(-0.5, abs=0.2)


def test_the_learned_reward_example():
    assert "20 of 20" in python(ROOT / "examples" / "learned_reward.py", "out").stdout
