"""Stable-Baselines3 or SBX, which share an interface."""

import importlib

from tasks import CASE, WARMUP_STEPS, make_env, report_constant, time_calls

options = dict(CASE.get("peer", {}))
algorithm = getattr(importlib.import_module(CASE["library"]), options.pop("algorithm", "SAC"))
policy_kwargs = {"net_arch": [CASE["width"]] * 2} | options.pop("policy_kwargs", {})
per_call = CASE.get("updates_per_call", 1)
settings = {
    "policy": "MlpPolicy",
    "learning_rate": 3e-4,
    "batch_size": CASE["batch"],
    "learning_starts": WARMUP_STEPS,
    "train_freq": per_call,
    "gradient_steps": per_call,
    "policy_kwargs": policy_kwargs,
    "device": "cpu",
    "seed": 0,
}
model = algorithm(env=make_env(), **settings | options)
if CASE.get("replay_bytes"):
    arrays = [value for value in vars(model.replay_buffer).values() if hasattr(value, "nbytes")]
    report_constant(sum(array.nbytes for array in arrays) / model.replay_buffer.buffer_size)
if CASE.get("predict"):
    obs = make_env().reset(seed=0)[0]
    time_calls(lambda: model.predict(obs, deterministic=True))
model.learn(10**9)
