"""paddle_sac through train(), or a loaded model's predict."""

import sys

from tasks import CASE, OUR_SETTINGS, make_env, report_constant, time_calls

from paddle_sac import Config, load, train
from paddle_sac.training.learner import Learner

budget = {"steps": 1} if CASE.get("predict") or CASE.get("replay_bytes") else {}
train(Config(**OUR_SETTINGS | budget, quiet=True, run_dir=sys.argv[2]), make_env)
agent, obs = load(sys.argv[2]), make_env().reset(seed=0)[0]
if CASE.get("replay_bytes"):
    report_constant(Learner(agent).replay.row_bytes)
time_calls(lambda: agent.predict(obs))
