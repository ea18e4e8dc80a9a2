"""Random graphs against ONNX Runtime."""

import numpy as np
import pytest
from graphs import STRUCTURES, Builder, assert_within_range, reference, tensor_for

import fragsight

# Of each output's range. With 16 bits, each of up to a dozen layers rounds its weights and its results to 11.
BOUNDS = {"fp32": 1e-4, "fp16": 5e-3}
EXECUTORS = ["fragment", "compute"]


@pytest.fixture(scope="module")
def context():
    with fragsight.Context() as shared:
        yield shared


def check(context, model, tensors=None, **options):
    with fragsight.Network(fragsight.NetworkModel(model.SerializeToString()), context=context, **options) as network:
        for tensor in tensors or [tensor_for(model)]:
            assert_within_range(network(tensor), reference(model, tensor), BOUNDS[network.precision])


def check_exactly(context, model, row):
    tensor = np.array([row], "f4")
    with fragsight.Network(fragsight.NetworkModel(model.SerializeToString()), context=context) as network:
        for found, expected in zip(network(tensor), reference(model, tensor), strict=True):
            np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize(("fuse", "precision"), [(True, "fp16"), (False, "fp32")])
@pytest.mark.parametrize("executor", EXECUTORS)
@pytest.mark.parametrize("name", STRUCTURES)
def test_structure(context, name, executor, fuse, precision):
    check(context, STRUCTURES[name](), executor=executor, fuse=fuse, precision=precision)


@pytest.mark.parametrize("executor", EXECUTORS)
def test_fusion_keeps_the_precision_of_32_bits(context, executor):
    check(context, STRUCTURES["mobilenet"](), executor=executor, precision="fp32")


@pytest.mark.parametrize("executor", EXECUTORS)
def test_sizes_may_change_from_run_to_run(context, executor):
    random = np.random.default_rng(3)
    shapes = [(2, 3, 24, 16), (3, 3, 16, 40), (2, 3, 24, 16)]
    check(
        context, STRUCTURES["yunet"](), [random.normal(size=shape).astype("f4") for shape in shapes], executor=executor
    )


@pytest.mark.parametrize("executor", EXECUTORS)
@pytest.mark.parametrize("name", ["yolox", "mediapipe"])
def test_a_model_for_one_image_runs_a_batch(context, name, executor):
    model = STRUCTURES[name]()
    tensors = [tensor_for(model, seed) for seed in range(3)]
    expected = [np.concatenate(each) for each in zip(*(reference(model, x) for x in tensors), strict=True)]
    with fragsight.Network(
        fragsight.NetworkModel(model.SerializeToString()), context=context, executor=executor
    ) as net:
        assert_within_range(net(np.concatenate(tensors)), expected, BOUNDS["fp16"])


def random_window(seed):
    """A convolution or its transpose with any geometry, and then a pooling."""
    random = np.random.default_rng(seed)

    def pair(low, high):
        return random.integers(low, high + 1, 2).tolist()

    groups = int(random.choice([1, 1, 2, 5]))
    inputs, outputs = (int(random.choice([1, 3, 8, 13])) for _ in range(2))
    g = Builder([int(random.integers(1, 3)), groups * inputs, *pair(9, 14)], seed, opset=19)
    kernel, strides = pair(1, 4), pair(1, 3)
    window = {"group": groups, "strides": strides, "dilations": pair(1, 2), "pads": pair(0, 2) + pair(0, 2)}
    if seed % 3 == 0:
        weights = g.normal(groups * inputs, outputs, *kernel)
        x = g("ConvTranspose", "x", weights, output_padding=[stride - 1 for stride in strides], **window)
    else:
        x = g("Conv", "x", g.normal(groups * outputs, inputs, *kernel), g.normal(groups * outputs), **window)
    window = {"kernel_shape": pair(2, 3), "strides": pair(1, 2), "pads": [1, 1, *pair(0, 1)], "ceil_mode": seed % 2}
    return g.model(x, g("MaxPool", x, **window), g("AveragePool", x, count_include_pad=seed // 2 % 2, **window))


@pytest.mark.parametrize("seed", range(12))
def test_any_window(context, seed):
    check(context, random_window(seed), executor=EXECUTORS[seed // 3 % 2], precision="fp32")


@pytest.mark.parametrize("executor", EXECUTORS)
def test_long_sums_outlast_a_drivers_limit_on_loops(context, executor):
    g = Builder([1, 2, 300, 301])
    flat = g("Reshape", "x", [1, -1])
    model = g.model(g("GlobalAveragePool", "x"), g("ReduceMax", flat, axes=[1]), g("ArgMin", flat, axis=1))
    check(context, model, executor=executor, precision="fp32")


@pytest.mark.parametrize("executor", EXECUTORS)
def test_a_step_that_reads_more_tensors_than_a_shader_can_is_split(context, executor):
    g = Builder([1, 8, 3, 5])
    total = g.conv("x", 8)
    for _ in range(12):
        total = g("Add", g("Mul", total, g("Sigmoid", g("Neg", total))), g.normal(1, 8, 3, 5))
    check(
        context,
        g.model(total, g("Concat", *(g("Mul", "x", g.normal(5)) for _ in range(10)), axis=3)),
        executor=executor,
    )


@pytest.mark.parametrize("executor", EXECUTORS)
def test_a_large_layer_takes_several_pixels_for_each_thread(context, executor):
    g = Builder([1, 3, 130, 126])
    check(context, g.model(g("GlobalMaxPool", g.conv(g.depthwise(g.conv("x", 24, 3), 5), 40))), executor=executor)


@pytest.mark.parametrize("scale", [1e-7, 1e6])
def test_weights_beyond_the_range_of_16_bits_keep_their_precision(context, scale):
    g = Builder([1, 8, 4, 4])
    x = g("Conv", "x", g.normal(8, 8, 1, 1, spread=scale))
    check(context, g.model(g("Div", x, scale)))


def test_the_operators_of_later_opsets(context):
    g = Builder([1, 4, 9, 8], opset=21)
    outputs = [
        g("Gelu", "x"),
        g("Gelu", "x", approximate="tanh"),
        g("Mish", "x"),
        g("GroupNormalization", "x", g.normal(4), g.normal(4), num_groups=2),
        g("LpNormalization", "x", axis=1),
        g("ReduceMean", "x", [-1, 1], keepdims=0),
        g("Split", "x", axis=2, num_outputs=2, outputs=2)[1],
        g("Pad", "x", [2, 1], "", [3], mode="wrap"),
        g("Resize", "x", "", "", [4, 3], axes=[2, 3], mode="linear", antialias=1),
        g("Resize", "x", "", "", [1, 4, 13, 11], mode="cubic", coordinate_transformation_mode="align_corners"),
    ]
    check(context, g.model(*outputs), precision="fp32")


def test_a_cast_outlasts_a_reshape(context):
    g = Builder([1, 7, 2, 2])
    places = g("Flatten", g("Cast", g("ArgMax", "x", axis=1), to=1))
    check(context, g.model(g("Div", places, 4.0)), precision="fp32")


def test_corners_are_aligned_when_a_scale_gives_no_whole_length(context):
    g = Builder([1, 1, 7, 9])
    aligned = {"coordinate_transformation_mode": "align_corners"}
    outputs = [g("Resize", "x", "", [1.0, 1.0, 1.5, 0.5], mode=mode, **aligned) for mode in ("linear", "cubic")]
    check(context, g.model(*outputs), precision="fp32")


def test_space_to_depth_has_two_orders(context):
    g = Builder([1, 2, 4, 6], opset=28)
    outputs = [g("SpaceToDepth", "x", blocksize=2, mode=mode) for mode in ("DCR", "CRD")]
    check(context, g.model(*outputs), precision="fp32")


def test_a_negative_pad_crops_before_the_rest_is_repeated(context):
    g = Builder([1, 2, 7, 6], opset=19)
    outputs = [g("Pad", "x", [3, -2, -2, 3], "", [2, 3], mode=mode) for mode in ("wrap", "reflect", "edge")]
    check(context, g.model(*outputs), precision="fp32")


def test_large_integers_divide_exactly(context):
    g = Builder([1, 4])
    whole = g("Cast", "x", to=7)
    outputs = [g(operator, whole, [[1], [4], [-7], [4099]]) for operator in ("Div", "Mod")]
    check_exactly(context, g.model(*outputs), [9_000_003, -9_000_003, 2**24 - 1, 7])


def test_integers_stay_whole(context):
    g = Builder([1, 4])
    whole = g("Cast", "x", to=7)
    outputs = [
        g("Pow", [2, 10, -3], [20, 6, 13]),
        g("Pow", whole, 3),
        g("Mul", g("ReduceMean", whole, axes=[1]), 4),
        g("Mul", g("ReduceL2", whole, axes=[1]), 10),
        g("Div", g("MatMul", whole, [[1], [2], [3], [4001]]), 4),
    ]
    check_exactly(context, g.model(*outputs), [1, -2, 3, 5])


def test_a_whole_quotient_of_floats_is_its_own_floor(context):
    # In 32 bits, 41 times its reciprocal is under 1.
    g = Builder([1, 200])
    check_exactly(context, g.model(g("Floor", g("Div", "x", 41.0))), 41 * np.arange(200))


def test_floats_have_both_remainders(context):
    g = Builder([1, 2, 4, 4], opset=28)
    outputs = [g("Mod", "x", divisor, fmod=fmod) for divisor in (0.2, -0.2) for fmod in (0, 1)]
    check(context, g.model(*outputs), precision="fp32")
