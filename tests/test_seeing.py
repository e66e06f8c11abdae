"""Plots, videos and dashboards."""

from pathlib import Path
from xml.etree import ElementTree

import gymnasium
import imageio
import numpy as np
import pytest
import tasks
from helpers import needs, resume
from PIL import Image
from visualdl import LogReader

from paddle_sac import curves
from paddle_sac.tables import EVALUATIONS

gymnasium.register("Unseen-v0", tasks.Cue)


def test_a_band_spans_the_seeds_that_reach_each_point():
    x, mean, lowest, highest = curves.band([np.array([[0, 0], [4, 8.0]]), np.array([[2, 0.0], [6, 4]])])
    assert x.tolist() == [0, 2, 4, 6]
    assert [mean.tolist(), lowest.tolist(), highest.tolist()] == [[0, 2, 5, 4], [0, 0, 2, 4], [0, 4, 8, 4]]


def test_plot_groups_seeds_and_names_what_differs(trainer, command, tmp_path):
    for seed, gamma in ((0, 0.9), (1, 0.9), (0, 0.5)):
        trainer(seed=seed, gamma=gamma, eval_every=30, log_every=30, max_episode_steps=5)
    command(f"plot {tmp_path} {tmp_path}/run0 --output 'a b/c.svg' --by time")
    texts = {node.text for node in ElementTree.parse("a b/c.svg").iter()}
    assert {"Pendulum-v1, gamma 0.9 (2 seeds)", "Pendulum-v1, gamma 0.5", "seconds"} <= texts
    command("plot run0 --metric entropy")
    assert Image.open("curves.png").format == "PNG"
    assert ".png or .svg" in command("plot run0 --output c.txt", status=1).err
    assert "not logged success_rate" in command("plot run0 --metric success_rate", status=1).err


def test_a_label_stays_text():
    figure, axes = curves.new_figure()
    curves.draw(axes, {r"_$\x$ <b>": [np.array([[1.0, 2]])]}, "x", "y")
    curves.save(figure, Path("c.svg"))
    assert r"_$\x$ <b>" in {node.text for node in ElementTree.parse("c.svg").iter()}


@pytest.mark.parametrize("name", ["-a é:%d.mp4", "films/a.GIF"])
def test_a_video_has_a_frame_for_each_step_and_changes_no_score(trainer, command, monkeypatch, name):
    monkeypatch.delenv("DISPLAY", raising=False)
    trainer(max_episode_steps=6, action_repeat=2)
    scored = command(f"evaluate --restore run0 --episodes 2 --video='{name}'")
    assert scored.out == command("evaluate --restore run0 --episodes 2").out
    frames = imageio.mimread(Path(name).resolve())
    assert len(frames) == 2 * (1 + 6)
    assert frames[0].shape[:2] == (500, 500)
    assert np.abs(frames[0][..., :3].astype(int) - frames[-1][..., :3]).max() > 100
    assert not list(Path().rglob("*partial*"))


def test_render_opens_a_window_if_there_is_a_display(trainer, command, monkeypatch):
    import pygame

    trainer(max_episode_steps=3)
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    assert "--video" in command("evaluate --restore run0 --render", status=1).err
    monkeypatch.setenv("DISPLAY", "unused")
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    shown = []
    monkeypatch.setattr(pygame.display, "flip", lambda: shown.append(pygame.display.get_surface().get_size()))
    command("evaluate --restore run0 --render --episodes 1")
    assert shown == [(500, 500)] * 4


def test_what_cannot_be_recorded_is_refused(trainer, command):
    trainer(max_episode_steps=3)
    assert ".mp4 or .gif" in command("evaluate --restore run0 --video a.avi", status=1).err
    trainer("Unseen-v0")
    assert "cannot be drawn" in command("evaluate --restore run1 --video a.mp4", status=1).err
    assert not list(Path().glob("a.*"))


def test_visualdl_has_the_hyperparameters(trainer):
    run = trainer(gamma=0.25, seed=7).config.run_dir
    (record,) = LogReader(file_path=str(next(run.glob("vdlrecords*")))).get_data("hyper_parameters", "hparam")
    logged = {each.name: getattr(each, each.WhichOneof("type")) for each in record.hparam.hparamInfos}
    assert logged.items() >= {"gamma": 0.25, "seed": 7, "env": "Pendulum-v1"}.items()


@needs("tensorboard")
def test_tensorboard_reads_one_curve_across_a_resume(trainer):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    run = trainer(eval_every=20, steps=40, max_episode_steps=5).config.run_dir
    resume(run, steps=80, tensorboard=True)
    events = EventAccumulator(str(run)).Reload()
    assert [(event.step, event.value) for event in events.Scalars("eval/return")] == [
        (step, pytest.approx(row["eval_return"]))
        for step, row in zip((20, 40, 60, 80), EVALUATIONS.read(run), strict=True)
    ]
    assert events.PluginTagToContent("hparams")
