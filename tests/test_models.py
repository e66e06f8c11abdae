"""The policies that ship in models/."""

import json
import re

import pytest
from helpers import ROOT

MODELS = ROOT / "models"
# Each row of the table: the file, and its score.
LISTED = dict(re.findall(r"^\| `(\S+)` \|.*\| (-?\d+) \|$", (MODELS / "README.md").read_text(), re.MULTILINE))
# Episodes to play, and how far their mean may fall below the listed one.
CHECKS = {"LunarLander": (10, 25), "Pendulum": (30, 40), "MountainCar": (10, 2), "BipedalWalker": (2, 20)}


def test_the_table_lists_every_model():
    assert LISTED.keys() == {path.name for path in MODELS.glob("*.safetensors")}
    assert len(LISTED) == len(CHECKS)


@pytest.mark.parametrize("task", CHECKS)
def test_a_model_is_small_and_scores_as_listed(command, task):
    (path,), (episodes, slack) = MODELS.glob(f"{task}*"), CHECKS[task]
    assert path.stat().st_size < 1_000_000
    result = json.loads(command(f"evaluate --restore '{path}' --episodes {episodes} --json").out)
    assert result["mean_return"] > int(LISTED[path.name]) - slack


def test_with_no_run_evaluate_takes_the_shipped_lander_and_says_so(command):
    printed = command("evaluate --restore --episodes 1")
    assert "the lander that ships in models/" in printed.err
    assert printed.out.startswith("LunarLanderContinuous-v3: mean return")
