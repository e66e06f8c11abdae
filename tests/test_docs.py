"""The manual's commands and code run as they are printed, at small budgets, and its links lead somewhere."""

import pkgutil
import re
from importlib.util import find_spec

import pytest
from helpers import ROOT

from paddle_sac.config import config, sources

PAGES = [ROOT / "README.md", ROOT / "models" / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMAND = re.compile(r"^(?:python (train|evaluate)\.py|paddle-sac (\w+))(.*?)(?: +#.*)?$", re.MULTILINE)
SMALL = {
    "steps": 24,
    "warmup_steps": 16,
    "batch_size": 8,
    "eval_episodes": 1,
    "max_episode_steps": 8,
    "log_every": 20,
}
EXTRAS = {"export.md": "paddle2onnx", "metrics.md": "tensorboard", "tuning.md": "optuna"}


def blocks(page):
    found = re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    return [(kind, text) for kind, text in found if kind == "python" or COMMAND.search(text)]


@pytest.mark.slow
@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=lambda page: page.name)
def test_commands_and_code(page, command, monkeypatch):
    if not find_spec(EXTRAS.get(page.name, "paddle")):
        pytest.skip(f"needs {EXTRAS[page.name]}")
    monkeypatch.setattr(config, "resolve", lambda given: sources.resolve(given) | SMALL)
    for kind, text in blocks(page):
        if kind == "python":
            exec(text, {})
        elif "HOST" not in text:  # test_ray.py has the cluster
            for script, verb, arguments in COMMAND.findall(text):
                command((script or verb) + re.sub(r"--trials \d+", "--trials 1", arguments))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_each_equation_names_a_function_that_exists():
    names = re.findall(r"`(\w+(?:\.\w+)+)`(?!\])", (ROOT / "docs" / "algorithm.md").read_text())
    assert len([pkgutil.resolve_name(f"paddle_sac.{name}") for name in names]) > 10


def test_the_results_page_is_current(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    import report

    assert report.page() == (ROOT / "docs" / "results.md").read_text()
