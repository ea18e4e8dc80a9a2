"""Tiny networks with the inputs and outputs of the published ones.

The detectors find cells of pure red, green or blue, and their box is then the cell. Mixed colours move it at random.
"""

import numpy as np
from graphs import Builder
from onnx import TensorProto, helper

SIDE = 64
STRIDES = (8, 16, 32)
COLOURS = "{0: 'red', 1: \"green, it's\", 2: 'blue'}"


def finished(g, outputs, shape=None, **metadata):
    """`outputs` maps each name to its tensor and its shape."""
    for name, (tensor, _) in outputs.items():
        g.nodes.append(helper.make_node("Identity", [tensor], [name]))
    model = g.model(*outputs, shape=shape)
    for output, (name, (_, sides)) in zip(model.graph.output, outputs.items(), strict=True):
        output.CopyFrom(helper.make_tensor_value_info(name, TensorProto.FLOAT, sides))
    helper.set_model_props(model, metadata)
    return model


def linear(g, x, weights, bias):
    weights = np.asarray(weights, float)
    return g("Conv", x, weights[..., None, None], np.broadcast_to(bias, len(weights)) * 1.0, channels=len(weights))


def cells(g, stride, gain, bgr):
    """Gives each cell's mean as RGB from 0 to 1, and how much it is a mixed colour."""
    colours = linear(g, g.pool("x", stride, stride, operator="AveragePool"), np.eye(3)[:: -1 if bgr else 1] * gain, 0)
    return colours, g("Relu", linear(g, colours, np.ones((1, 3)), -1.01))


def purity(g, colours, classes=3):
    """Classes past the third are never found."""
    weights = np.zeros((classes, 3))
    weights[:3] = (np.eye(3) * 18 - 6)[:classes]
    return linear(g, colours, weights, -7.5)


def rows_of(g, heads):
    return g("Concat", *(g("Reshape", head, [1, g.channels[head], -1]) for head in heads), axis=2)


def grid(side=SIDE):
    """Gives each row's cell and its stride."""
    places = [np.indices((side // stride,) * 2)[::-1].reshape(2, -1) for stride in STRIDES]
    return np.hstack(places)[None] * 1.0, np.repeat(STRIDES, [each.shape[1] for each in places])[None, None] * 1.0


def raw_rows(g, gain, bgr, classes, objectness=True, keypoints=0):
    heads = []
    for stride in STRIDES:
        colours, mixed = cells(g, stride, gain, bgr)
        parts = [linear(g, mixed, g.normal(4, 1), [0.5, 0.5, 0, 0])]
        if objectness:
            parts.append(g("Sigmoid", linear(g, colours, [[1, 2, 3]], 1)))
        parts.append(g("Sigmoid", purity(g, colours, classes)))
        if keypoints:
            weights = g.normal(keypoints, 3, 3) * [[9], [9], [0.1]]
            parts.append(linear(g, colours, weights.reshape(-1, 3), np.tile([32, 32, 0.5], keypoints)))
        heads.append(g.concat(*parts))
    return rows_of(g, heads), g.channels[heads[0]]


def decoded(g, rows, fields, grow):
    places, strides = grid()
    centres, sizes, rest = g("Split", rows, [2, 2, fields - 4], axis=1, outputs=3)
    return g("Concat", g("Mul", g("Add", centres, places), strides), g("Mul", grow(sizes), strides), rest, axis=1)


def yolox(classes=3, decodes=False):
    g = Builder([1, 3, SIDE, SIDE])
    rows, fields = raw_rows(g, 1 / 255, True, classes)
    if decodes:
        rows = decoded(g, rows, fields, lambda sizes: g("Exp", sizes))
    return finished(g, {"output": (g("Transpose", rows, perm=[0, 2, 1]), [1, 84, fields])})


def squared(g):
    return lambda sizes: g("Pow", g("Mul", g("Sigmoid", sizes), 2.0), 2.0)


def yolov5(**metadata):
    g = Builder([1, 3, SIDE, SIDE])
    rows = g("Transpose", decoded(g, *raw_rows(g, 1, False, 3), squared(g)), perm=[0, 2, 1])
    return finished(g, {"output0": (rows, [1, 84, 8])}, **metadata)


def yolov8(classes=3, keypoints=0, **metadata):
    g = Builder([1, 3, SIDE, SIDE])
    rows, fields = raw_rows(g, 1, False, classes, objectness=False, keypoints=keypoints)
    stated = {"names": COLOURS, "stride": "32", "task": "detect", "imgsz": f"[{SIDE}, {SIDE}]"} | metadata
    return finished(g, {"output0": (decoded(g, rows, fields, squared(g)), [1, fields, 84])}, **stated)


def yolov8_pose():
    return yolov8(1, 17, names="{0: 'person'}", task="pose", kpt_shape="[17, 3]")


# They are the places of an upright face's landmarks in a square with sides of 1, as ArcFace was trained.
FACE = (np.array([[38.29, 51.70], [73.53, 51.50], [56.03, 71.74], [41.55, 92.37], [70.73, 92.20]]) + 0.5) / 112


def yunet(landmarks=FACE):
    """A red cell is a face."""
    g = Builder([1, 3, SIDE, SIDE])
    outputs = {}
    for stride in STRIDES:
        colours, mixed = cells(g, stride, 1 / 255, True)
        heads = {
            "cls": g("Sigmoid", purity(g, colours, 1)),
            "obj": g("Sigmoid", linear(g, colours, [[1, 2, 3]], stride / 8)),
            "bbox": linear(g, mixed, g.normal(4, 1), [0.5, 0.5, 0, 0]),
            "kps": linear(g, mixed, g.normal(10, 1), landmarks.ravel()),
        }
        for name, head in heads.items():
            rows = g("Reshape", g("Transpose", head, perm=[0, 2, 3, 1]), [1, -1, g.channels[head]])
            outputs[f"{name}_{stride}"] = rows, [1, (SIDE // stride) ** 2, g.channels[head]]
    return finished(g, dict(sorted(outputs.items())))


def movenet_heads(g, x):
    features = g.conv(x, 8, 5, 4, activation="Tanh")
    heads = [g("Sigmoid", linear(g, features, g.normal(count, 8, spread=2), -2)) for count in (1, 17)]
    return heads + [linear(g, features, g.normal(34, 8, spread=spread), 0) for spread in (0.2, 1)]


def movenet():
    g = Builder([1, 3, 48, 48])
    return finished(g, {f"t{i}": (head, [1, g.channels[head], 12, 12]) for i, head in enumerate(movenet_heads(g, "x"))})


def published_movenet():
    """The same weights. It takes whole numbers with the colours last, and decodes inside."""
    g = Builder([1, 3, 48, 48])
    pixels = g("Transpose", g("Cast", "x", to=TensorProto.FLOAT), perm=[0, 3, 1, 2])
    centres, heat, offsets, regression = movenet_heads(g, g("Sub", g("Div", pixels, 127.5), 1.0))
    places = np.indices((12, 12)).reshape(2, 144) * 1.0
    centre = g("ArgMax", g("Div", g("Reshape", centres, [144]), np.hypot(*(places - 6)) + 1.8))
    starts = g("Gather", g("Add", g("Reshape", regression, [17, 2, 144]), places), centre, axis=2)
    distances = g("Sqrt", g("ReduceSum", g("Pow", g("Sub", places, starts), 2.0), [1]))
    heat = g("Reshape", heat, [17, 1, 144])
    best = g("ArgMax", g("Div", heat, g("Add", distances, 1.8)), axis=2)
    table = g("Concat", g("Div", g("Add", g("Reshape", offsets, [17, 2, 144]), places), 12.0), heat, axis=1)
    keypoints = g("GatherElements", table, g("Expand", best, [17, 3, 1]), axis=2)
    model = finished(g, {"output_0": (g("Reshape", keypoints, [1, 1, 17, 3]), [1, 1, 17, 3])})
    model.graph.input[0].CopyFrom(helper.make_tensor_value_info("x", TensorProto.INT32, [1, 48, 48, 3]))
    return model


def classifier():
    """Its embedding is the tensor "pooled"."""
    g = Builder([1, 3, 32, 32])
    features = g("GlobalAveragePool", g.conv("x", 24, 3, 2, activation="Relu"))
    g.nodes.append(helper.make_node("Flatten", [features], ["pooled"]))
    return finished(g, {"probabilities": (g("Softmax", g("Gemm", "pooled", g.normal(24, 5))), [1, 5])})


def mosaic(width, height, seed=1, cell=8):
    """BGR blocks, of which about half have a nearly pure colour."""
    random = np.random.default_rng(seed)
    blocks = random.integers(0, 110, (-(-height // cell), -(-width // cell), 3))
    blocks += 145 * np.eye(6, 3, dtype=int)[random.integers(6, size=blocks.shape[:2])]
    return np.ascontiguousarray(blocks.repeat(cell, 0).repeat(cell, 1)[:height, :width], np.uint8)


def squares(width, height, *painted):
    """Black, with a square for each x, y, side and class."""
    image = np.zeros((height, width, 3), np.uint8)
    for x, y, side, colour in painted:
        image[y : y + side, x : x + side, 2 - colour] = 255
    return image
