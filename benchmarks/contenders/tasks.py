"""The tasks of the speed benchmark, and the stopwatch that every contender is timed by."""

import json
import os
import sys
import time

import gymnasium
import numpy as np

WARMUP_STEPS = 300
CASE = json.loads(sys.argv[1])
OUR_SETTINGS = {
    "preset": "paper",
    "hidden_sizes": [CASE["width"]] * 2,
    "batch_size": CASE["batch"],
    "warmup_steps": WARMUP_STEPS,
    "eval_every": 0,
    "steps": 10**9,
} | CASE.get("ours", {})
os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: CASE["cores"]])


class HumanoidSized(gymnasium.Env):
    """Humanoid's spaces with no physics, so that the learner is all that is timed."""

    observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (348,), np.float32)
    action_space = gymnasium.spaces.Box(-1, 1, (17,), np.float32)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self._observe(), {}

    def step(self, action):
        return self._observe(), -float(np.square(action).mean()), False, False, {}

    def _observe(self):
        return self.np_random.standard_normal(self.observation_space.shape, np.float32)


gymnasium.register("HumanoidSized-v0", HumanoidSized, max_episode_steps=1000)


def report(value):
    """Answer the benchmark, then wait for the next turn. Gives the turn's length in seconds."""
    print(f"\nRESULT {value}", flush=True)
    line = sys.stdin.readline()
    if not line:
        os._exit(0)
    return float(line)


class Turns:
    """Counts calls a second. Between turns it blocks, so that the contenders interleave."""

    def __init__(self, untimed, granule):
        self._count, self._granule = -untimed, granule
        self._start = self._length = None

    def tick(self):
        self._count += 1
        if self._count < 0 or self._count % self._granule:
            return
        elapsed = self._start and time.perf_counter() - self._start
        if not self._start or elapsed > self._length:
            self._length = report(self._count / elapsed if elapsed else 0)
            self._count, self._start = 0, time.perf_counter()


class Stopwatch(gymnasium.Wrapper):
    def __init__(self, env):
        super().__init__(env)
        self._turns = Turns(WARMUP_STEPS + CASE["settle"], granule=CASE.get("updates_per_call", 1))

    def step(self, action):
        self._turns.tick()
        return self.env.step(action)


def make_env():
    return Stopwatch(gymnasium.make(CASE["env"]))


def time_calls(function):
    turns = Turns(untimed=100, granule=20)
    while True:
        turns.tick()
        function()


def report_constant(value):
    while True:
        report(value)
