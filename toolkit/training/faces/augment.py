"""Random geometry and lighting, for whole batches on the device. Pixels run from 0 to 1."""

import math

import torch
from torch import Tensor
from torch.nn import functional


def uniform(like: Tensor, low: float, high: float) -> Tensor:
    """A value for each picture of the batch, shaped to broadcast over it."""
    return torch.empty(len(like), 1, 1, 1, device=like.device).uniform_(low, high)


def sometimes(like: Tensor, probability: float) -> Tensor:
    return uniform(like, 0, 1) < probability


def signs(like: Tensor) -> Tensor:
    return torch.where(sometimes(like, 0.5), -1.0, 1.0)


def offsets(side: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """The x and y of a square's pixels, from its centre."""
    steps = torch.arange(side, device=device) - (side - 1) / 2
    return steps.view(1, 1, 1, side), steps.view(1, 1, side, 1)


def turned(x: Tensor, y: Tensor, degrees: Tensor) -> tuple[Tensor, Tensor]:
    """Where to look in a picture so that it appears turned clockwise."""
    cosine, sine = degrees.deg2rad().cos(), degrees.deg2rad().sin()
    return x * cosine + y * sine, y * cosine - x * sine


def sample(pictures: Tensor, x: Tensor, y: Tensor, padding: str) -> Tensor:
    """Bilinear, as the detector's pyramid is. Places are in pixels from each picture's centre."""
    grid = torch.stack(torch.broadcast_tensors(x, y), -1)[:, 0] * (2 / pictures.shape[-1])
    return functional.grid_sample(pictures, grid, padding_mode=padding, align_corners=False)


def blurred(pictures: Tensor) -> Tensor:
    padded = functional.pad(pictures, (1, 1, 1, 1), mode="replicate")
    rows = padded[..., :-2] + 2 * padded[..., 1:-1] + padded[..., 2:]
    return (rows[..., :-2, :] + 2 * rows[..., 1:-1, :] + rows[..., 2:, :]) / 16


def covered(windows: Tensor, covers: Tensor, probability: float) -> Tensor:
    """Some get a patch of another picture, as of a hand or a microphone."""
    side = windows.shape[-1]
    x, y = offsets(side, windows.device)
    across, down = ((axis - side * uniform(windows, -0.5, 0.5)) / uniform(windows, 2, side / 4) for axis in (x, y))
    return torch.where((across**2 + down**2 < 1) & sometimes(windows, probability), covers, windows)


def relit(windows: Tensor, shading: float = 1 / 32) -> Tensor:
    """The network sees raw pixels, so it must learn every focus, exposure and contrast."""
    soft = blurred(windows)
    softer = blurred(soft)
    ink = torch.sigmoid((windows - softer + uniform(windows, 0.01, 0.05)) * uniform(windows, 30, 90))
    windows = torch.lerp(windows, soft, uniform(windows, -1, 0.9) * sometimes(windows, 0.7))
    windows = torch.where(sometimes(windows, 0.05), softer, windows)
    windows = torch.where(sometimes(windows, 0.04), ink, windows)

    x, y = offsets(windows.shape[-1], windows.device)
    slope = (x * uniform(windows, -1, 1) + y * uniform(windows, -1, 1)) * sometimes(windows, 0.4) * shading
    windows = (windows * slope.exp()).clamp(0.002, 1) ** uniform(windows, -0.5, 0.4).exp()
    mean = windows.mean((2, 3), keepdim=True)
    contrast = torch.where(sometimes(windows, 0.2), uniform(windows, -1.1, 1), uniform(windows, -0.3, 0.5)).exp()
    windows = (windows - mean) * contrast + 0.5 + (mean - 0.5) * 0.8 + uniform(windows, -0.16, 0.16)

    noise = torch.randn_like(windows)
    noise = torch.where(sometimes(windows, 0.5), noise, math.e * blurred(noise))
    return (windows + noise * contrast.clamp(max=1) * 0.06 * uniform(windows, 0, 1) ** 3).clamp(0, 1)
