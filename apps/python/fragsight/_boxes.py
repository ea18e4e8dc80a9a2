"""Boxes as callers have them: rows of numbers, or a pipeline's results."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ._errors import ArgumentError

Boxes = Iterable[Any]


def box_rows(boxes: Boxes) -> list[list[float]]:
    """Each is an (x, y, width, height), or has one as its `box`."""
    try:
        rows = [np.asarray(getattr(each, "box", each), np.float32) for each in boxes]
    except (TypeError, ValueError) as error:
        raise ArgumentError(f"the boxes must be results, or rows of (x, y, width, height): {error}") from error
    for row in rows:
        if row.shape != (4,):
            raise ArgumentError(f"a box has shape {row.shape}; give (x, y, width, height) for each")
    return [row.tolist() for row in rows]
