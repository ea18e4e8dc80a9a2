"""Convolutional networks from ONNX files, on tensors or images."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._errors import ArgumentError
from ._models import NetworkModel
from ._pipeline import ImagePipeline

Outputs = list[NDArray[Any]]


def as_floats(tensors: Iterable[ArrayLike]) -> list[NDArray[np.float32]]:
    arrays = [np.asarray(tensor) for tensor in tensors]
    for array in arrays:
        if array.dtype.kind not in "biuf":
            raise ArgumentError(f"a tensor holds {array.dtype}; give an array of numbers for each input")
    return [array.astype(np.float32, copy=False) for array in arrays]


@dataclass(frozen=True, eq=False)
class Network(ImagePipeline):
    """Runs an ONNX model as GLSL passes: `logits, = Network(NetworkModel.load("net.onnx"))(tensor)`.

    Outputs come in the model's order. A batch runs also in a model that was exported for one image.

    outputs: the names of the tensors to give in the place of the model's own outputs. They may be inner ones.
    precision: of the weights and of the tensors between convolutions. Sums always have 32 bits.
    pixels: for `run_images`, the model's values for black and white: 0 to 1, 0 to 255, -1 to 1, or ImageNet's.
    order: for `run_images`, the order of the colours that the model was trained on.
    input_size: for `run_images`, the width and height; by default the model's, or else the first image's.
    fuse: without it every step is a pass of its own, which is slower.
    keep_tensors: inner tensors keep their memory, so that `tensor` and `texture` can give them.
    max_megabytes: an input is refused if the tensors and weights would take more on the device.
    frames_in_flight: how many runs may be submitted before one is collected.
    """

    model: NetworkModel
    _: KW_ONLY
    outputs: Sequence[str] = ()
    precision: Literal["fp16", "fp32"] = "fp16"
    pixels: Literal["unit", "bytes", "signed", "imagenet"] = "unit"
    order: Literal["rgb", "bgr"] = "rgb"
    channels: Literal["bgr", "rgb"] = "bgr"
    input_size: tuple[int, int] | None = None
    fuse: bool = True
    keep_tensors: bool = False
    max_megabytes: float = 4000.0
    frames_in_flight: int = 3

    if TYPE_CHECKING:
        _native: ClassVar[_core.Network]

    def _make_native(self, options: dict[str, Any]) -> _core.Network:
        if self.channels not in ("bgr", "rgb"):
            raise ArgumentError(f"channels is {self.channels!r}; it must be 'bgr' or 'rgb'")
        return _core.Network(options)

    def __call__(self, *tensors: ArrayLike) -> Outputs:
        """The outputs for a tensor for each of the model's inputs."""
        return self._native.start_on_tensors(as_floats(tensors), True)

    def run(self, *tensors: ArrayLike) -> Outputs:
        """The same as calling the network."""
        return self(*tensors)

    def run_images(self, *images: ArrayLike) -> Outputs:
        """The outputs for a batch of 8-bit images of any sizes, which the device scales and normalises."""
        return self._native.start_on_images(list(images), self.channels == "rgb", True)

    def submit(self, *tensors: ArrayLike) -> None:
        """Starts a run, and returns without waiting for it."""
        self._native.start_on_tensors(as_floats(tensors), False)

    def submit_images(self, *images: ArrayLike) -> None:
        """Starts a run on a batch of 8-bit images, and returns without waiting for it."""
        self._native.start_on_images(list(images), self.channels == "rgb", False)

    @property
    def ready(self) -> bool:
        """Whether a run is in flight, and `collect` need not wait for it."""
        return self._native.ready()

    def collect(self) -> Outputs:
        """Waits for the outputs of the oldest run in flight."""
        return self._native.collect()

    def tensor(self, name: str) -> NDArray[Any]:
        """A tensor of the last run, by one of `texture_names()`."""
        return self._native.tensor(name)
