"""paddle_sac through train(), or a loaded model's predict."""

import sys

from tasks import CASE, WARMUP_STEPS, make_env, report_constant, time_calls

from paddle_sac import Config, load, train
from paddle_sac.training.learner import Learner

settings = {
    "preset": "paper",
    "hidden_sizes": [CASE["width"]] * 2,
    "batch_size": CASE["batch"],
    "warmup_steps": WARMUP_STEPS,
    "eval_every": 0,
    "quiet": True,
    "run_dir": sys.argv[2],
    "steps": 1 if CASE.get("predict") or CASE.get("replay_bytes") else 10**9,
}
train(Config(**settings | CASE.get("ours", {})), make_env)
agent, obs = load(sys.argv[2]), make_env().reset(seed=0)[0]
if CASE.get("replay_bytes"):
    report_constant(Learner(agent).replay.row_bytes)
time_calls(lambda: agent.predict(obs))
