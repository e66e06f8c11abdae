"""The peers' virtual environments, made on first use."""

import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
_GYMNASIUM = "gymnasium[box2d]==1.4.0"
_INSTALLS = {
    # SBX is built on Stable-Baselines3, so they share one.
    "baselines": [["torch==2.13.0", "stable-baselines3==2.9.2", "sbx-rl==0.28.0", _GYMNASIUM]],
    "parl": [
        ["paddlepaddle==3.3.1", _GYMNASIUM, "-r", HERE.parent / "requirements" / "parl.txt"],
        ["--no-deps", "parl==2.2.1"],
    ],
}


def unpinned_environment():
    """Some machines pin OpenBLAS to an older instruction set; no contender is held to that."""
    return {key: value for key, value in os.environ.items() if not key.startswith("OPENBLAS_")}


def python_of(peer):
    """The interpreter that has `peer` installed; ours for None."""
    if peer is None:
        return Path(sys.executable)
    home = HERE / ".envs" / peer
    python, ready = home / "bin" / "python", home / "ready"
    if not ready.exists():
        print(f"Installing {peer} in {home}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
        for arguments in _INSTALLS[peer]:
            subprocess.run([python, "-m", "pip", "install", "--quiet", *arguments], check=True)
        ready.touch()
    return python
