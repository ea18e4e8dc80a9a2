"""Writes a network as a model file, in the format of docs/models.md."""

import json
import zlib
from pathlib import Path

import torch
from safetensors.torch import save
from torch import Tensor, nn

from networks import Layer, Network
from samples import FACE

# The evidence that scores 0.5, where false positives on backgrounds that were held out become rare.
HALF_EVIDENCE = {"direct": 12.0, "pose-manifold": 16.0}


def folded(layer: Layer, units: Tensor) -> tuple[Tensor, Tensor]:
    """The weights and bias, with the normalisation or the outputs' units multiplied in."""
    norm = layer.normalisation
    if isinstance(norm, nn.BatchNorm2d):
        gain = norm.weight / (norm.running_var + norm.eps).sqrt()
        bias = norm.bias - norm.running_mean * gain
    else:
        gain, bias = units, layer.convolution.bias * units
    return layer.convolution.weight * gain.view(-1, 1, 1, 1), bias


@torch.no_grad()
def save_model(network: Network, path: Path) -> None:
    """An existing file is replaced only once the new one is whole."""
    tensors: dict[str, Tensor] = {}
    layers = []
    for index, layer in enumerate(network.layers):
        parts = dict(zip(("weights", "bias"), folded(layer, network.scales.flatten()), strict=True))
        if layer.shape.pooling != "none":
            parts |= {"subsampling_gain": layer.gain.flatten(), "subsampling_bias": layer.offset.flatten()}
        tensors |= {f"layer{index}.{name}": values.cpu().contiguous() for name, values in parts.items()}
        layers.append({"activation": layer.shape.activation, "subsampling": layer.shape.pooling})
    detection = {
        "head": network.head,
        "face_size": FACE,
        "half_evidence": HALF_EVIDENCE[network.head],
        "threshold": 0.5,
        "scale_step": 2**0.5,
    }
    checksum = zlib.crc32(b"".join(tensors[name].numpy().tobytes() for name in sorted(tensors)))
    metadata = {"kind": "face-network", "format_version": "1", "crc32": f"{checksum:08x}"}
    partial = path.with_name(path.name + ".partial")
    partial.write_bytes(save(tensors, metadata | {"layers": json.dumps(layers), "detection": json.dumps(detection)}))
    partial.replace(path)
