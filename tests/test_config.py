"""Settings: their sources, and the ways people write them."""

from pathlib import Path

import pytest
from helpers import ROOT, python

from paddle_sac import Config, UserError
from paddle_sac.config.sources import overlay, preset_names
from paddle_sac.config.yaml_text import read_settings, to_yaml

CLEAN = {
    "learning_rate": 0.0003,
    "steps": 1_000_000,
    "batch_size": 64,
    "hidden_sizes": (32, 16),
    "normalize_obs": False,
}
TEXT = "learning_rate: 0.0003\nsteps: 1000000\nbatch_size: 64\nhidden_sizes: [32, 16]\nnormalize_obs: false\n"


def from_file(content):
    Path("config.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return Config(**read_settings(Path("config.yaml")))


@pytest.mark.parametrize(
    "content",
    [
        TEXT.replace("0.0003", "3e-4"),
        *(TEXT.replace("1000000", count) for count in ("1e6", "1_000_000", "1.0E+6", "'1e6'")),
        *(TEXT.replace("[32, 16]", sizes) for sizes in ("32 16", "32, 16", "(32, 16)", "\n  - 32\n  - 16")),
        *(TEXT.replace("false", word) for word in ("False", "no", "off")),
        TEXT.replace("_", "-"),
        TEXT.replace("64", "064"),
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "  # é\n\n"),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
    ],
    ids=lambda value: ascii(value)[-30:],
)
def test_files_as_people_type_them(content):
    assert from_file(content).saved() == Config(**CLEAN).saved()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("bach_size: 3", "no setting bach_size. Did you mean batch_size?"),
        ("batch-size: 3\nbatch_size: 4", "batch_size twice"),
        ("seed: 3\nseed: 4", "line 2.*duplicate key"),
        ("steps: 1,000", "steps cannot be '1,000'.*whole number"),
        ("steps: 2.5", "steps cannot be 2.5"),
        ("steps: 1e999999999", "steps cannot be"),
        ("steps: true", "steps cannot be True"),
        ("gamma: 0,99", "gamma cannot be '0,99'"),
        ("gamma: .nan", "gamma cannot be nan"),
        ("gamma: 1.5", "less than or equal to 1"),
        ("seed:3", "space after each colon"),
        ("seed:\xa03", "non-breaking space"),
        ("a: [1", "not valid YAML"),
        (b"env: \xe9", "UTF-8"),
        ("#" * 200_000, "too large"),
        ("seed: !!python/name:os.getcwd ''", "not valid YAML"),
        ("preset: papre", "Did you mean paper?"),
        ("critic_subset: 3", "critics is only 2"),
        ("recurrent: true\nprioritized: true", "recurrent cannot be combined with prioritized"),
    ],
    ids=lambda value: ascii(value)[-30:],
)
def test_mistakes_are_named(content, message):
    with pytest.raises(UserError, match=message):
        from_file(content)


def test_later_sources_win_and_a_preset_replaces_the_tuning():
    lander, defaults = "LunarLanderContinuous-v3", Config()
    assert Config(env=lander).steps != defaults.steps
    assert Config(env=lander, steps=7).steps == 7
    assert Config(env=lander, preset="paper").saved() == Config(preset="paper").saved() | {"env": lander}
    assert Config(preset="border", tau=0.5).tau == 0.5


def test_entropy_per_dim_replaces_an_earlier_target():
    assert Config(**overlay({"target_entropy": -7}, {"entropy_per_dim": -2})).target_entropy is None


def test_one_budget_replaces_the_other():
    budgets = [Config(preset="border"), Config(preset="border", steps=9), Config(steps=9, updates=5)]
    assert [(each.steps, each.updates) for each in budgets] == [(None, 200_000), (9, None), (9, 5)]


def test_the_paper_preset_is_textbook_sac():
    textbook = {
        "hidden_sizes": [256, 256],
        "activation": "relu",
        "batch_size": 256,
        "learning_rate": 3e-4,
        "actor_lr": None,
        "critic_lr": None,
        "alpha_lr": None,
        "tau": 0.005,
        "gamma": 0.99,
        "learn_alpha": True,
        "n_step": 1,
        "normalize_obs": False,
        "normalize_rewards": False,
        "cap_values": False,
        "critics": 2,
        "critic_head": "scalar",
        "actor_layer_norm": False,
        "critic_layer_norm": False,
        "lr_schedule": "constant",
        "update_every": 1,
        "updates_per_round": 1,
        "actor_every": 1,
        "target_every": 1,
    }
    assert textbook.items() <= Config(preset="paper").saved().items()


@pytest.mark.parametrize("preset", preset_names())
def test_saved_settings_read_back_the_same(preset):
    config = Config(
        preset=preset, env="a/b:c-v0", env_kwargs={"text": "no: # [é]", "number": 1e-5, "word": "1e3"}
    )
    assert config.gamma == 0.99
    assert from_file(to_yaml(config.saved())).saved() == config.saved()


def test_the_settings_page_is_current():
    assert python(ROOT / "docs" / "make_settings.py").stdout == (ROOT / "docs" / "settings.md").read_text()
