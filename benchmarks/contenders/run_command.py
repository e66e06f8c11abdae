"""paddle_sac through its command line."""

import json
import sys
from pathlib import Path

import gymnasium
from tasks import OUR_SETTINGS, make_env

from paddle_sac.cli import main

gymnasium.register("Timed-v0", make_env)
config = Path(sys.argv[2], "settings.json")
config.write_text(json.dumps(OUR_SETTINGS))
main(["train", "--env", "Timed-v0", "--config", str(config), "--run-dir", str(config.with_name("run"))])
