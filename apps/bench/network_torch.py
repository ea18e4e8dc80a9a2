"""An ONNX file in PyTorch, as a peer for fragsight-bench: cuDNN, 16 bits, channels last and a CUDA graph.

It times the network alone, with its input and outputs on the device. It knows the operators of common detectors and
classifiers, and skips a model that has others.
"""

from collections.abc import Callable
from typing import Any

import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor
from torch.nn import functional

from network_peer import cases
from peer_script import median_milliseconds
from torch_peer import DEVICE, report

PRECISION = torch.float16 if DEVICE.type == "cuda" else torch.float32
Attributes = dict[str, Any]


def convolve(own: Attributes, x: Tensor, weights: Tensor, bias: Tensor | None = None) -> Tensor:
    top, left, bottom, right = own.get("pads", [0] * 4)
    if (top, left) != (bottom, right):
        x, top, left = functional.pad(x, (left, right, top, bottom)), 0, 0
    return functional.conv2d(
        x, weights, bias, own.get("strides", 1), (top, left), own.get("dilations", 1), own.get("group", 1)
    )


def cut(_: Attributes, x: Tensor, starts: Any, ends: Any, axes: Any, steps: Any = None) -> Tensor:
    index = [slice(None)] * x.dim()
    for i, axis in enumerate(axes):
        index[axis] = slice(starts[i], ends[i], steps[i] if steps else 1)
    return x[tuple(index)]


def resize(own: Attributes, x: Tensor, _: Any, scales: Any, sizes: Any = None) -> Tensor:
    size = sizes[2:] if sizes else [int(side * scale) for side, scale in zip(x.shape[2:], scales[2:], strict=True)]
    return functional.interpolate(x, size, mode="bilinear" if own.get("mode") == b"linear" else "nearest")


OPERATORS: dict[str, Callable[..., Any]] = {
    "Add": lambda _, a, b: a + b,
    "Clip": lambda _, x, low, high: x.clamp(low, high),
    "Concat": lambda own, *parts: torch.cat(parts, own["axis"]),
    "Conv": convolve,
    "Flatten": lambda own, x: x.flatten(own.get("axis", 1)),
    "Gemm": lambda own, x, weights, bias: functional.linear(x, weights if own.get("transB") else weights.T, bias),
    "GlobalAveragePool": lambda _, x: x.mean((2, 3), keepdim=True),
    "HardSigmoid": lambda _, x: functional.hardsigmoid(x),
    "HardSwish": lambda _, x: functional.hardswish(x),
    "MaxPool": lambda own, x: functional.max_pool2d(x, own["kernel_shape"], own["strides"], own["pads"][:2]),
    "Mul": lambda _, a, b: a * b,
    "Relu": lambda _, x: x.relu(),
    # The first axis is the batch, which the file may have fixed at 1.
    "Reshape": lambda _, x, shape: x.reshape(x.shape[0], *shape[1:]),
    "Resize": resize,
    "Sigmoid": lambda _, x: x.sigmoid(),
    "Silu": lambda _, x: functional.silu(x),
    "Slice": cut,
    "Transpose": lambda own, x: x.permute(own["perm"]),
}


def constant(stored: onnx.TensorProto, is_parameter: bool) -> Any:
    array = numpy_helper.to_array(stored)
    if is_parameter:
        return array.tolist()
    tensor = torch.tensor(array).to(DEVICE, PRECISION)
    return tensor.contiguous(memory_format=torch.channels_last) if tensor.dim() == 4 else tensor


def interpreter(graph: onnx.GraphProto) -> Callable[[Tensor], list[Tensor]]:
    parameters = {
        name for node in graph.node if node.op_type in ("Clip", "Reshape", "Resize", "Slice") for name in node.input[1:]
    }
    stored = {tensor.name: tensor for tensor in graph.initializer}
    stored |= {node.output[0]: node.attribute[0].t for node in graph.node if node.op_type == "Constant"}
    known = {name: constant(tensor, name in parameters) for name, tensor in stored.items()} | {"": None}
    gated = {node.output[0]: node.input[0] for node in graph.node if node.op_type == "Sigmoid"}
    steps = []
    needed = {output.name for output in graph.output}
    for node in reversed(graph.node):
        if node.op_type == "Constant" or node.output[0] not in needed:
            continue
        is_silu = node.op_type == "Mul" and gated.get(node.input[1]) == node.input[0]
        inputs = node.input[:1] if is_silu else list(node.input)
        own = {attribute.name: helper.get_attribute_value(attribute) for attribute in node.attribute}
        steps.append((OPERATORS["Silu" if is_silu else node.op_type], own, inputs, node.output[0]))
        needed.update(inputs)
    source = next(each.name for each in graph.input if each.name not in known)

    def run(x: Tensor) -> list[Tensor]:
        tensors = known | {source: x}
        for operator, own, inputs, output in reversed(steps):
            tensors[output] = operator(own, *(tensors[name] for name in inputs))
        return [tensors[output.name] for output in graph.output]

    return run


def milliseconds(network: Callable[[Tensor], list[Tensor]], x: Tensor, seconds: float) -> float:
    x = x.to(DEVICE, PRECISION).contiguous(memory_format=torch.channels_last)
    if DEVICE.type != "cuda":
        return median_milliseconds(seconds, lambda: network(x))
    network(x)  # cuDNN chooses its kernels.
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        network(x)

    def replay() -> None:
        graph.replay()
        torch.cuda.synchronize()

    return median_milliseconds(seconds, replay)


if __name__ == "__main__":
    # cuDNN then tries its kernels for each layer's shape, which can take a minute.
    torch.backends.cudnn.benchmark = True
    with torch.inference_mode():
        for header, tensor in cases():
            try:
                peer = interpreter(onnx.load(header["model"]).graph)
            except KeyError as missing:
                print(f"  Skipped PyTorch for {header['model']}: the peer lacks the operator {missing}")
                continue
            image, batch = torch.tensor(tensor), header["batch"]
            report(header, "PyTorch", milliseconds(peer, image, header["seconds"]), "one image")
            if batch > 1:
                time = milliseconds(peer, image.repeat(batch, 1, 1, 1), header["seconds"])
                report(header, "PyTorch", time, f"a batch of {batch} on the device")
