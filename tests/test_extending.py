"""Callbacks, and a model of the user's own, in train()."""

import numpy as np
import paddle
import pytest
from helpers import TINY, assert_same_state, checkpoint_of, same_weights

from paddle_sac import Config, Model, UserError, load, train
from paddle_sac.tables import EVALUATIONS


def config(run_dir="run", **settings):
    return Config(**TINY | {"env": "Pendulum-v1", "max_episode_steps": 25, "run_dir": run_dir} | settings)


def own_model():
    paddle.seed(0)
    return Model(3, 1, hidden_sizes=[5, 7])


def test_callbacks_see_what_is_logged_and_change_nothing():
    evaluations, episodes = [], []

    def on_evaluation(agent, row):
        agent.predict(np.zeros(3))
        evaluations.append(row)

    agent = train(
        config(eval_every=30), on_evaluation=on_evaluation, on_episode_end=lambda _, row: episodes.append(row)
    )
    assert evaluations == [pytest.approx(row) for row in EVALUATIONS.read(agent.config.run_dir)]
    assert [(row["step"], row["episode_length"]) for row in episodes] == [(25, 25), (50, 25)]
    assert same_weights(agent, train(config("plain")))


def test_a_stopped_run_is_saved_and_resumes_exactly():
    train(config(), stop=lambda agent, counters: counters["step"] >= 33)
    assert checkpoint_of("run")["run"]["progress"]["step"] == 33
    train(Config(resume=True, run_dir="run"))
    train(config("whole"))
    assert_same_state("run", "whole")


def test_a_failing_callback_loses_nothing():
    with pytest.raises(ZeroDivisionError):
        train(config(), on_episode_end=lambda agent, row: 1 / 0)
    assert checkpoint_of("run")["run"]["progress"]["step"] == 25


def test_an_own_model_is_trained_resumed_and_loaded():
    model = own_model()
    whole = train(config("whole"), model=model)
    assert whole.alg.model is model
    assert not same_weights(model, own_model())

    train(config(steps=40), model=own_model())
    with pytest.raises(UserError, match="Give a model like"):
        train(Config(resume=True, run_dir="run"))
    train(Config(resume=True, run_dir="run", steps=60), model=own_model())
    assert_same_state("run", "whole")

    with pytest.raises(UserError, match="model="):
        load("whole")
    assert load("whole", model=own_model()).predict([1, 0, 0]) == whole.predict([1, 0, 0])
