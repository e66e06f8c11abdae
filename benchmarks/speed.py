"""Steps per second beside SBX, Stable-Baselines3 and PARL. Run it on an idle machine.

A case's contenders are all started, then take turns; each figure is the median of its turns,
and each ratio the median of the rounds' ratios.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
from contextlib import ExitStack

from peers import HERE, python_of, unpinned_environment

# Name: (the peer's environment, script, what it adds to the case).
CONTENDERS = {
    "ours": (None, "ours", {}),
    "ours, float32": (None, "ours", {"ours": {"precision": "float32"}}),
    "our command": (None, "command", {}),
    "SBX": ("baselines", "baselines", {"library": "sbx"}),
    "SBX, 16 a call": ("baselines", "baselines", {"library": "sbx", "updates_per_call": 16}),
    "SB3": ("baselines", "baselines", {"library": "stable_baselines3"}),
    "our SAC in a PARL agent": (None, "parl_agent", {"library": "paddle_sac"}),
    "our SAC and Model in a PARL agent": (None, "parl_agent", {"library": "paddle_sac", "our_model": True}),
    "PARL": ("parl", "parl_agent", {"library": "parl.algorithms"}),
    "peak GFLOP/s": (None, "peak", {}),
}
# Timed alone, each on the paper preset. The first few belong to the algorithm, and the rest to a run.
ALGORITHM_FEATURES = {
    "SiLU": {"ours": {"activation": "silu"}},
    "categorical head": {"ours": {"critic_head": "categorical", "v_min": -300, "v_max": 300}},
    "two-hot head": {"ours": {"critic_head": "two_hot"}},
    "quantile head": {"ours": {"critic_head": "quantile"}},
    "discrete actions": {"env": "LunarLander-v3"},
}
FEATURES = ALGORITHM_FEATURES | {
    "Dict observations": {"env": "tests.tasks:Cue-v0"},
    "recurrent": {"ours": {"recurrent": True}},
    "hindsight": {"env": "tests.tasks:GoalReach-v0"},
    "prioritized": {"ours": {"prioritized": True}},
    "correlated noise": {"ours": {"noise_correlation": 0.9}},
    "curiosity": {"ours": {"curiosity": 0.1}},
}
FEATURES_BY_INTERFACE = {
    "train": ({}, FEATURES),
    "command": ({"script": "command"}, FEATURES),
    "parl-agent": ({"script": "parl_agent", "library": "paddle_sac", "our_model": True}, ALGORITHM_FEATURES),
}
CONTENDERS |= {name: (None, "ours", extra) for name, extra in FEATURES.items()}
CAR_RACING = {"env": "CarRacing-v3", "peer": {"policy": "CnnPolicy", "buffer_size": 100_000}}
BASE = {"env": "LunarLanderContinuous-v3", "width": 256, "batch": 256, "cores": 2, "settle": 100}
BESIDE_SBX = ["ours", "ours, float32", "SBX", "SBX, 16 a call"]
EACH_INTERFACE = [
    "ours",
    "our command",
    "SBX",
    "our SAC and Model in a PARL agent",
    "our SAC in a PARL agent",
    "PARL",
]
UNTUNED = {"small": {"width": 40, "batch": 48}, "large": {"width": 400, "batch": 608, "settle": 10}}
DROQ_NETWORK = {"dropout_rate": 0.01, "layer_norm": True}


CASES = {
    "paper": ({}, [*BESIDE_SBX, "SB3", "peak GFLOP/s"]),
    "narrow": ({"width": 64, "batch": 128}, BESIDE_SBX),
    "wide": ({"width": 1024, "settle": 20}, [*BESIDE_SBX, "peak GFLOP/s"]),
    "humanoid": ({"env": "HumanoidSized-v0"}, BESIDE_SBX),
    "one-core": ({"cores": 1}, BESIDE_SBX),
    "parl-agent": ({"settle": 20}, ["our SAC in a PARL agent", "PARL"]),
    **{size: (case, EACH_INTERFACE) for size, case in UNTUNED.items()},
    "predict": ({"predict": True, "ours": {"normalize_obs": True}}, ["ours", "SB3"]),
    "tqc": (
        {"ours": {"critic_head": "quantile", "actor_q": "mean"}, "peer": {"algorithm": "TQC"}},
        ["ours", "ours, float32", "SBX"],
    ),
    "droq": (
        {
            "settle": 10,
            "ours": {"preset": "droq"},
            "peer": {"gradient_steps": 20, "policy_delay": 20, "policy_kwargs": DROQ_NETWORK},
        },
        ["ours", "ours, float32", "SBX"],
    ),
    "layer-norm": (
        {"ours": {"critic_layer_norm": True}, "peer": {"policy_kwargs": {"layer_norm": True}}},
        ["ours", "ours, float32", "SBX"],
    ),
    **{
        f"features-{size}-{interface}": (case | how, ["ours", *features])
        for size, case in UNTUNED.items()
        for interface, (how, features) in FEATURES_BY_INTERFACE.items()
    },
    "pixels": (CAR_RACING | {"settle": 3}, ["ours", "SB3"]),
    "replay-bytes": (CAR_RACING | {"replay_bytes": True}, ["ours", "SB3"]),
}


class Contender:
    def __init__(self, name, case, scratch):
        peer, script, extra = CONTENDERS[name]
        case = case | extra | {"ours": case.get("ours", {}) | extra.get("ours", {})}
        script = case.get("script", script)
        self._log = tempfile.TemporaryFile("w+")  # noqa: SIM115 - lives as long as the process
        self.process = subprocess.Popen(
            [python_of(peer), HERE / "contenders" / f"run_{script}.py", json.dumps(case), scratch],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            text=True,
            env=unpinned_environment() | {"PYTHONPATH": str(HERE.parent)},
        )

    def result(self):
        for line in self.process.stdout:
            if line.startswith("RESULT "):
                return float(line.split()[1])
        self._log.seek(0)
        raise RuntimeError(f"{self.process.args[1]} failed:\n{self._log.read()}")

    def turn(self, seconds):
        print(seconds, file=self.process.stdin, flush=True)
        return self.result()


def measure(case, names, turns, seconds):
    """Each contender's rates, one a turn."""
    with ExitStack() as stack:
        contenders = {}
        for name in names:
            contenders[name] = Contender(
                name, BASE | case, stack.enter_context(tempfile.TemporaryDirectory())
            )
            stack.enter_context(contenders[name].process)
        for contender in contenders.values():
            contender.result()
        rounds = [
            {name: contender.turn(seconds) for name, contender in contenders.items()} for _ in range(turns)
        ]
    return {name: [each[name] for each in rounds] for name in names}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"Of: {', '.join(CASES)}. By default all.")
    parser.add_argument("--turns", type=int, default=7)
    parser.add_argument("--seconds", type=float, default=0.5, help="Length of a turn.")
    arguments = parser.parse_args()
    print("| Case | Contender | Median | Range | First row / this |\n|---|---|---|---|---|")
    for label in arguments.cases or CASES:
        rates = measure(*CASES[label], arguments.turns, arguments.seconds)
        first = next(iter(rates.values()))
        for name, values in rates.items():
            median = statistics.median(values)
            lead = statistics.median(ours / theirs for ours, theirs in zip(first, values, strict=True))
            print(
                f"| {label} | {name} | {median:.1f} | {min(values):.0f} to {max(values):.0f} | {lead:.2f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
