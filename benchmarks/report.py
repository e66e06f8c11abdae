"""Rewrite the tables and figures of docs/results.md from the CSV files in results/."""

import re
import statistics

import numpy as np
import studies

from paddle_sac import curves

DOCS = studies.HERE.parent / "docs"
# SAC at 300,000 and at 1,000,000 steps: 10-seed means from the results in DAVIAN-Robotics/SimbaV2.
PUBLISHED_SAC = {
    "HalfCheetah-v4": (8593, 11321),
    "Hopper-v4": (2160, 2787),
    "Walker2d-v4": (2470, 4536),
    "Ant-v4": (3532, 5734),
}
TASKS = {"pendulum": "Pendulum-v1", "mountain-car": "MountainCarContinuous-v0", "bipedal": "BipedalWalker-v3"}
LANDER_GOAL = studies.STUDIES["lander"]["goal"]


def table(heading, rows):
    lines = [heading, ["---"] * len(heading), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def listed(values, digits=0):
    return "; ".join("not reached" if value == np.inf else f"{value:,.{digits}f}" for value in values)


def at_goal(by_seed, goal, column):
    return [(studies.first_at(goal, rows) or {column: np.inf})[column] for rows in by_seed.values()]


def last(by_seed, column):
    return [rows[-1][column] for rows in by_seed.values()]


def lander_contenders():
    names = {"zoo": "SBX, RL Zoo's settings", "our-settings": "SBX, our settings"}
    peers = {names[variant]: by_seed for variant, by_seed in studies.read("lander-sbx").items()}
    return {"paddle_sac": studies.read("lander")["default"]} | peers


def lander():
    by_seed = studies.read("lander")["default"]
    columns = {
        "Steps to 200": at_goal(by_seed, LANDER_GOAL, "step"),
        "Training seconds to 200": at_goal(by_seed, LANDER_GOAL, "train_seconds"),
        "Seconds for the whole run": last(by_seed, "seconds"),
        "Best model, 100 new episodes": last(by_seed, "best_return"),
    }
    rows = [
        [name, *(listed([value]) for value in [*values, statistics.median(values)])]
        for name, values in columns.items()
    ]
    return table(["Seed", *by_seed, "Median"], rows)


def lander_peers():
    rows = []
    for name, by_seed in lander_contenders().items():
        steps, seconds = (at_goal(by_seed, LANDER_GOAL, column) for column in ("step", "train_seconds"))
        speed = sum(last(by_seed, "step")) / sum(last(by_seed, "train_seconds"))
        rows.append(
            [name, len(by_seed), *(listed([statistics.median(each)]) for each in (steps, seconds, [speed]))]
        )
    return table(["", "Runs", "Median steps to 200", "Median training seconds to 200", "Steps/s"], rows)


def tasks():
    rows = []
    for study, env in TASKS.items():
        by_seed, goal = studies.read(study)["default"], studies.STUDIES[study]["goal"]
        figures = at_goal(by_seed, goal, "step"), last(by_seed, "best_return"), last(by_seed, "seconds")
        rows.append([env, listed(by_seed), goal, *map(listed, figures)])
    return table(
        ["Task", "Seed", "Goal", "Steps to it", "Best model, 100 new episodes", "Seconds for the run"], rows
    )


def mujoco():
    rows = []
    for env, by_seed in studies.read("mujoco").items():
        returns = last(by_seed, "eval_return")
        figures = by_seed, returns, [statistics.mean(returns)], *([each] for each in PUBLISHED_SAC[env])
        rows.append([env, *map(listed, figures)])
    return table(
        ["Task", "Seed", "Ours at 300k", "Mean", "Published SAC at 300k", "Published SAC at 1M"], rows
    )


def curve_means(by_seed):
    return [statistics.mean(row["eval_return"] for row in rows) for rows in by_seed.values()]


def mean_and_each(values):
    return f"**{listed([statistics.mean(values)], digits=1)}** ({listed(values, digits=1)})"


def held_out():
    results, rows = studies.read("held-out"), []
    for env in results:
        if f"{env}-paper" in results:
            pair = results[env], results[f"{env}-paper"]
            cells = [mean_and_each(last(by_seed, "eval_return")) for by_seed in pair]
            seconds = listed(statistics.median(last(by_seed, "train_seconds")) for by_seed in pair)
            rows.append([env, *cells, seconds])
    return table(["Task", "Defaults", "`--preset paper`", "Training seconds of each"], rows)


def ablation():
    rows = [
        [
            variant,
            listed(last(by_seed, "eval_return")),
            listed([statistics.mean(curve_means(by_seed))]),
            listed([statistics.mean(last(by_seed, "train_seconds"))]),
        ]
        for variant, by_seed in studies.read("ablation").items()
    ]
    return table(["Variant", "Last return, by seed", "Mean over the curves", "Training seconds"], rows)


def as_curves(by_seed, x):
    return [np.array([(row[x], row["eval_return"]) for row in rows]) for rows in by_seed.values()]


def draw_lander():
    figure, panels = curves.new_figure(1, 2, (11, 4))
    for axes, x in zip(panels, ("step", "train_seconds"), strict=True):
        groups = {name: as_curves(by_seed, x) for name, by_seed in lander_contenders().items()}
        curves.draw(axes, groups, x.replace("_", " "), "mean return")
        axes.axhline(LANDER_GOAL, color="grey", linestyle=":")
        axes.set_ylim(-300, 320)
    curves.save(figure, DOCS / "lander-curves.png")


def draw_mujoco():
    results = studies.read("mujoco")
    figure, panels = curves.new_figure(1, len(results), (3.4 * len(results), 3.2))
    for axes, (env, by_seed) in zip(np.ravel(panels), results.items(), strict=True):
        curves.draw(axes, {env: as_curves(by_seed, "step")}, "step", "mean return")
        for score, style in zip(PUBLISHED_SAC[env], (":", "--"), strict=True):
            axes.axhline(score, color="grey", linestyle=style)
    curves.save(figure, DOCS / "mujoco-curves.png")


def page():
    """The page, with a new table between each `<!-- name -->` and `<!-- end -->`."""
    makers = {maker.__name__: maker for maker in (lander, lander_peers, tasks, mujoco, held_out, ablation)}
    return re.sub(
        r"<!-- (\w+) -->\n.*?<!-- end -->",
        lambda found: f"<!-- {found[1]} -->\n{makers[found[1]]()}\n<!-- end -->",
        (DOCS / "results.md").read_text(),
        flags=re.DOTALL,
    )


if __name__ == "__main__":
    (DOCS / "results.md").write_text(page())
    draw_lander()
    draw_mujoco()
