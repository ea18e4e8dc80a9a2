"""Crops of the backgrounds: random ones, and those that the network most takes for faces."""

import torch
from torch import Tensor
from torch.nn import functional

from augment import offsets, relit, sample, signs, sometimes, turned, uniform
from data import BACKGROUND
from networks import Network
from samples import STRIDE, WINDOW, pick

MARGIN = STRIDE
CROP = WINDOW + 2 * MARGIN
VIEW = 192


def views_of(backgrounds: Tensor, count: int) -> Tensor:
    """Turned, scaled, mirrored and sometimes negative, so that a few thousand pictures never run out."""
    pictures = pick(backgrounds, count)
    halved = functional.avg_pool2d(pictures, 2)
    step = 2 ** uniform(pictures, -1.3, 2)
    degrees = torch.where(sometimes(pictures, 0.4), uniform(pictures, -8, 8), uniform(pictures, 0, 360))
    x, y = offsets(VIEW, pictures.device)
    x, y = turned(x * step * signs(pictures), y * step, degrees)
    x, y = (axis + BACKGROUND * uniform(pictures, -0.4, 0.4) for axis in (x, y))
    views = torch.where(step < 2, sample(pictures, x, y, "reflection"), sample(halved, x / 2, y / 2, "reflection"))
    # Landscapes are flatter than portraits, and contrast alone must not tell the two apart.
    mean = views.mean((2, 3), keepdim=True)
    views = (mean + (views - mean) * uniform(views, 0, 2.2).clamp(min=1)).clamp(0, 1)
    views = torch.where(sometimes(views, 0.25), 1 - views, views)
    return torch.where(sometimes(views, 0.3), relit(views, shading=0), views)


def crops_in(views: Tensor) -> Tensor:
    """8-bit, by view, row and column: around each window that has its margin in the view."""
    return (views[:, 0] * 255).round().byte().unfold(1, CROP, STRIDE).unfold(2, CROP, STRIDE)


def random_crops(backgrounds: Tensor, views: int) -> Tensor:
    apart = CROP // STRIDE
    return crops_in(views_of(backgrounds, views))[:, ::apart, ::apart].reshape(-1, 1, CROP, CROP)


@torch.no_grad()
def hard_crops(network: Network, backgrounds: Tensor, views: int, count: int) -> tuple[Tensor, Tensor]:
    """The best local maxima in so many views, and their logits."""
    batch = min(views, 512)
    crops, logits = [], []
    for _ in range(views // batch):
        pictures = views_of(backgrounds, batch)
        scores = network.logits(network(pictures))[:, 1:-1, 1:-1]
        scores = scores.masked_fill(scores < functional.max_pool2d(scores, 3, 1, 1), -torch.inf)
        best, places = scores.flatten().topk(min(count, 4 * batch))
        crops.append(crops_in(pictures)[torch.unravel_index(places, scores.shape)][:, None])
        logits.append(best)
    best, order = torch.cat(logits).sort(descending=True)
    return torch.cat(crops)[order[:count]], best[:count]
