"""Writes small seeded networks as the trainer exports them, with a picture and what PyTorch makes of it.

They stand for format version 1 as well, so never replace them: add files beside them.

    PYTHONPATH=toolkit/training/faces python tests/data/make_networks.py
"""

from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from export import save_model
from networks import DirectNetwork, LayerShape, PaperNetwork


def store(network):
    image = torch.randint(256, (1, 1, 44, 52)).float()
    for name, values in network.named_parameters():
        if "convolution" not in name:
            values += 0.2 * torch.randn_like(values)
    for _ in range(50):  # Settles the normalisations' statistics.
        network(image / 255)
    outputs = network.eval()(image / 255)[0].flatten(1).T
    meanings = torch.cat([network.logits(outputs)[:, None], network.yaw_and_roll(outputs)], 1)

    path = Path(__file__).with_name(f"{network.head}.safetensors")
    save_model(network, path)
    with safe_open(path, "pt") as model:
        metadata = model.metadata()
    results = {"image": image[0, 0], "outputs": outputs, "logit_yaw_roll": meanings}
    save_file(
        {name: values.clone().contiguous() for name, values in (load_file(path) | results).items()}, path, metadata
    )


torch.manual_seed(1)
torch.set_grad_enabled(False)
store(DirectNetwork([LayerShape(6, 5, "relu", "max"), LayerShape(10, 3, "relu", "max"), LayerShape(5, 6, "relu")]))
store(PaperNetwork([LayerShape(4, 5, "tanh", "mean"), LayerShape(9, 5, "tanh", "mean"), LayerShape(10, 5, "tanh")]))
