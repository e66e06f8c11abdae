import pytest
from helpers import Trainer
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture
def trainer(tmp_path):
    return Trainer(tmp_path)


@pytest.fixture(autouse=True)
def scratch_directory(tmp_path, monkeypatch):
    """So that runs/ never lands in the checkout."""
    monkeypatch.chdir(tmp_path)
