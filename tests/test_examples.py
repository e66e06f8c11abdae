"""Each example runs as it stands, and learns."""

import re

import pytest
from helpers import ROOT, needs, python

pytestmark = pytest.mark.slow


def figure(example, pattern):
    return float(re.search(pattern, python(ROOT / "examples" / example).stdout)[1])


def test_the_thermostat_learns_the_power_that_holds_the_room():
    assert figure("custom_environment.py", r"with (\S+) kW") == pytest.approx(1.1, abs=0.3)


def test_a_custom_network_swings_the_pendulum_up():
    assert figure("custom_network.py", r"return: (-?\d+)") > -400


@needs("parl")
def test_a_parl_agent_swings_the_pendulum_up():
    assert figure("parl_agent.py", r"episodes: (-?\d+)") > -400
