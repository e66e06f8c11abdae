"""The tune command."""

from pathlib import Path

import pytest
from helpers import needs

from paddle_sac.config.yaml_text import read_settings

pytestmark = needs("optuna")
SEARCH = "tune --env tasks:Match-v0 --steps 200 --space space.yaml --run-dir search"


@pytest.mark.slow
def test_a_search_finds_the_setting_that_learns_and_goes_on_where_it_stopped(command):
    Path("space.yaml").write_text("warmup-steps: [20]\nlearning_rate: {low: 3e-3, high: 1e-2}\ntau: [0.5]\n")
    search = f"{SEARCH} --seeds 1 --eval-every 100 --hidden-sizes 16 16 --batch-size 32 --tau 0.1"
    command(f"{search} --trials 1")
    assert "warmup_steps" not in read_settings(Path("search/best.yaml"))  # it never left the default warm-up
    assert "search/best.yaml" in command(f"{search} --trials 2").out
    best = read_settings(Path("search/best.yaml"))
    assert (best["warmup_steps"], best["tau"]) == (20, 0.1)
    assert 3e-3 <= best["learning_rate"] <= 1e-2
    assert sorted(path.name for path in Path("search").glob("trial-*")) == ["trial-0", "trial-1"]
    assert "other settings" in command(f"{search} --trials 3 --gamma 0.5", status=1).err
    command("train --config search/best.yaml")


@pytest.mark.slow
def test_a_failed_trial_does_not_end_the_search(command):
    Path("space.yaml").write_text("chunk_len: [2]")
    said = command(f"{SEARCH} --env tasks:Choose-v0 --seeds 1 --trials 3").err
    assert said.count("chunk_len needs continuous actions") == 2
    assert "chunk_len" not in read_settings(Path("search/best.yaml"))


@pytest.mark.parametrize(
    ("space", "message"),
    [
        ("gama: [0.9]", "Did you mean gamma?"),
        ("gamma: [2]", "gamma cannot be"),
        ("gamma: 0.9", "needs a list"),
    ],
)
def test_a_bad_space_is_refused_before_the_search(command, space, message):
    Path("space.yaml").write_text(space)
    assert message in command(SEARCH, status=1).err
    assert not Path("search").exists()
