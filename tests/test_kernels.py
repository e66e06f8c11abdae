"""Each fast kernel against its stock-Paddle definition, in values and gradients."""

import numpy as np
import paddle
import pytest
from helpers import ROOT, python
from hypothesis import given
from hypothesis import strategies as st

from paddle_sac.kernels.bins import cross_entropy, expectation, spread_over_bins
from paddle_sac.kernels.convolution import halving_convolution
from paddle_sac.kernels.dense import Dense
from paddle_sac.kernels.dense_layout import ACTIVATIONS, UNLIMITED, DenseLayout, DropoutMasks
from paddle_sac.kernels.gaussian import squashed_gaussian
from paddle_sac.kernels.gru import gru_states
from paddle_sac.kernels.linear import FastLinears
from paddle_sac.kernels.means import mean_over_rows
from paddle_sac.kernels.options import KernelOptions
from paddle_sac.kernels.processor import HAS_AVX512, HAS_BFLOAT16
from paddle_sac.kernels.quantiles import quantile_huber_loss, sort_rows
from paddle_sac.kernels.recycling import Recycler, empty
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


@pytest.mark.parametrize("options", [FAST, STOCK], ids=["fast", "stock"])
@pytest.mark.parametrize("mean", [-20.0, -9.0, 0.3, 9.0, 20.0])
def test_log_probability_is_accurate_where_tanh_saturates(options, mean):
    """Against float64 and the closed form log(1 - tanh^2) = -2 log cosh."""
    tensors = [paddle.to_tensor([[value]], stop_gradient=False) for value in (mean, -1.0)]
    with options.applied():
        _, log_prob = squashed_gaussian(*tensors, np.float32([[0.5]]))
        by_mean, by_log_std = paddle.grad(log_prob, tensors)
    deviation = 0.5 * np.exp(-1)
    expected = -0.125 + 1 - 0.5 * np.log(2 * np.pi) + 2 * np.log(np.cosh(mean + deviation))
    slope = 2 * np.tanh(mean + deviation)
    found = log_prob.item(), by_mean.item(), by_log_std.item()
    np.testing.assert_allclose(found, (expected, slope, slope * deviation - 1), rtol=1e-5)


@given(st.integers(1, 3), st.integers(1, 40), st.integers(2, 70), seeds)
def test_head_operations_equal_their_definitions(members, rows, width, seed):
    rng = np.random.default_rng(seed)
    outputs = normal(rng, members, rows, width, scale=4)
    masses = paddle.to_tensor(rng.dirichlet(np.ones(width), rows), "float32")
    samples = paddle.to_tensor(normal(rng, rows, 7, scale=3))

    def operations(x):
        return expectation(x, -3, 9), cross_entropy(x, masses), quantile_huber_loss(x, samples)

    assert_close(*(values_and_gradients(options, operations, [outputs]) for options in (FAST, STOCK)))
    points, results = paddle.to_tensor(outputs[0]), []
    for options in (FAST, STOCK):
        with options.applied():
            results.append([spread_over_bins(points, masses, -5, 5, 11).numpy(), sort_rows(points).numpy()])
    assert_close(*results)


@given(
    st.integers(1, 20), st.integers(2, 40), st.integers(2, 19), st.integers(1, 5), st.integers(1, 40), seeds
)
def test_convolution_equals_paddles(batch, height, width, channels, filters, seed):
    rng = np.random.default_rng(seed)
    # Whole numbers and halves, so that rounding cannot put a value on the other side of the ReLU.
    images, weights = (
        normal(rng, batch, height, width, channels).round(),
        normal(rng, 16 * channels + 1, filters).round(),
    )
    weights[-1] += 0.5
    results = [
        values_and_gradients(options, lambda *tensors: [halving_convolution(*tensors)], [images, weights])
        for options in (STOCK, KernelOptions(threads=1), KernelOptions(threads=3))
    ]
    assert_close(results[1], results[0])
    assert_close(results[2], results[1], tolerance=0)


@pytest.mark.slow
@pytest.mark.skipif(not HAS_AVX512, reason="this processor already tests the narrow kernels")
def test_kernels_on_a_processor_without_avx512_or_bfloat16():
    avx2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma"}
    check = "from paddle_sac.kernels import processor, tiles; print(tiles.LANES, processor.HAS_BFLOAT16)"
    assert python("-c", check, **avx2).stdout.split() == ["8", "False"]
    python(
        "-m", "pytest", "-m", "not slow", "-p", "no:cacheprovider", ROOT / "tests" / "test_kernels.py", **avx2
    )


@given(st.integers(1, 150), st.integers(1, 150), st.integers(1, 150), st.booleans(), st.booleans())
def test_rerouted_linear_layers_equal_paddles(rows, fan_in, fan_out, frozen, biased):
    paddle.seed(0)
    model = paddle.nn.Sequential(paddle.nn.Linear(fan_in, fan_out, bias_attr=None if biased else False))
    model[0].weight.stop_gradient = frozen
    x = paddle.randn([rows, fan_in])
    x.stop_gradient = False

    def results():
        outputs, sources = model(x), [each for each in (x, *model.parameters()) if not each.stop_gradient]
        return [each.numpy() for each in (outputs, *paddle.grad(outputs.sin().sum(), sources))]

    with FastLinears(model):
        rerouted = results()
    assert "forward" not in vars(model[0])
    assert_close(rerouted, results())


@given(st.lists(st.integers(1, 40), min_size=2, max_size=3), seeds)
def test_the_mean_over_rows_equals_numpys(shape, seed):
    values = normal(np.random.default_rng(seed), *shape)
    for options in (FAST, STOCK):
        with options.applied():
            mean = mean_over_rows(paddle.to_tensor(values), plus=0.25)
        assert_close([mean.numpy()], [values.mean(-2).sum() + 0.25])


def test_a_recycler_reuses_memory_by_position_and_only_in_its_block():
    def addresses(recycler, *shapes):
        with recycler:
            alive.extend(empty(shape) for shape in shapes)
        return [tensor.data_ptr() for tensor in alive[-len(shapes) :]]

    alive, on, off = [], Recycler(), Recycler(on=False)
    first, second = addresses(on, [3], [3]), addresses(on, [3], [4])
    assert first[0] == second[0]
    assert len({*first, *second, empty([3]).data_ptr()}) == 4
    assert alive[-1].shape == [4]
    assert addresses(off, [3]) != addresses(off, [3])


@given(st.integers(1, 40), st.integers(1, 20), st.integers(1, 70), st.booleans(), seeds)
def test_the_gru_equals_paddles(steps, sequences, units, continued, seed):
    rng, layer = np.random.default_rng(seed), paddle.nn.GRU(units, units, time_major=True)
    for weights in layer.parameters():
        weights.set_value(normal(rng, *weights.shape, scale=units**-0.5))
    inputs, mix = (paddle.to_tensor(normal(rng, steps, sequences, units)) for _ in range(2))
    first = paddle.to_tensor(normal(rng, 1, sequences, units)) if continued else None
    inputs.stop_gradient = False

    def run(options):
        with options.applied():
            states = gru_states(layer, inputs, first)
            gradients = paddle.grad((states * mix).sum(), [inputs, *layer.parameters()])
        return [tensor.numpy() for tensor in (states, *gradients)]

    assert_close(run(FAST), run(STOCK))
