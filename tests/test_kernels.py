"""Each fast kernel against its stock-Paddle definition, in values and gradients."""

import numpy as np
import paddle
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paddle_sac.kernels.dense import Dense
from paddle_sac.kernels.dense_layout import ACTIVATIONS, UNLIMITED, DenseLayout, DropoutMasks
from paddle_sac.kernels.gaussian import squashed_gaussian
from paddle_sac.kernels.options import KernelOptions
from paddle_sac.kernels.processor import HAS_BFLOAT16
from paddle_sac.kernels.updates import AdamStep, adam_update, blend

STOCK, FAST = KernelOptions(fast=False), KernelOptions()
seeds = st.integers(0, 2**32)


def normal(rng, *shape, scale=1.0):
    return (scale * rng.standard_normal(shape)).astype(np.float32)


def values_and_gradients(options, operation, arrays, wanted=None, silent_rows=0.0):
    """The outputs, then the gradients of a fixed random mix of them."""
    wanted = wanted or [True] * len(arrays)
    tensors = [
        paddle.to_tensor(array, stop_gradient=not want) for array, want in zip(arrays, wanted, strict=True)
    ]
    rng = np.random.default_rng(0)
    with options.applied():
        outputs = operation(*tensors)
        heard = (rng.random([*outputs[0].shape[:-1], 1]) >= silent_rows).astype(np.float32)
        loss = sum(
            (output * paddle.to_tensor(normal(rng, *output.shape) * heard)).sum() for output in outputs
        )
        gradients = paddle.grad(loss, [tensor for tensor in tensors if not tensor.stop_gradient])
    return [tensor.numpy() for tensor in (*outputs, *gradients)]


def assert_close(actual, expected, tolerance=1e-4):
    for got, want in zip(actual, expected, strict=True):
        assert got.shape == want.shape
        np.testing.assert_allclose(got, want, rtol=0, atol=tolerance * max(1.0, np.abs(want).max()))


def dense_case(layout, rows, seed=0, dropout=False):
    rng = np.random.default_rng(seed)
    weights = normal(rng, *layout.weights_shape, scale=max(layout.hidden, default=4) ** -0.5)
    masks = None
    if dropout:
        table = (rng.random(1000) > 0.2).astype(np.float32) * 1.25
        masks = DropoutMasks(table, rng.integers(0, 500, (len(layout.hidden), layout.members or 1, rows)))
    operation = Dense(layout)
    arrays = [weights, *(normal(rng, rows, width) for width in layout.inputs)]
    return (lambda weights, *inputs: operation(weights, inputs, masks)), arrays


sides = st.lists(st.integers(1, 40), min_size=1, max_size=2).map(tuple)
layouts = st.builds(
    DenseLayout,
    inputs=sides,
    hidden=st.lists(st.integers(5, 70), max_size=5).map(tuple),
    outputs=sides,
    members=st.none() | st.integers(1, 10),
    activation=st.sampled_from(ACTIVATIONS),
    layer_norm=st.booleans(),
    second_output_range=st.sampled_from([UNLIMITED, (-0.5, 0.3)]),
)


@given(layouts, st.integers(1, 70), seeds, st.booleans(), st.integers(1, 7), st.sampled_from([0, 0.5, 1]))
def test_dense_equals_its_definition(layout, rows, seed, dropout, wanted_bits, silent_rows):
    operation, arrays = dense_case(layout, rows, seed, dropout)
    wanted = [bool(wanted_bits >> bit & 1) for bit in range(len(arrays))]
    wanted[-1] |= not any(wanted)
    fast, stock = (
        values_and_gradients(options, operation, arrays, wanted, silent_rows) for options in (FAST, STOCK)
    )
    assert_close(fast, stock, 1e-3)


def test_dense_equals_paddles_own_layers():
    paddle.seed(0)
    nn = paddle.nn
    layers = nn.Sequential(
        nn.Linear(5, 9), nn.LayerNorm(9), nn.Silu(), nn.Linear(9, 7), nn.LayerNorm(7), nn.Silu()
    )
    for parameter in layers.parameters():
        parameter.set_value(paddle.randn(parameter.shape))
    weights = paddle.concat([parameter.flatten() for parameter in layers.parameters()]).unsqueeze(0)
    operation, x = (
        Dense(DenseLayout((5,), (9, 7), (), activation="silu", layer_norm=True)),
        paddle.randn([6, 5]),
    )
    for options in (FAST, STOCK):
        with options.applied():
            results = [operation(weights, [x])[0].numpy(), operation.infer(weights, x.numpy())]
        assert_close(results, [layers(x).numpy()] * 2)


@pytest.mark.parametrize("members", [None, 2, 3])
@pytest.mark.parametrize("bfloat16", {False, HAS_BFLOAT16})
def test_threads_never_change_a_bit(members, bfloat16):
    layout = DenseLayout((9, 3), (131, 257), (2,), members, "silu", layer_norm=True)
    case = dense_case(layout, rows=101)
    one, *others = (
        values_and_gradients(KernelOptions(True, threads, bfloat16), *case) for threads in (1, 2, 5)
    )
    for other in others:
        assert_close(other, one, tolerance=0)


@pytest.mark.skipif(not HAS_BFLOAT16, reason="needs a processor with bfloat16")
def test_bfloat16_rounds_and_stays_close():
    case = dense_case(DenseLayout((9, 3), (131, 257, 128), (2,), 2, "tanh"), rows=77)
    rounded, exact = (
        values_and_gradients(options, *case) for options in (KernelOptions(bfloat16=True), STOCK)
    )
    assert_close(rounded, exact, 2e-2)
    assert np.abs(rounded[0] - exact[0]).max() > 1e-5


def test_a_wrong_shape_never_reaches_a_kernel():
    layout = DenseLayout((3, 2), (8,), (1,))
    weights, operation = paddle.zeros(layout.weights_shape), Dense(layout)
    for shapes in ([[4, 3], [5, 2]], [[4, 2], [4, 2]], [[3], [2]]):
        with pytest.raises(ValueError, match="shape"):
            operation(weights, [paddle.zeros(shape) for shape in shapes])


def test_strided_inputs_are_read_correctly():
    operation, (weights, x) = dense_case(DenseLayout((3,), (8,), (2,)), rows=6)
    weights, wide = paddle.to_tensor(weights), paddle.to_tensor(np.hstack([x, x]))
    expected = operation(weights, paddle.to_tensor(x))[0].numpy()
    assert_close([operation(weights, wide[:, 3:])[0].numpy()], [expected])
    assert_close([operation(weights, paddle.to_tensor(x)[2:])[0].numpy()], [expected[2:]])


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("rows", [1, 9])
def test_nan_is_never_hidden(activation, rows):
    operation, (weights, x) = dense_case(DenseLayout((3,), (8, 8), (1,), activation=activation), rows)
    x[0, 0] = np.nan
    assert np.isnan(operation(paddle.to_tensor(weights), paddle.to_tensor(x))[0].numpy()[0]).all()


@given(st.integers(1, 50), st.integers(1, 20), seeds)
def test_squashed_gaussian_equals_its_definition(rows, width, seed):
    rng = np.random.default_rng(seed)
    mean, log_std, noise = (normal(rng, rows, width, scale=scale) for scale in (3, 1, 1))

    def draw(mean, log_std):
        return squashed_gaussian(mean, log_std, noise)

    assert_close(*(values_and_gradients(options, draw, [mean, log_std]) for options in (FAST, STOCK)))


@given(st.sampled_from([1, 37, 70_001]), seeds, st.sampled_from([0.5, np.inf]))
def test_adam_and_blend_equal_their_definitions(size, seed, limit):
    def run(options):
        rng = np.random.default_rng(seed)
        weights, gradient, mean, target = (paddle.to_tensor(normal(rng, size)) for _ in range(4))
        square = paddle.to_tensor(normal(rng, size) ** 2)
        with options.applied():
            adam_update(weights, gradient, mean, square, AdamStep(0.01, 0.9, 0.99, 1e-8, 0.7, limit))
            blend(target, weights, 0.9)
        return [tensor.numpy() for tensor in (weights, mean, square, target)]

    assert_close(run(FAST), run(STOCK), 1e-6)
