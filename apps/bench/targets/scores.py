"""The measures that `fragsight eval` lacks: of limbs, tracks and poses. The pipelines' pages define them."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import Any

Numbers = Sequence[float]

# COCO's spread of each keypoint's labels, in thousandths of the person's size.
KEYPOINT_SIGMAS = (26, 25, 25, 35, 35, 79, 79, 72, 72, 62, 62, 107, 107, 87, 87, 89, 89)


def overlap(one: Numbers, other: Numbers) -> float:
    """The intersection over union of two boxes."""
    common = math.prod(
        max(0, min(one[axis] + one[axis + 2], other[axis] + other[axis + 2]) - max(one[axis], other[axis]))
        for axis in (0, 1)
    )
    return common and common / (one[2] * one[3] + other[2] * other[3] - common)


def is_limb_found(truth: Numbers, segments: Sequence[Numbers]) -> bool:
    tolerance = math.dist(truth[:2], truth[2:]) / 2
    return any(
        math.dist(start, segment[:2]) <= tolerance and math.dist(end, segment[2:]) <= tolerance
        for start, end in ((truth[:2], truth[2:]), (truth[2:], truth[:2]))
        for segment in segments
    )


def with_losses_held(first: Numbers, quads: Sequence[Numbers | None]) -> list[Numbers]:
    held = [first]
    for quad in quads:
        held.append(quad or held[-1])
    return held[1:]


def share_within(pixels: float, quads: Sequence[Numbers], truths: Sequence[Numbers]) -> float:
    """By the root mean square over the corners."""
    return fmean(math.dist(quad, truth) / math.sqrt(4) < pixels for quad, truth in zip(quads, truths, strict=True))


def success_area(quads: Sequence[Numbers], truths: Sequence[Numbers]) -> float:
    def upright(quad: Numbers) -> Numbers:
        left, top = min(quad[::2]), min(quad[1::2])
        return [left, top, max(quad[::2]) - left, max(quad[1::2]) - top]

    overlaps = [overlap(upright(quad), upright(truth)) for quad, truth in zip(quads, truths, strict=True)]
    return fmean(fmean(value > step / 20 for value in overlaps) for step in range(21))


def pose_error(angle: str, pairs: Sequence[tuple[dict[str, Any], dict[str, str]]]) -> float:
    """The mean over pairs of a face and its truth, each the shorter way round."""
    return fmean(abs(math.remainder(face[angle] - float(truth[angle]), 360)) for face, truth in pairs)


def keypoint_similarity(found: Sequence[Numbers], truth: Numbers, area: float) -> float:
    """COCO's OKS, over the labelled keypoints. The truth has an x, a y and a visibility for each."""
    return fmean(
        math.exp(-(math.dist(point, truth[3 * k : 3 * k + 2]) ** 2) / (2 * area * (2 * sigma / 1000) ** 2))
        for k, (point, sigma) in enumerate(zip(found, KEYPOINT_SIGMAS, strict=True))
        if truth[3 * k + 2] > 0
    )
