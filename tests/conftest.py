import shlex

import pytest
from helpers import Trainer
from hypothesis import settings

from paddle_sac.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture
def trainer(tmp_path):
    return Trainer(tmp_path)


@pytest.fixture
def command(capsys):
    def run(line, status=0):
        assert main(shlex.split(line)) == status, capsys.readouterr().err
        return capsys.readouterr()

    return run


@pytest.fixture(autouse=True)
def scratch_directory(tmp_path, monkeypatch):
    """So that runs/ never lands in the checkout."""
    monkeypatch.chdir(tmp_path)
