"""A policy as files that run without this package: a static Paddle program, and ONNX."""

import json
import re
import subprocess
import sys
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import paddle
from paddle.static import InputSpec

from paddle_sac.agent.deployed import DeployedPolicy
from paddle_sac.envs.observations import Leaf
from paddle_sac.errors import UserError, extra_module
from paddle_sac.files import make_parent, write_atomically
from paddle_sac.model.layer import traceable

if TYPE_CHECKING:
    from paddle_sac.agent.agent import Agent

_PROGRAM_SUFFIXES = (".json", ".pdmodel")  # Paddle 3's, and Paddle 2's
_ONNX_OPSET = 17  # the first with LayerNormalization
_INPUT_TYPES = {"float32", "float64", "uint8", "int8", "int32", "int64"}  # those that both runtimes take


class _Program(paddle.nn.Layer):
    def __init__(self, policy: DeployedPolicy, model: Any) -> None:
        super().__init__()
        self.model = model
        # Shapes decide every branch, so running the code traces it. Paddle need not rewrite its source.
        self._traced = paddle.jit.not_to_static(lambda inputs: policy(*inputs))

    def forward(self, inputs: list[Any]) -> Any:
        return self._traced(inputs)


def _inputs(leaves: list[Leaf], state_size: int) -> dict[str, dict[str, Any]]:
    """Each input's shape and type, by name."""
    inputs = {}
    for leaf in leaves:
        name = ".".join(["obs", *(re.sub(r"\W", "_", str(key)) for key in leaf.path)])
        if name in inputs:
            raise UserError(f"two keys of the observation would both be exported as {name}. Rename one.")
        dtype = leaf.space.dtype.name
        inputs[name] = {
            "shape": [-1, *leaf.space.shape],
            "dtype": dtype if dtype in _INPUT_TYPES else "float32",
        }
    return inputs | ({"state": {"shape": [-1, state_size], "dtype": "float32"}} if state_size else {})


def export(agent: "Agent", prefix: Path, onnx: bool) -> list[Path]:
    if prefix.is_dir():
        raise UserError(f"{prefix} is a directory. Give a path with no suffix, such as {prefix / 'policy'}.")
    if onnx:
        extra_module("onnx", "onnx")
    policy = DeployedPolicy(agent)
    inputs = _inputs(agent.observations.leaves, policy.state_size)
    specs = [InputSpec(name=name, **form) for name, form in inputs.items()]

    with TemporaryDirectory() as scratch:
        with warnings.catch_warnings(action="ignore"), agent.evaluating(), traceable(agent.alg.model):
            program = _Program(policy, agent.alg.model)
            paddle.jit.save(paddle.jit.to_static(program, [specs], full_graph=True), f"{scratch}/policy")
        weights = Path(scratch, "policy.pdiparams")
        (graph,) = (path for path in Path(scratch).iterdir() if path.suffix in _PROGRAM_SUFFIXES)
        contents = {path.suffix: path.read_bytes() for path in (graph, weights)}
        if onnx:
            contents[".onnx"] = _to_onnx(graph, weights)
    contents[".inputs.json"] = json.dumps(inputs).encode()  # Paddle Inference does not tell their shapes

    make_parent(prefix)
    files = {prefix.with_name(prefix.name + suffix): data for suffix, data in contents.items()}
    for path, data in files.items():
        write_atomically(path, data)
    return list(files)


def _to_onnx(graph: Path, weights: Path) -> bytes:
    """The converter gets a process of its own, as it aborts on an operation that it does not know."""
    converted = graph.with_suffix(".onnx")
    options = {
        "model_dir": graph.parent,
        "model_filename": graph.name,
        "params_filename": weights.name,
        "save_file": converted,
        "opset_version": _ONNX_OPSET,
        "optimize_tool": "None",  # the default one installs packages
    }
    command = [sys.executable, "-m", "paddle2onnx.command", *(f"--{k}={v}" for k, v in options.items())]
    said = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout
    if not converted.is_file():
        reason = next((line for line in said.splitlines() if re.search(r"ERROR|Error:", line)), said[-200:])
        raise UserError(f"paddle2onnx could not convert this policy: {reason.strip()}")
    model = extra_module("onnx", "onnx").load(converted)
    names = dict(zip([output.name for output in model.graph.output], ["action", "next_state"], strict=False))
    for node in model.graph.node:
        node.input[:], node.output[:] = (
            [names.get(n, n) for n in side] for side in (node.input, node.output)
        )
    for output in model.graph.output:
        output.name = names[output.name]
    return bytes(model.SerializeToString())
