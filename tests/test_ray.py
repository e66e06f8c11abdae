"""Ray. A cluster is only ever started inside network namespaces that have no route out."""

import shutil
import subprocess
import sys

import pytest
from helpers import CHILD_ENVIRONMENT, ROOT, needs

from paddle_sac import Config, UserError

PROGRAMS = ROOT / "tests" / "programs"
UNSHARE = ["unshare", "--net", "--pid", "--fork", "--mount-proc", "--kill-child"]


@pytest.mark.parametrize("address", ["local", "auto", "ray://host:10001", "host"])
def test_only_a_host_and_port_is_an_address(address):
    with pytest.raises(UserError, match="HOST:PORT"):
        Config(ray_address=address, workers=1)


@pytest.mark.slow
@needs("ray")
def test_on_a_cluster_of_two_nodes():
    if not (shutil.which("ip") and shutil.which("unshare")) or subprocess.run([*UNSHARE, "true"]).returncode:
        pytest.skip("needs iproute2 and the right to make namespaces")
    checks = [
        sys.executable,
        "-m",
        "pytest",
        "-p",
        "no:cacheprovider",
        "--durations=0",
        PROGRAMS / "cluster_checks.py",
    ]
    done = subprocess.run(
        [*UNSHARE, PROGRAMS / "in_cluster.sh", *checks], env=CHILD_ENVIRONMENT, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
