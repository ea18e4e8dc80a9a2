"""FFT convolution, nearest-neighbour search and k-means."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._images import ImageLike, each_image
from ._pipeline import Cuda, ImagePipeline, Pipeline
from ._results import Assignments, Clustering


def frozen_copy(values: ArrayLike) -> NDArray[Any]:
    """The extension has a copy of its own, which a change to this one would not reach."""
    copy = np.array(values)
    copy.flags.writeable = False
    return copy


@dataclass(frozen=True, eq=False)
class Convolver(ImagePipeline):
    """Convolves images with a bank of kernels by FFT: `Convolver([kernel])(image)[0]`.

    An impulse gives the kernel back; `cv2.filter2D` does not flip it.

    kernels: 2D arrays of up to 1,025 a side. Their sizes may differ.
    border: what lies beyond the edge of `abcd`: `cb|abcd|cb`, `aa|abcd|dd` or `00|abcd|00`.
    """

    kernels: Iterable[ArrayLike]
    _: KW_ONLY
    border: Literal["reflect", "replicate", "zero"] = "reflect"

    if TYPE_CHECKING:
        _native: ClassVar[_core.Convolver]

    def _make_native(self, options: dict[str, Any]) -> _core.Convolver:
        options["kernels"] = vars(self)["kernels"] = tuple(map(frozen_copy, self.kernels))
        return _core.Convolver(options)

    def __call__(self, image: ImageLike) -> list[NDArray[np.float32]]:
        """A result for each kernel, from an image of real numbers with up to 4 channels."""
        return self._native.run(image)

    def convolve(self, image: ImageLike) -> list[NDArray[np.float32]]:
        """The same as calling the convolver."""
        return self(image)

    def convolve_all(self, images: Iterable[ImageLike]) -> list[list[NDArray[np.float32]]]:
        """The results of each image. Small images share one transform."""
        return self._native.run_all(list(each_image(images)))


@dataclass(frozen=True, eq=False)
class Codebook(Pipeline):
    """Finds the nearest of a fixed set of words, by Euclidean distance: `Codebook(words)(vectors).words`.

    words: one in each row. With CUDA a word may be chosen that is at most 0.1% further than the nearest.
    device_bytes: vectors that take more are streamed through the GPU in parts. 0 stands for half of its free memory.
    """

    words: ArrayLike
    _: KW_ONLY
    cuda: Cuda = "auto"
    device_bytes: int = 0

    if TYPE_CHECKING:
        _native: ClassVar[_core.Codebook]

    def _make_native(self, options: dict[str, Any]) -> _core.Codebook:
        native = _core.Codebook(options)
        vars(self)["words"] = frozen_copy(np.asarray(self.words, np.float32))
        return native

    def __call__(self, vectors: ArrayLike) -> Assignments:
        """The nearest word to each row."""
        return self._native.run(vectors)

    def nearest(self, vectors: ArrayLike) -> Assignments:
        """The same as calling the codebook."""
        return self(vectors)


def k_means(
    points: ArrayLike,
    clusters: int,
    *,
    iterations: int = 50,
    tolerance: float = 1e-4,
    seed: int = 1,
    device: int | None = None,
    cuda: Cuda = "auto",
    device_bytes: int = 0,
) -> Clustering:
    """Clusters the rows by Lloyd's algorithm, from a k-means++ seeding.

    It stops after `iterations`, or once one lowers the objective by less than `tolerance` of it.
    """
    return _core.k_means(locals())
