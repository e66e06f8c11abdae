"""Acting, learning, and model files."""

import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import paddle
import pytest
import safetensors.numpy
import tasks
from helpers import ROOT, play, python, resume, same_weights
from tasks import box

from paddle_sac import SAC, Agent, Config, Model, UserError, files, load
from paddle_sac.agent import build_agent
from paddle_sac.agent.snapshot import snapshot
from paddle_sac.moments import RunningMoments
from paddle_sac.replay import ReplayBuffer

SPACES = box(3), box(2, low=0, high=10)
FIXTURES = ROOT / "tests" / "fixtures"


def built(seed):
    return build_agent(Config(seed=seed, hidden_sizes=[8], critic_dropout=0.1), *SPACES)


def own(seed):
    paddle.seed(seed)
    return Agent(SAC(Model(3, 2, [8])), *SPACES)


def experience(seed):
    rng = np.random.default_rng(seed)
    return rng.random((9, 3)), 10 * rng.random((9, 2)), rng.random(9), rng.random((9, 3)), rng.random(9) < 0.3


def test_single_and_batched_observations():
    agent, obs = own(0), experience(0)[0]
    expected = 5 + 5 * agent.alg.predict(paddle.to_tensor(obs, "float32")).numpy()
    np.testing.assert_allclose(agent.predict(obs), expected, atol=1e-5)
    np.testing.assert_allclose([agent.predict(row.tolist()) for row in obs], expected, atol=1e-5)
    assert (agent.sample(obs[0]).shape, agent.sample(obs).shape, agent.predict(obs[:1]).shape) == (
        (2,),
        (9, 2),
        (1, 2),
    )
    with pytest.raises(UserError, match=r"shape \(4,\)"):
        agent.predict(np.zeros(4))


def test_learn_takes_the_environments_units():
    obs, action, *rest = experience(0)
    tensors = (paddle.to_tensor(array, "float32") for array in (obs, action / 5 - 1, *rest))
    assert own(0).learn(obs, action, *rest) == pytest.approx(
        [loss.item() for loss in own(0).alg.learn(*tensors)]
    )


@pytest.mark.parametrize("make", [built, own])
def test_a_restored_agent_makes_the_same_update(make):
    first, second = make(0), make(1)
    for seed in range(3):
        first.learn(*experience(seed))
    first.save("agent.safetensors")
    second.restore("agent.safetensors")
    for seed in range(2):
        assert first.learn(*experience(seed)) == second.learn(*experience(seed))
    assert same_weights(first, second)


def test_running_moments_equal_numpys():
    values, moments = (
        np.random.default_rng(0).normal(1000, [1e-2, 50], (500, 2)).astype(np.float32),
        RunningMoments(2),
    )
    for part in np.split(values, [1, 2, 300]):
        moments.update(part)
    exact = values.astype(np.float64)
    np.testing.assert_allclose(moments.standardise(values), (exact - exact.mean(0)) / exact.std(0), atol=5e-3)


def test_evaluation_moves_no_statistics_and_allocates_no_replay(trainer, monkeypatch):
    directory = trainer(lambda: tasks.Match(offset=100)).config.run_dir
    monkeypatch.delattr(ReplayBuffer, "__init__")
    agent = load(directory)
    play(agent, range(3), lambda: tasks.Match(offset=-5))
    statistics = agent.inputs.moments.state_dict()
    assert (statistics["count"], statistics["mean"][0]) == (120, pytest.approx(100, abs=0.2))


@pytest.mark.slow
def test_a_new_process_gives_the_same_actions(trainer):
    agent, obs = trainer(lambda: tasks.Match(offset=100)), [[99.5], [100.0], [100.5]]
    program = f"from paddle_sac import load; print(load('{agent.config.run_dir}').predict({obs}).tolist())"
    assert json.loads(python("-c", program).stdout) == agent.predict(obs).tolist()
    assert len(np.unique(agent.predict(obs))) == 3


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("sprung"),)


def damaged_files():
    built(0).save("whole")
    whole = Path("whole").read_bytes()
    return [pickle.dumps(Trap()), b"", whole[:50], whole[:-10], safetensors.numpy.save({"w": np.zeros(3)})]


def test_pickles_and_damaged_files_are_refused_by_name():
    for content in damaged_files():
        Path("stranger.bin").write_bytes(content)
        for opener in (load, built(0).restore):
            with pytest.raises(UserError, match=r"stranger\.bin is not a whole paddle_sac file"):
                opener("stranger.bin")
    assert not Path("sprung").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda tree: tree.pop("statistics"), "not a whole"),
        (lambda tree: tree["weights"]["actor.stack.weights"].fill(np.nan), "not a whole"),
        (lambda tree: tree["settings"].update(hidden_sizes=[9]), "other networks"),
        (lambda tree: tree["settings"].update(hidden_sizes=[10**6] * 2), "would need"),
    ],
)
def test_inconsistent_files_are_refused(change, message):
    tree = snapshot(built(0), with_learner=False)
    change(tree)
    files.write_tree(Path("model"), tree)
    with pytest.raises(UserError, match=message):
        load("model")


def test_another_tasks_model_is_refused():
    built(0).save("model")
    for spaces in ((box(4), SPACES[1]), (SPACES[0], box(2))):
        with pytest.raises(UserError, match="model is another task"):
            build_agent(built(0).config, *spaces).restore("model")


def test_a_newer_format_is_refused_as_such(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(files, "FORMAT_VERSION", files.FORMAT_VERSION + 1)
        built(0).save("model")
    with pytest.raises(UserError, match="newer paddle_sac"):
        load("model")


@pytest.mark.parametrize(
    "run", sorted(FIXTURES.glob("v*/*")), ids=lambda path: f"{path.parent.name}/{path.name}"
)
def test_released_formats_still_open(run, capsys):
    expected = json.loads((run / "expected.json").read_text())
    np.testing.assert_allclose(play(load(run), [0]).returns, expected["returns"], rtol=1e-3)
    shutil.copytree(run, "run")
    agent = resume("run", steps=expected["steps"] + 3)
    assert agent.alg.updates == expected["updates"] + 3
    np.testing.assert_allclose(agent.metrics()["critic_loss"], expected["later_critic_loss"], rtol=1e-3)
    assert "cut short" not in capsys.readouterr().err
