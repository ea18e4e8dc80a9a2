"""What the pipelines take as an image."""

from collections.abc import Iterable, Iterator
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from ._errors import ArgumentError


class HasArrayInterface(Protocol):
    """As Pillow's images have."""

    @property
    def __array_interface__(self) -> Any: ...


ImageLike = ArrayLike | HasArrayInterface


def each_image(images: Iterable[ImageLike]) -> Iterator[ImageLike]:
    """Refuses a lone image, whose rows would pass for images."""
    if isinstance(images, np.ndarray) and (images.ndim == 2 or (images.ndim == 3 and images.shape[2] <= 4)):
        raise ArgumentError(f"an array of shape {images.shape} is one image; give a list of images")
    return iter(images)
