"""The loop's schedule, and what a run leaves behind."""

import csv

import imageio.v2 as imageio
import numpy as np
import paddle
import pytest
import tasks
from helpers import TINY, assert_same_state, checkpoint_of, same_weights
from visualdl import LogReader

from paddle_sac import Agent, Config, Model, UserError, load, train
from paddle_sac.files import read_tree
from paddle_sac.kernels.recycling import Recycler
from paddle_sac.training.checkpoints import Checkpoints
from paddle_sac.training.learner import Learner


def table(agent, name="progress.csv"):
    with (agent.config.run_dir / name).open() as file:
        return list(csv.DictReader(file))


def spy(monkeypatch, owner, name, note):
    """Call `note` with the arguments of each call, and list what it gives."""
    notes, original = [], getattr(owner, name)
    monkeypatch.setattr(
        owner, name, lambda *arguments: (notes.append(note(*arguments)), original(*arguments))[1]
    )
    return notes


@pytest.mark.parametrize(
    ("settings", "steps"),
    [
        ({"steps": 9}, [7, 8, 9]),
        ({"steps": 9, "num_envs": 4}, [7, 8, 9]),
        ({"steps": 3, "warmup_steps": 0}, [1, 2, 3]),
        ({"steps": 17, "update_every": 4, "updates_per_round": 2}, [8, 8, 12, 12, 16, 16]),
        ({"steps": 20, "update_every": 2, "update_unit": "episodes"}, [12, 18]),
        ({"steps": None, "updates": 5, "update_every": 4, "updates_per_round": 2}, [8, 8, 12, 12, 16]),
    ],
    ids=str,
)
def test_when_updates_are_made(trainer, monkeypatch, settings, steps):
    made_at = spy(monkeypatch, Learner, "update", lambda _, progress: progress.step)
    trainer(tasks.Counter, **{"warmup_steps": 6} | settings)
    assert made_at == steps


@pytest.mark.parametrize("num_envs", [1, 4])
def test_intervals_count_transitions(trainer, monkeypatch, num_envs):
    saved_at = spy(monkeypatch, Checkpoints, "save", lambda _, state: state["run"]["progress"]["step"])
    agent = trainer(
        tasks.Counter, num_envs=num_envs, steps=70, eval_every=25, checkpoint_every=30, log_every=35
    )
    assert [(row["step"], row["updates"]) for row in table(agent)] == [
        ("25", "5"),
        ("50", "30"),
        ("70", "50"),
    ]
    assert [row["step"] for row in table(agent, "metrics.csv")] == ["35", "70"]
    assert saved_at == [30, 60, 70]


def test_slow_runs_are_saved_by_the_clock(trainer, monkeypatch):
    saved_at = spy(monkeypatch, Checkpoints, "save", lambda _, state: state["run"]["progress"]["step"])
    trainer(steps=3, checkpoint_seconds=1e-9)
    trainer(steps=4, checkpoint_seconds=1e-9, checkpoint_every=0)
    assert saved_at == [1, 2, 3, 3, 4]


def test_a_linear_rate_falls_to_zero_over_the_budget(trainer, monkeypatch):
    def rates(agent, *_):
        alg = agent.alg
        return [
            each.rate for each in (alg.actor_optimizer, alg.critic_optimizer, *alg.temperature.optimizers)
        ]

    seen = spy(monkeypatch, Agent, "update", rates)
    trainer(steps=None, updates=4, lr_schedule="linear", actor_lr=0.1, critic_lr=0.2, alpha_lr=0.3)
    np.testing.assert_allclose(seen, np.outer([1, 0.75, 0.5, 0.25], [0.1, 0.2, 0.3]))


def test_an_inverse_rate_halves_when_told_and_stops_at_a_tenth(trainer, monkeypatch):
    seen = spy(monkeypatch, Agent, "update", lambda agent, *_: agent.alg.critic_optimizer.rate)
    trainer(lr_schedule="inverse", lr_halved_at=2, learning_rate=0.06)
    assert [seen[updates] for updates in (0, 2, 4, 18, 39)] == pytest.approx([0.06, 0.03, 0.02, 0.006, 0.006])


def test_a_loaded_agent_learns_in_the_units_of_its_critics(trainer, monkeypatch):
    rewards = spy(monkeypatch, Agent, "update", lambda _, batch, *__: batch.reward[0, 0])
    agent = load(trainer(lambda: tasks.Constant(3), n_step=1).config.run_dir)
    obs = agent.observations.space.sample()
    agent.learn(obs, agent.predict(obs), 1.0, obs, False)
    assert rewards[-1] == rewards[-2] != 1


def test_optimiser_settings_reach_their_optimisers(trainer):
    betas = {"actor_betas": (0.1, 0.2), "critic_betas": (0.3, 0.4), "alpha_betas": (0.5, 0.6)}
    agent = trainer(
        preset="paper",
        steps=21,
        grad_clip_value=1e-6,
        grad_clip_norm=5,
        target_entropy=-40,
        alpha=0.7,
        **betas,
    )
    learner = checkpoint_of(agent.config.run_dir)["learner"]
    for name, (beta1, beta2) in (("actor_optimizer", (0.1, 0.2)), ("critic_optimizer", (0.3, 0.4))):
        moments = [np.abs(learner[name][moment][0]).max() for moment in ("means", "squares")]
        assert moments == pytest.approx([(1 - beta1) * 1e-6, (1 - beta2) * 1e-12], rel=1e-4, abs=0)
    gradient = agent.metrics()["entropy"] + 40
    assert learner["temperature"]["optimizer"]["means"][0] == pytest.approx(0.5 * gradient, rel=1e-4)
    assert agent.alg.alpha == pytest.approx(0.7 * np.exp(-3e-4), rel=1e-6)


def test_a_rare_reward_stays_within_the_default_atoms(trainer):
    agent = trainer(lambda: tasks.Scripted([7] + [0] * 500), steps=501, warmup_steps=500)
    assert 7 * agent.reward_factor == pytest.approx(agent.config.v_max)


@pytest.mark.parametrize("curiosity", [0, 5])
def test_the_cap_follows_the_best_reward_that_the_critics_saw(trainer, monkeypatch, curiosity):
    seen = spy(monkeypatch, Agent, "update", lambda _, batch, best: (batch.reward.max(), best))
    rewards = np.random.default_rng(0).uniform(size=60)
    settings = {"normalize_rewards": False, "reward_scale": 3, "batch_size": 2, "curiosity": curiosity}
    trainer(lambda: tasks.Scripted(rewards), steps=60, **settings)
    paid, best = np.transpose(seen)
    assert best == pytest.approx(np.maximum.accumulate(paid))


def test_reward_scales(trainer, monkeypatch):
    rewards = spy(monkeypatch, Agent, "update", lambda _, batch, *__: batch.reward[0, 0])
    trainer(lambda: tasks.Constant(3), reward_scale=5, n_step=1, steps=21, normalize_rewards=False)
    trainer(lambda: tasks.Constant(3), reward_scale=5, n_step=1, steps=21, normalize_rewards=True, gamma=0.5)
    assert rewards == pytest.approx([5, 5 / np.std([1, 1.5, 1.75])])


@pytest.mark.parametrize(("source", "spread"), [("random", 3**-0.5), ("policy", 0)])
def test_warmup_actions(trainer, source, spread):
    env = tasks.Counter(1)
    trainer(
        lambda: env, warmup_actions=source, warmup_steps=500, steps=500, log_std_max=-19, normalize_obs=False
    )
    assert np.std(env.actions) == pytest.approx(spread, abs=0.04)


def test_the_seed_alone_decides_the_weights(trainer):
    settings = {"critic_dropout": 0.1, "noisy_actor": True, "dense_encoder": True, "max_episode_steps": 15}
    first = trainer(**settings)
    np.random.seed(1)
    paddle.seed(1)
    assert same_weights(first, trainer(eval_every=10, log_every=7, threads=1, **settings))
    assert not same_weights(first, trainer(seed=1, **settings))


def test_the_best_model_is_the_best_and_the_last_the_last(trainer):
    agent = trainer("tasks:Match-v0", eval_every=10)
    best = max(table(agent), key=lambda row: float(row["eval_return"]))
    assert read_tree(agent.config.run_dir / "best.safetensors")["step"] == int(best["step"]) != 60
    assert same_weights(load(agent.config.run_dir / "last.safetensors"), agent)


def test_a_best_model_must_hold_up_over_further_episodes(trainer):
    evaluations = [(5, 5, 2), (9, 9, -9), (0, 6, 9), (4, 4)]  # a third episode if it may beat the best mean
    made = iter([tasks.Scripted(np.concatenate(evaluations)), tasks.Scripted([0] * 40)])
    agent = trainer(lambda: next(made), steps=40, eval_every=10, eval_episodes=2, confirm_episodes=1)
    assert [float(row["eval_return"]) for row in table(agent)] == [5, 9, 3, 4]
    best = read_tree(agent.config.run_dir / "best.safetensors")
    assert (best["step"], best["eval_return"]) == (30, 5)


def test_stop_at_return(trainer):
    assert [row["step"] for row in table(trainer(tasks.Counter, eval_every=10, stop_at_return=6))] == ["10"]


def test_visualdl_has_what_the_tables_have(trainer):
    agent = trainer(tasks.Counter, eval_every=20, log_every=30)
    reader = LogReader(file_path=str(next(agent.config.run_dir.glob("vdlrecords*"))))
    assert [(each.id, each.value) for each in reader.get_data("scalar", "eval/return")] == [
        (20, 6),
        (40, 6),
        (60, 6),
    ]
    logged = [float(row["critic_loss"]) for row in table(agent, "metrics.csv")]
    assert [each.value for each in reader.get_data("scalar", "train/critic_loss")] == pytest.approx(logged)


def test_an_existing_run_is_never_overwritten(trainer):
    directory = trainer().config.run_dir
    before = {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}
    with pytest.raises(UserError, match="--resume"):
        trainer(run_dir=directory, seed=1)
    assert before == {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}
    assert len({trainer(run_dir=None, steps=1).config.run_dir for _ in range(3)}) == 3


def test_an_endless_evaluation_episode_is_cut(trainer, capsys):
    assert table(trainer(tasks.Constant, eval_every=60, eval_episodes=1))[0]["eval_return"] == "100000"
    assert "--max-episode-steps" in capsys.readouterr().err


def test_evaluation_videos(trainer, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    agent = trainer(eval_every=60, eval_video=True, max_episode_steps=5)
    frames = imageio.mimread(agent.config.run_dir / "videos" / "step-60.mp4")
    assert [frame.shape for frame in frames] == [(500, 500, 3)] * (1 + 5)


def test_evaluating_on_the_training_environment_is_refused(trainer):
    env = tasks.Counter()
    with pytest.raises(UserError, match="same environment twice"):
        trainer(lambda: env, eval_every=10)


@pytest.mark.parametrize(
    ("env", "settings"),
    [
        ("Pendulum-v1", {"prioritized": True, "critic_head": "quantile", "curiosity": 0.1}),
        ("Pendulum-v1", {"recurrent": True, "critic_head": "categorical"}),
        ("CartPole-v1", {"noisy_actor": True, "dense_encoder": True}),
        ("tasks:PixelReach-v0", {"cnn_multiplier": 2}),
    ],
)
def test_reusing_tensors_changes_nothing(trainer, monkeypatch, env, settings):
    settings = settings | {"actor_every": 3, "steps": 40}  # the actor's metrics must outlive two updates
    reusing = trainer(env, **settings)
    monkeypatch.setattr(Recycler, "take", lambda _, shape: paddle.empty(shape, "float32"))
    plain = trainer(env, **settings)
    assert_same_state(reusing.config.run_dir, plain.config.run_dir)
    assert reusing.metrics() == plain.metrics()


def test_a_users_model_may_keep_what_it_is_given():
    seen = []

    class Keeping(Model):
        def policy(self, obs):
            seen.append((obs, obs.numpy()))
            return super().policy(obs)

    train(Config(env="Pendulum-v1", **TINY), model=Keeping(3, 1, [8]))
    assert seen
    assert all(np.array_equal(kept.numpy(), then) for kept, then in seen)


@pytest.mark.parametrize(
    ("settings", "target"), [({}, -1.5), ({"preset": "paper"}, -3), ({"target_entropy": 2}, 2)]
)
def test_the_target_entropy_counts_each_dimension_of_a_chunk(trainer, settings, target):
    agent = trainer("tasks:Match-v0", chunk_len=3, steps=21, actor_every=1, **settings)
    first_moment = checkpoint_of(agent.config.run_dir)["learner"]["temperature"]["optimizer"]["means"][0]
    assert agent.metrics()["entropy"] - first_moment / 0.1 == pytest.approx(target, rel=1e-4)
