"""Writes the small random networks that the C++ tests, the viewer's tests and the fuzzer start from."""

import sys
from pathlib import Path

import cv2
import numpy as np
import onnx

sys.path.insert(0, str(Path(__file__).parents[2] / "module"))
import detector_reference
import toy_networks
from graphs import STRUCTURES, Builder, reference, tensor_for


def named(g, tensor, name):
    g.nodes[-1].output[0] = name
    g.channels[name] = g.channels[tensor]
    return name


def copy():
    """It gives back its input, of any size."""
    g = Builder([1, 3, 1, 1])
    return g.model(named(g, g("Conv", "x", np.eye(3).reshape(3, 3, 1, 1)), "copy"), shape=[1, 3, "h", "w"])


def mask():
    g = Builder([1, 3, 24, 32])
    features = named(g, g.conv("x", 10, 3, activation="Tanh"), "features")
    return g.model(named(g, g.conv(g.depthwise(features), 1, activation="Sigmoid"), "mask"))


def layers():
    """It reaches each of the shaders' templates."""
    g = Builder([1, 3, 10, 14], opset=18)
    x = g.pool(g.conv(g.conv("x", 12, 3, activation="Mish"), 12, 3, activation="Tanh"), 2, 2, operator="AveragePool")
    x = g("Erf", g.conv(g.conv(g.depthwise(x, 5), 40, 3), 9))
    return g.model(g("Add", x, g("GlobalAveragePool", x)))


def save_detectors():
    """Each has the rows that the reference finds in mosaic.png, or for MoveNet its keypoints in two boxes."""
    folder = Path(__file__).with_name("toys")
    folder.mkdir(exist_ok=True)
    image = toy_networks.mosaic(128, 96, cell=16)
    cv2.imwrite(str(folder / "mosaic.png"), image)
    boxes = [(20, 10, 40, 76.8), (70, 30, 76.8, 50)]
    expectations = {
        "yolox": lambda session: detector_reference.yolo(session, image, "yolox", 64, 0.25, 0.45),
        "yolov8_pose": lambda session: detector_reference.yolo(session, image, "yolov8", 64, 0.25, 0.7, 17),
        "yunet": lambda session: detector_reference.yunet(session, image[:64, :64], 0.6, 0.3),
        "movenet": lambda session: np.array([detector_reference.movenet(session, image, box) for box in boxes]),
    }
    for name, expected in expectations.items():
        model = getattr(toy_networks, name)()
        onnx.save(model, folder / f"{name}.onnx")
        np.save(folder / f"{name}.npy", expected(detector_reference.session_of(model.SerializeToString())).astype("f4"))


if __name__ == "__main__":
    for make in (copy, mask, layers, STRUCTURES["mediapipe"], STRUCTURES["yunet"]):
        onnx.save(make(), Path(__file__).with_name(f"{make.__name__}.onnx"))
    model = layers()
    np.save(Path(__file__).with_name("layers-input.npy"), tensor_for(model))
    np.save(Path(__file__).with_name("layers-output.npy"), reference(model, tensor_for(model))[0])
    save_detectors()
