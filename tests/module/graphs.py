"""Seeded random graphs with the structures of published networks."""

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper


class Builder:
    """Makes an ONNX model, and keeps count of each tensor's channels."""

    def __init__(self, shape, seed=1, opset=17):
        self.random, self.opset, self.shape = np.random.default_rng(seed), opset, shape
        self.nodes, self.weights, self.channels = [], [], {"x": shape[1]}

    def constant(self, value):
        if isinstance(value, str):
            return value
        array = np.asarray(value)
        name = f"w{len(self.weights)}"
        self.weights.append(numpy_helper.from_array(array.astype("f4" if array.dtype.kind == "f" else "i8"), name))
        return name

    def __call__(self, operator, *inputs, channels=None, outputs=1, **attributes):
        names = [f"/{operator}{len(self.nodes)}/{i}" for i in range(outputs)]
        self.nodes.append(helper.make_node(operator, [self.constant(each) for each in inputs], names, **attributes))
        self.channels |= dict.fromkeys(names, channels or self.channels.get(self.constant_name(inputs)))
        return names[0] if outputs == 1 else names

    @staticmethod
    def constant_name(inputs):
        return inputs[0] if inputs and isinstance(inputs[0], str) else ""

    def normal(self, *shape, spread=1.0):
        return self.random.normal(0, spread, shape)

    def conv(self, x, channels, kernel=1, stride=1, groups=1, activation=None, dilation=1, pads=None):
        inputs = self.channels[x] // groups
        weights = self.normal(channels, inputs, kernel, kernel, spread=(1.7 / (inputs * kernel**2)) ** 0.5)
        window = {"strides": [stride] * 2, "dilations": [dilation] * 2, "pads": pads or [kernel // 2 * dilation] * 4}
        y = self("Conv", x, weights, self.normal(channels, spread=0.2), channels=channels, group=groups, **window)
        return self.activate(y, activation)

    def depthwise(self, x, kernel=3, stride=1, **more):
        return self.conv(x, self.channels[x], kernel, stride, self.channels[x], **more)

    def activate(self, x, activation):
        if activation == "Silu":
            return self("Mul", x, self("Sigmoid", x))
        if activation == "Relu6":
            return self("Clip", x, 0.0, 6.0)
        return self(activation, x) if activation else x

    def batch_norm(self, x):
        count = self.channels[x]
        scale, variance = self.random.uniform(0.5, 1.5, (2, count))
        return self("BatchNormalization", x, scale, self.normal(count, spread=0.2), self.normal(count), variance)

    def concat(self, *parts):
        return self("Concat", *parts, axis=1, channels=sum(self.channels[part] for part in parts))

    def halves(self, x):
        half = self.channels[x] // 2
        return self("Split", x, [half, half], axis=1, outputs=2, channels=half)

    def pool(self, x, kernel, stride=1, pad=0, operator="MaxPool", **more):
        return self(operator, x, kernel_shape=[kernel] * 2, strides=[stride] * 2, pads=[pad] * 4, **more)

    def doubled(self, x, mode="nearest", mapping="asymmetric"):
        settings = {"mode": mode, "coordinate_transformation_mode": mapping, "nearest_mode": "floor"}
        return self("Resize", x, "", [1.0, 1.0, 2.0, 2.0], **settings)

    def model(self, *outputs, shape=None):
        described = [helper.make_tensor_value_info("x", TensorProto.FLOAT, shape or self.shape)]
        results = [helper.make_empty_tensor_value_info(name) for name in outputs]
        graph = helper.make_graph(self.nodes, "random", described, results, self.weights)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", self.opset)], ir_version=8)


def reference(model, *tensors):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level, options.intra_op_num_threads = 3, 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return session.run(None, {each.name: tensor for each, tensor in zip(session.get_inputs(), tensors, strict=True)})


def assert_within_range(found, expected, share):
    assert [each.shape for each in found] == [each.shape for each in expected]
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=share * max(np.ptp(theirs), np.abs(theirs).max()))


def yolox():
    g = Builder([1, 3, 28, 36])
    x = g.concat(*(g("Slice", "x", [top, left], [2**62] * 2, [2, 3], [2, 2]) for left in (0, 1) for top in (0, 1)))
    x = g.conv(x, 16, 3, activation="Silu")
    left, right = g.conv(x, 16, activation="Silu"), g.conv(x, 16, activation="Silu")
    left = g("Add", g.conv(g.depthwise(left, activation="Silu"), 16, activation="Silu"), left)
    fine = g.conv(g.concat(left, right), 16, activation="Silu")
    x = g.conv(g.depthwise(fine, stride=2, activation="Silu"), 16, activation="Silu")
    coarse = g.conv(g.concat(x, g.pool(x, 5, pad=2), g.pool(x, 9, pad=4)), 16, activation="Silu")
    fine = g.conv(g.concat(g.doubled(coarse), fine), 16, activation="Silu")
    heads = [g.concat(g.conv(x, 4), g.conv(x, 3, activation="Sigmoid")) for x in (fine, coarse)]
    rows = g("Concat", *(g("Reshape", head, [1, 7, -1]) for head in heads), axis=2)
    return g.model(g("Transpose", rows, perm=[0, 2, 1]))


def yolo11():
    """It has the attention block, and the decoding of distributions into boxes."""
    g = Builder([1, 3, 12, 20])
    kept, x = g.halves(g.conv("x", 32, 3, 2, activation="Silu"))
    x = g.concat(kept, g("Add", g.conv(x, 16, 3, activation="Silu"), x))
    heads = g("Reshape", g.conv(x, 32), [1, 2, 16, 60])
    query, key, value = g("Split", heads, [4, 4, 8], axis=2, outputs=3)
    attention = g("Softmax", g("Mul", g("MatMul", g("Transpose", query, perm=[0, 1, 3, 2]), key), 0.5), axis=-1)
    x = g("Reshape", g("MatMul", value, g("Transpose", attention, perm=[0, 1, 3, 2])), [1, 16, 6, 10], channels=16)
    sides, scores = g("Split", g("Reshape", g.conv(x, 35), [1, 35, -1]), [32, 3], axis=1, outputs=2)
    bins = g("Softmax", g("Transpose", g("Reshape", sides, [1, 4, 8, 60]), perm=[0, 2, 1, 3]), axis=1)
    sides = g("Reshape", g("Conv", bins, np.arange(8.0).reshape(1, 8, 1, 1)), [1, 4, 60])
    anchors = g.random.uniform(0, 80, (1, 2, 60))
    first, last = (
        g("Sub", anchors, g("Slice", sides, [0], [2], [1])),
        g("Add", anchors, g("Slice", sides, [2], [4], [1])),
    )
    boxes = g(
        "Mul", g("Concat", g("Div", g("Add", first, last), 2.0), g("Sub", last, first), axis=1), np.full((1, 60), 8.0)
    )
    return g.model(boxes, g("Sigmoid", scores))


def nanodet():
    """Its shuffles have channels that are no multiple of eight."""
    g = Builder([1, 3, 18, 14])
    x = g.pool(g.conv("x", 20, 3, activation="LeakyRelu"), 3, 2, 1)
    for _ in range(2):
        kept, x = g.halves(x)
        x = g.concat(kept, g.conv(g.depthwise(g.conv(x, 10, activation="LeakyRelu")), 10, activation="LeakyRelu"))
        x = g("Reshape", g("Transpose", g("Reshape", x, [1, 2, 10, 9, 7]), perm=[0, 2, 1, 3, 4]), [1, -1, 9, 7])
    return g.model(g.depthwise(g.doubled(x, "linear", "pytorch_half_pixel"), 5))


def yunet():
    """It takes any size, so its shapes are worked out in the graph."""
    g = Builder([2, 3, 24, 16])
    x = g.pool(g.depthwise(g.conv(g.conv("x", 16, 3, 2, activation="Relu"), 16), activation="Relu"), 2, 2)
    x = g("Add", x, g.doubled(g.conv(g.pool(g.depthwise(x, activation="Relu"), 3, 2, 1), 16)))
    outputs = []
    for count in (1, 10):
        head = g.depthwise(g.conv(x, count))
        shape = g("Concat", g("Unsqueeze", g("Gather", g("Shape", head), 0), [0]), [-1], [count], axis=0)
        outputs.append(g("Reshape", g("Transpose", head, perm=[0, 2, 3, 1]), shape))
    return g.model(g("Sigmoid", outputs[0]), outputs[1], shape=["n", 3, "h", "w"])


def mobilenet():
    g = Builder([1, 3, 17, 17])
    x = g.conv("x", 16, 3, 2, activation="HardSwish")
    y = g.depthwise(g.conv(x, 72, activation="Relu6"), 5, activation="HardSwish")
    gate = g.conv(g.conv(g("GlobalAveragePool", y), 24, activation="Relu"), 72, activation="HardSigmoid")
    x = g("Add", g.conv(g("Mul", y, gate), 16), x)
    embedding = g("Flatten", g("ReduceMean", x, axes=[2, 3]))
    return g.model(g("Softmax", g("Gemm", embedding, g.normal(10, 16), g.normal(10), transB=1)), embedding)


def resnet():
    """Its second block has groups, as ResNeXt's do."""
    g = Builder([2, 3, 21, 21])
    x = g.pool(g("Relu", g.batch_norm(g.conv("x", 24, 7, 2))), 3, 2, 1)
    y = g.batch_norm(g.conv(g("Relu", g.batch_norm(g.conv(x, 36, 3, 2))), 36, 3, groups=3))
    x = g("Relu", g("Add", y, g.batch_norm(g.conv(x, 36, 1, 2))))
    return g.model(g("MatMul", g("Flatten", g.pool(x, 3, operator="AveragePool")), g.normal(36, 5)))


def unet():
    g = Builder([1, 1, 12, 16])
    skip = g.conv("x", 8, 3, activation="Relu")
    x = g.conv(g.pool(g.conv(skip, 8, 3, activation="Tanh"), 2, 2, operator="AveragePool"), 16, 3, dilation=2)
    x = g("Elu", g("InstanceNormalization", x, g.normal(16), g.normal(16)))
    x = g("ConvTranspose", x, g.normal(16, 8, 4, 4, spread=0.2), g.normal(8), strides=[2, 2], pads=[1] * 4, channels=8)
    x = g.conv(g("Pad", g.concat(x, skip), [0, 0, 1, 1] * 2, mode="reflect"), 12, 3, pads=[0] * 4)
    return g.model(g("Sigmoid", g("DepthToSpace", x, blocksize=2, mode="CRD")))


def mediapipe():
    """It comes from TensorFlow: its channels are last, its padding is uneven, and it decodes its own heat maps."""
    g = Builder([1, 16, 16, 3])
    x = g("Pad", g("Transpose", "x", perm=[0, 3, 1, 2], channels=3), [0, 0, 1, 1, 0, 0, 2, 2])
    x = g("PRelu", g.conv(x, 12, 5, 2, pads=[0] * 4), g.normal(12, 1, 1))
    y = g.conv(g.depthwise(x, 3, 2, pads=[0, 0, 1, 1]), 20)
    x = g("Add", y, g("Pad", g.pool(x, 2, 2), [0, 0, 0, 0, 0, 8, 0, 0]))
    maps = g("Transpose", g.conv(x, 2), perm=[0, 2, 3, 1])
    # The peak is far above the rest, so that rounding cannot move it.
    best = g("ArgMax", g("Add", g("Reshape", maps, [1, 16, 2]), 50.0 * np.eye(16, 2, -6)), axis=1, keepdims=0)
    row = g("Div", best, 4)
    places = g("Concat", g("Unsqueeze", row, [2]), g("Unsqueeze", g("Sub", best, g("Mul", row, 4)), [2]), axis=2)
    return g.model(g("GatherND", maps, places, batch_dims=1), g("Cast", places, to=TensorProto.FLOAT))


STRUCTURES = {make.__name__: make for make in (yolox, yolo11, nanodet, yunet, mobilenet, resnet, unet, mediapipe)}


def tensor_for(model, seed=2):
    stated = [axis.dim_value for axis in model.graph.input[0].type.tensor_type.shape.dim]
    shape = [length or free for length, free in zip(stated, (2, 3, 24, 16), strict=False)]
    return np.random.default_rng(seed).normal(size=shape).astype("f4")
