"""Writes the small random networks that the C++ tests, the viewer's tests and the fuzzer start from."""

import sys
from pathlib import Path

import numpy as np
import onnx

sys.path.insert(0, str(Path(__file__).parents[2] / "module"))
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


if __name__ == "__main__":
    for make in (copy, mask, layers, STRUCTURES["mediapipe"], STRUCTURES["yunet"]):
        onnx.save(make(), Path(__file__).with_name(f"{make.__name__}.onnx"))
    model = layers()
    np.save(Path(__file__).with_name("layers-input.npy"), tensor_for(model))
    np.save(Path(__file__).with_name("layers-output.npy"), reference(model, tensor_for(model))[0])
