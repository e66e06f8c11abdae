"""Play the observations in each folder under the argument through its policy, with no paddle_sac."""

import json
import sys
from pathlib import Path

import numpy as np
from paddle import inference


def paddle_inference(folder):
    program = next(path for name in ("policy.json", "policy.pdmodel") if (path := folder / name).exists())
    predictor = inference.create_predictor(inference.Config(str(program), str(folder / "policy.pdiparams")))

    def run(inputs):
        for name, values in inputs.items():
            predictor.get_input_handle(name).copy_from_cpu(values)
        predictor.run()
        return [predictor.get_output_handle(name).copy_to_cpu() for name in predictor.get_output_names()]

    return run, json.loads((folder / "policy.inputs.json").read_text()).get("state", {}).get("shape")


def onnx_runtime(folder):
    import onnxruntime

    session = onnxruntime.InferenceSession(folder / "policy.onnx")
    state_shape = {each.name: each.shape for each in session.get_inputs()}.get("state")
    return lambda inputs: session.run(["action", "next_state"][: 1 + bool(state_shape)], inputs), state_shape


for folder in Path(sys.argv[1]).iterdir():
    recorded = dict(np.load(folder / "observations.npz"))
    steps, batch = next(iter(recorded.values())).shape[:2]
    for runtime in (paddle_inference, onnx_runtime)[: 1 + (folder / "policy.onnx").exists()]:
        run, state_shape = runtime(folder)
        for rows in (batch, 1):
            actions, state = [], [np.zeros((rows, state_shape[1]), np.float32)] if state_shape else []
            for step in range(steps):
                inputs = {name: values[step, :rows].copy() for name, values in recorded.items()}
                action, *state = run(inputs | dict(zip(["state"], state, strict=False)))
                actions.append(action)
            np.save(folder / f"{runtime.__name__}-{rows}.npy", actions)
assert "paddle_sac" not in sys.modules
