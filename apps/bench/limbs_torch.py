"""The limb search in PyTorch, as a peer for fragsight-bench."""

import math
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from peer_script import median_milliseconds
from torch_peer import DEVICE, cases, report


def transform_length(least: int) -> int:
    """The next even length with no prime factor over 7, which cuFFT is fast at."""
    return next(length for length in range(least + least % 2, 2 * least + 2, 2) if 210**12 % length == 0)


class Search:
    """The masks' spectra and the places of their edges are made once."""

    def __init__(self, width: int, height: int, sizes: list[list[float]], angles: int) -> None:
        reach = max(math.ceil(math.hypot(length / 2, breadth)) + 2 for length, breadth in sizes)
        rows, columns = transform_length(height + 2 * reach), transform_length(width + 2 * reach)
        self.padding = (reach, columns - width - reach, reach, rows - height - reach)

        shapes = [(length, breadth, math.pi * step / angles) for length, breadth in sizes for step in range(angles)]
        length, breadth, angle = torch.tensor(shapes, device=DEVICE).T[:, :, None, None]
        y = (torch.arange(rows, device=DEVICE)[:, None] + rows // 2) % rows - rows // 2
        x = (torch.arange(columns, device=DEVICE) + columns // 2) % columns - columns // 2
        along, across = x * angle.cos() + y * angle.sin(), y * angle.cos() - x * angle.sin()
        masks = (length / 2 - along.abs() + 0.5).clamp(0, 1) * (breadth / 2 - across.abs() + 0.5).clamp(0, 1)
        masks *= (2 * across).clamp(-1, 1) / (length * (breadth - 1) / 2)
        self.spectra = torch.fft.rfft2(masks, norm="forward")[:, None]

        centres = torch.cartesian_prod(torch.arange(height), torch.arange(width)).flip(1).view(height, width, 2)
        side = torch.stack([-angle.sin(), angle.cos()], -1) * breadth[..., None] / 2
        plane = torch.tensor([columns, rows], device=DEVICE)
        self.edges = [(centres.to(DEVICE) + reach + 0.5 + sign * side) * 2 / plane - 1 for sign in (1, -1)]

    def run(self, image: Tensor, threshold: float) -> Tensor:
        """Rows of score, shape, y and x in host memory, for the best hundred maxima."""
        surround = torch.cat([image[:, 0], image[:, -1], image[:, :, 0], image[:, :, -1]], 1).mean(1)
        canvas = functional.pad(image - surround[:, None, None], self.padding)
        responses = torch.fft.irfft2(torch.fft.rfft2(canvas) * self.spectra, norm="forward")
        near, far = (functional.grid_sample(responses, edge, align_corners=False) for edge in self.edges)
        far.neg_()
        ranks = torch.maximum(torch.minimum(near, far).amax(1), -torch.maximum(near, far).amin(1))
        maxima = functional.max_pool2d(functional.max_pool2d(ranks, (1, 9), 1, (0, 4)), (9, 1), 1, (4, 0))
        peaks = (ranks >= maxima.clamp_(min=threshold)).nonzero()
        scores, order = ranks[peaks.unbind(1)].topk(min(100, len(peaks)))
        return torch.cat([scores[:, None], peaks[order]], 1).cpu()


def measure(case: dict[str, Any], image: Tensor) -> None:
    search = Search(image.shape[2], image.shape[1], case["sizes"], case["angles"])

    def find() -> Tensor:
        return search.run(image, case["threshold"])

    median = median_milliseconds(case["seconds"], find)
    best = max(find()[:, 0].tolist(), default=0)
    report(case, "PyTorch", median, note=f"best {best:.3f}")


if __name__ == "__main__":
    with torch.inference_mode():
        for header, pixels in cases():
            measure(header, pixels / 255)
