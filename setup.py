"""Requirements. They are here because the choice of Paddle is made at install time."""

import os

from setuptools import setup

# The two builds install the same module, so requiring the wrong one would overwrite the other.
paddle = "paddlepaddle-gpu" if os.environ.get("PADDLE_SAC_GPU") == "1" else "paddlepaddle"

setup(
    install_requires=[
        f"{paddle}>=2.6.2",
        "cloudpickle>=2",
        "filelock>=3.15",
        "gymnasium[box2d]>=1.2.3",
        "imageio[ffmpeg]>=2.34",
        "matplotlib>=3.7",
        "numba>=0.63",
        "numpy>=1.26",
        "psutil>=5.9",
        "pydantic>=2.10",
        "ruamel.yaml>=0.18",
        "safetensors>=0.4",
        "tqdm>=4.66",
        "visualdl>=2.5.3",
        "setuptools<81",  # Paddle 2.6 and VisualDL import it, pkg_resources included, unasked
    ]
)
