"""The two networks, and what their outputs mean. docs/internals/faces.md gives the same in words."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

ACTIVATIONS = {"none": nn.Identity, "relu": nn.ReLU, "tanh": nn.Tanh}
POOLINGS = {"mean": functional.avg_pool2d, "max": functional.max_pool2d}


@dataclass(frozen=True)
class LayerShape:
    channels: int
    kernel: int
    activation: str
    pooling: str = "none"


class Layer(nn.Module):
    """Batch normalisation only helps training along: it is folded into the weights that are saved."""

    def __init__(self, inputs: int, shape: LayerShape) -> None:
        super().__init__()
        self.shape = shape
        last = shape.activation == "none"
        self.convolution = nn.Conv2d(inputs, shape.channels, shape.kernel, bias=last)
        self.normalisation = nn.Identity() if last else nn.BatchNorm2d(shape.channels)
        self.activation = ACTIVATIONS[shape.activation]()
        self.gain = nn.Parameter(torch.ones(shape.channels, 1, 1))
        self.offset = nn.Parameter(torch.zeros(shape.channels, 1, 1))

    def forward(self, features: Tensor) -> Tensor:
        features = self.activation(self.normalisation(self.convolution(features)))
        if self.shape.pooling == "none":
            return features
        return self.activation(POOLINGS[self.shape.pooling](features, 2) * self.gain + self.offset)


class Network(nn.Module):
    head: str
    units: tuple[float, ...]  # What each output is multiplied by, so that the raw ones are all near 1.

    def __init__(self, hidden: list[LayerShape]) -> None:
        super().__init__()
        shapes = [*hidden, LayerShape(len(self.units), 1, "none")]
        inputs = [1] + [shape.channels for shape in shapes]
        self.layers = nn.Sequential(*(Layer(count, shape) for count, shape in zip(inputs, shapes, strict=False)))
        self.register_buffer("scales", torch.tensor(self.units).view(-1, 1, 1))

    def forward(self, pictures: Tensor) -> Tensor:
        """The outputs of every window at stride 4, from pixels between 0 and 1."""
        features = ((pictures * 255 - 128) / 64).contiguous(memory_format=torch.channels_last)
        features = self.layers[:-1](features)
        with torch.autocast(features.device.type, enabled=False):
            return self.layers[-1](features.float()) * self.scales

    def logits(self, outputs: Tensor) -> Tensor:
        raise NotImplementedError

    def yaw_and_roll(self, outputs: Tensor) -> Tensor:
        raise NotImplementedError

    def placement_loss(self, outputs: Tensor, truth: Tensor) -> Tensor:
        """Of faces' outputs, against what `face_windows` says of them."""
        raise NotImplementedError


class DirectNetwork(Network):
    """The default: a logit, then the face's x, y, size, yaw, pitch and roll."""

    head = "direct"
    units = (1, 4, 4, 0.5, 30, 30, 30)

    def logits(self, outputs: Tensor) -> Tensor:
        return outputs[:, 0]

    def yaw_and_roll(self, outputs: Tensor) -> Tensor:
        return outputs[:, 4::2]

    def placement_loss(self, outputs: Tensor, truth: Tensor) -> Tensor:
        errors = (outputs[:, 1:] - truth) / self.scales.flatten()[1:]
        return 0.6 * functional.smooth_l1_loss(errors, torch.zeros_like(errors), beta=0.2)


class PaperNetwork(Network):
    """Nine outputs, which a face puts on a manifold of yaw and roll, and anything else far from it."""

    head = "pose-manifold"
    units = (1,) * 9

    def __init__(self, hidden: list[LayerShape]) -> None:
        super().__init__(hidden)
        self.register_buffer("centres", torch.tensor([-60.0, 0.0, 60.0]))

    def point_of(self, yaw_and_roll: Tensor) -> Tensor:
        cosines = (yaw_and_roll.movedim(1, -1)[..., None] - self.centres).deg2rad().cos()
        return (cosines[..., 0, :, None] * cosines[..., 1, None, :]).flatten(-2).movedim(-1, 1)

    def yaw_and_roll(self, outputs: Tensor) -> Tensor:
        """Of the manifold's nearest point. The sum and the difference of the angles can be found apart."""
        angles = []
        for sign in (1, -1):
            phases = (self.centres[:, None] + sign * self.centres).deg2rad().flatten()
            sine, cosine = ((outputs.movedim(1, -1) * wave).sum(-1) for wave in (phases.sin(), phases.cos()))
            angles.append(torch.atan2(sine, cosine).rad2deg())
        total, difference = angles
        return torch.stack([total + difference, total - difference], 1) / 2

    def logits(self, outputs: Tensor) -> Tensor:
        nearest = self.point_of(self.yaw_and_roll(outputs.detach()))
        return 16 * (0.75 - (outputs - nearest).norm(dim=1))

    def placement_loss(self, outputs: Tensor, truth: Tensor) -> Tensor:
        return 0.5 * (outputs - self.point_of(truth[:, 3::2])).square().sum(1).mean()


# Any layers will do that make a window of 32 pixels and a stride of 4, within the limits in docs/models.md.
PRESETS: dict[str, Callable[[], Network]] = {
    "default": lambda: DirectNetwork(
        [
            LayerShape(16, 5, "relu", "max"),
            LayerShape(32, 3, "relu", "max"),
            LayerShape(64, 3, "relu"),
            LayerShape(64, 3, "relu"),
            LayerShape(128, 2, "relu"),
        ]
    ),
    "paper": lambda: PaperNetwork(
        [LayerShape(8, 5, "tanh", "mean"), LayerShape(20, 5, "tanh", "mean"), LayerShape(120, 5, "tanh")]
    ),
}
