"""With real PARL, each in a process of its own because the order of imports matters."""

import pytest
from helpers import ROOT, needs, python

pytestmark = [pytest.mark.slow, needs("parl")]
PROGRAMS = ROOT / "tests" / "programs"


@pytest.mark.parametrize(("first", "backend"), [("parl", "paddle"), ("parl", ""), ("paddle_sac", "")])
def test_only_the_import_changes(first, backend):
    assert python(PROGRAMS / "parl_agent.py", first, PARL_BACKEND=backend).stdout.endswith("learned\n")


def test_updates_equal_those_of_parls_sac():
    assert python(PROGRAMS / "beside_parls_sac.py", PARL_BACKEND="paddle").stdout.endswith("equal\n")
