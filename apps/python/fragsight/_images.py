"""What the pipelines take as an image."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Protocol

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._errors import ArgumentError
from ._pickling import Reduced, reduced

Channels = Literal["bgr", "rgb"]


class HasArrayInterface(Protocol):
    """As Pillow's images have."""

    @property
    def __array_interface__(self) -> Any: ...


@dataclass(frozen=True, eq=False)
class Frame:
    """An image that the pipelines of one `Context` upload only once. It is accepted wherever an image is.

    It does not copy the pixels. Leave them as they are until every pipeline has been given the frame, and make a new
    frame for the next picture. A pickle holds the pixels, and no upload.

    image: uint8, or for a shader pipeline also uint16 or float32.
    channels: the order in a colour image. It counts in the place of the pipeline's.
    time: the seconds since the first frame of its stream.
    stream: the number by which your program knows the camera or video.
    """

    image: ArrayLike | HasArrayInterface = field(repr=False)
    channels: Channels = "bgr"
    time: float = 0.0
    stream: int = 0

    if TYPE_CHECKING:
        _native: ClassVar[_core.Frame]

    def __post_init__(self) -> None:
        vars(self)["_native"] = _core.Frame(vars(self))

    def __reduce__(self) -> Reduced:
        return reduced(type(self), self.image, self.channels, self.time, self.stream)


ImageLike = ArrayLike | HasArrayInterface | Frame


def each_image(images: Iterable[ImageLike]) -> Iterator[ImageLike]:
    """Refuses a lone image, whose rows would pass for images."""
    if isinstance(images, Frame):
        raise ArgumentError("a frame is one image; give a list of images")
    if isinstance(images, np.ndarray) and (images.ndim == 2 or (images.ndim == 3 and images.shape[2] <= 4)):
        raise ArgumentError(f"an array of shape {images.shape} is one image; give a list of images")
    return iter(images)
