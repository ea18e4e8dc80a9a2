"""The windows that the network is shown."""

import torch
from torch import Tensor
from torch.nn import functional

from augment import covered, offsets, relit, sample, signs, sometimes, turned, uniform
from data import TILE_FACE, Faces

WINDOW = 32
FACE = 24
STRIDE = 4
# A little over half a stride, and half the pyramid's step in octaves: every face has a window this near.
SHIFT = 2.5
OCTAVES = 0.3
MAX_ROLL = 48


def pick(pictures: Tensor, count: int) -> Tensor:
    return pictures[torch.randint(len(pictures), (count,), device=pictures.device)] / 255


def with_surround(tiles: Tensor, surrounds: Tensor, x: Tensor, y: Tensor) -> Tensor:
    """A tile's rim may be repeated edge pixels, which would give faces away; so some get another picture there."""
    radius = (x**4 + y**4) ** 0.25
    outside = ((radius - uniform(tiles, 22, 30)) / uniform(tiles, 1, 4)).clamp(0, 1)
    return torch.lerp(sample(tiles, x, y, "border"), surrounds, outside * sometimes(tiles, 0.4))


def face_windows(faces: Faces, backgrounds: Tensor) -> tuple[Tensor, Tensor]:
    """A window for each background; and its face's x and y in pixels, size in octaves, yaw, pitch and roll."""
    chosen = torch.randint(len(faces.tiles), (len(backgrounds),), device=backgrounds.device)
    tiles = faces.tiles[chosen] / 255
    yaw, pitch, roll = faces.poses[chosen].T[..., None, None, None]
    mirror = signs(tiles)
    yaw, roll = mirror * yaw, mirror * roll
    near_own = (roll + uniform(tiles, -12, 12)).clamp(-MAX_ROLL, MAX_ROLL)
    shown_roll = torch.where(sometimes(tiles, 0.3), uniform(tiles, -MAX_ROLL, MAX_ROLL), near_own)
    right, down, size = (uniform(tiles, -most, most) for most in (SHIFT, SHIFT, OCTAVES))

    x, y = offsets(WINDOW, tiles.device)
    step, stretch = TILE_FACE / FACE / 2**size, uniform(tiles, -0.08, 0.08).exp()
    x, y = turned((x - right) * step, (y - down) * step, shown_roll - roll)
    windows = with_surround(tiles, backgrounds, x * mirror * stretch, y / stretch)
    windows = relit(covered(windows, backgrounds.flip(0), 0.15))
    return windows, torch.cat([right, down, size, yaw, pitch, shown_roll], 1).flatten(1)


def face_parts(faces: Faces, backgrounds: Tensor) -> Tensor:
    """Windows on faces that are too large for them or too far to one side: the only skin and hair among non-faces."""
    tiles = pick(faces.tiles, len(backgrounds))
    close = sometimes(tiles, 0.6)
    step = TILE_FACE / FACE / 2 ** torch.where(close, uniform(tiles, 1, 1.8), uniform(tiles, -0.2, 1))
    aside = TILE_FACE * torch.where(close, uniform(tiles, 0, 0.5), uniform(tiles, 0.45, 0.7))
    right, down = turned(aside, 0 * aside, uniform(tiles, 0, 360))
    x, y = offsets(WINDOW, tiles.device)
    x, y = turned(x * step * signs(tiles), y * step, torch.where(close, 180, 30) * uniform(tiles, -1, 1))
    return relit(with_surround(tiles, backgrounds, x + right, y + down))


def background_windows(crops: Tensor, count: int) -> Tensor:
    """From 8-bit crops a little larger than the window."""
    crops = pick(crops, count)
    x, y = offsets(WINDOW, crops.device)
    step = 2 ** uniform(crops, -0.15, 0.15)
    x, y = turned(x * step * signs(crops), y * step, uniform(crops, -12, 12))
    # Some have repeated edge pixels too.
    limit = torch.where(sometimes(crops, 0.15), uniform(crops, 12, 16), WINDOW)
    x, y = (axis.clamp(-limit, limit) + uniform(crops, -1.5, 1.5) for axis in (x, y))
    moved = sample(crops, x, y, "border")
    # Resampling blurs, so the rest stay sharp.
    still = functional.pad(crops, [(WINDOW - crops.shape[-1]) // 2] * 4)
    return torch.where(sometimes(crops, 0.7), moved, still)


def non_face_windows(faces: Faces, plain: Tensor, hard: Tensor, count: int) -> Tensor:
    eighth = count // 8
    windows = torch.cat([background_windows(plain, eighth), background_windows(hard, count - 2 * eighth)])
    windows = torch.where(sometimes(windows, 0.6), relit(covered(windows, windows.flip(0), 0.15)), windows)
    return torch.cat([windows, face_parts(faces, background_windows(plain, eighth))])
