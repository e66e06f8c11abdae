"""Exported policies, run in a process that never imports paddle_sac."""

from importlib.util import find_spec

import numpy as np
import paddle
import pytest
from gymnasium import spaces
from gymnasium.vector.utils import batch_space
from helpers import ROOT, python, same_weights

from paddle_sac import Config, Model, load
from paddle_sac.agent import build_agent

STEPS, BATCH = 8, 5
HAS_ONNX = find_spec("paddle2onnx") is not None
VECTOR = spaces.Box(90, 110, (3,))
ACTIONS = spaces.Box(np.float32([0, -1]), np.float32([5, 1]))
MIXED = spaces.Dict(
    {
        "far away": spaces.Box(-1e3, 1e3, (2, 2), np.float64),
        "parts": spaces.Tuple([spaces.Discrete(3, start=-1), spaces.MultiDiscrete([2, 4])]),
        "flags": spaces.MultiBinary(3),
    }
)
CAMERAS = spaces.Dict(
    {
        "first": spaces.Box(0, 255, (3, 16, 20), np.uint8),
        "grey": spaces.Box(0, 255, (16, 16), np.uint8),
        "v": VECTOR,
    }
)


class OwnActor(paddle.nn.Layer):
    def __init__(self):
        super().__init__()
        self.layers = paddle.nn.Sequential(
            paddle.nn.Linear(3, 8), paddle.nn.Dropout(), paddle.nn.Linear(8, 4)
        )

    def policy(self, obs):
        return self.layers(obs).split(2, axis=1)


CASES = {
    "plain": (VECTOR, ACTIONS, {}),
    "own model": (VECTOR, ACTIONS, {}),
    "options": (
        MIXED,
        spaces.Box(-2.1, 3.1, (2, 2), np.float64),
        {"model_size": "micro", "symlog_obs": "auto", "noisy_actor": True, "log_std_bound": "tanh"},
    ),
    "discrete": (MIXED, spaces.Discrete(4, start=2), {"normalize_obs": False, "action_repeat": 2}),
    "chunks": (VECTOR, ACTIONS, {"frame_stack": 3, "chunk_len": 2, "action_repeat": 2, "activation": "elu"}),
    "pixels": (CAMERAS, ACTIONS, {"frame_stack": 2, "cnn_multiplier": 2}),
    "recurrent": (VECTOR, ACTIONS, {"recurrent": True, "gru_units": 6, "chunk_len": 2}),
    "recurrent discrete": (VECTOR, spaces.Discrete(3), {"recurrent": True, "gru_units": 6}),
}


def named_parts(obs, name="obs"):
    if isinstance(obs, np.ndarray):
        return {name.replace(" ", "_"): obs}
    parts = obs.items() if isinstance(obs, dict) else enumerate(obs)
    return {k: v for key, part in parts for k, v in named_parts(part, f"{name}.{key}").items()}


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """Each case's folder, with the agent's own actions and those of each runtime."""
    root = tmp_path_factory.mktemp("exported")
    for name, (observation_space, action_space, settings) in CASES.items():
        model = Model(3, 2, actor=OwnActor()) if name == "own model" else None
        agent = build_agent(Config(hidden_sizes=[16, 16], **settings), observation_space, action_space, model)
        batches = batch_space(observation_space, BATCH)
        batches.seed(0)
        episode = [batches.sample() for _ in range(STEPS)]
        for obs in episode:
            agent.inputs.observe(agent.observations.encode(obs)[0])
        agent.export(root / name / "policy", onnx=HAS_ONNX)
        assert agent.alg.model.training
        np.save(root / name / "agent.npy", [agent.predict(obs) for obs in episode])
        parts = [named_parts(obs) for obs in episode]
        np.savez(root / name / "observations.npz", **{key: [each[key] for each in parts] for key in parts[0]})
    python(ROOT / "tests" / "programs" / "run_exported.py", root)
    return root


@pytest.mark.parametrize("runtime", ["paddle_inference", *["onnx_runtime"] * HAS_ONNX])
@pytest.mark.parametrize("case", CASES)
def test_an_exported_policy_acts_as_the_agent_does(exported, case, runtime):
    expected = np.load(exported / case / "agent.npy")
    assert len(np.unique(expected)) > 1
    for rows in (BATCH, 1):
        actions = np.load(exported / case / f"{runtime}-{rows}.npy")
        np.testing.assert_allclose(actions, expected[:, :rows], atol=1e-5, rtol=0, strict=True)


def test_the_command_names_its_files_and_says_nothing_else(trainer):
    run = trainer().config.run_dir
    printed = python("-m", "paddle_sac", "export", run)
    assert sorted(printed.stdout.splitlines()) == sorted(map(str, run.glob("policy.*")))
    assert len(printed.stdout.splitlines()) == 3
    assert printed.stderr == ""


def test_an_agent_learns_the_same_after_an_export(trainer):
    run = trainer().config.run_dir
    agents, obs = [load(run), load(run)], np.ones((4, 3))
    agents[0].export("policy")
    for agent in agents:
        agent.learn(obs, np.ones((4, 1)), np.ones(4), obs, np.zeros(4))
    assert same_weights(*agents)
