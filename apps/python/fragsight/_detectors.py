"""The pipelines that search an image at every size. Results come best first, the same on every run."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from . import _core
from ._images import ImageLike, each_image
from ._models import FaceModel, HogModel
from ._pipeline import Cuda, QueuedPipeline, Result
from ._results import Detection, Face, Limb


class Search(QueuedPipeline[list[Result]]):
    def set_threshold(self, threshold: float) -> None:
        """Changes the lowest score that is reported, for frames submitted from now on."""
        self._native.set("threshold", threshold)
        vars(self)["threshold"] = threshold


@dataclass(frozen=True, eq=False)
class Detector(Search[Detection]):
    """Finds objects with a HOG model: `Detector(model)(image)`. Options left at None come from the model.

    channels: the order in a colour image, "bgr" as from OpenCV or "rgb" as from Pillow.
    min_size, max_size: the objects' heights in pixels. The image is enlarged if it must be.
    scale_step: the ratio of one size to the next.
    padding: how far windows reach past the image. By default the object can touch every edge.
    suppress: if False, every window at or above the threshold is returned.
    overlap: a box yields to a better one if they share more than this of the smaller.
    """

    model: HogModel
    _: KW_ONLY
    threshold: float | None = None
    min_size: float | None = None
    max_size: float | None = None
    scale_step: float | None = None
    padding: tuple[int, int] | None = None
    suppress: bool = True
    overlap: float = 0.55
    max_detections: int | None = None

    def _make_native(self, options: dict[str, Any]) -> _core.Pipeline:
        return _core.detector(options)

    def detect(self, image: ImageLike) -> list[Detection]:
        """The same as calling the detector."""
        return self(image)


@dataclass(frozen=True, eq=False)
class PeopleDetector(Detector):
    """Finds upright people: `PeopleDetector()(image)`. It has the options of `Detector`."""

    model: HogModel = field(default_factory=HogModel.people)


@dataclass(frozen=True, eq=False)
class FaceDetector(Search[Face]):
    """Finds faces and their pose: `FaceDetector()(image)`. Options left at None come from the model.

    The shipped models are for non-commercial research only.

    channels: the order in a colour image, "bgr" as from OpenCV or "rgb" as from Pillow.
    min_size, max_size: the sides to look for, in pixels.
    scale_step: the ratio of one size to the next.
    stride: pixels between windows: 4, or for more precision 2 or 1. Each halving is four times the work.
    """

    model: FaceModel = field(default_factory=FaceModel.standard)
    _: KW_ONLY
    cuda: Cuda = "auto"
    threshold: float | None = None
    min_size: float | None = None
    max_size: float | None = None
    scale_step: float | None = None
    stride: int | None = None
    max_faces: int | None = None

    def _make_native(self, options: dict[str, Any]) -> _core.Pipeline:
        return _core.face_detector(options)

    def detect(self, image: ImageLike) -> list[Face]:
        """The same as calling the detector."""
        return self(image)


@dataclass(frozen=True, eq=False, kw_only=True)
class LimbFinder(Search[Limb]):
    """Finds limb-like bars: `LimbFinder(sizes=[(22, 13)])(image)`.

    channels: the order in a colour image, "bgr" as from OpenCV or "rgb" as from Pillow.
    sizes: (length, width) pairs in pixels. By default they suit a person who fills much of the image.
    angles: how many, evenly over 180 degrees.
    separation: a limb yields to a better one whose ends are both nearer than this part of the shorter length.
    max_limbs: in each image, or None for all.
    """

    sizes: Sequence[tuple[float, float]] = ()
    angles: int = 12
    threshold: float = 0.05
    separation: float = 0.5
    max_limbs: int | None = 100

    def _make_native(self, options: dict[str, Any]) -> _core.Pipeline:
        if isinstance(self.sizes, Iterable):  # An iterator can be read only once.
            options["sizes"] = vars(self)["sizes"] = tuple(self.sizes)
        native = _core.limb_finder(options)
        vars(self)["sizes"] = tuple(map(tuple, self.sizes))
        return native

    def find(self, image: ImageLike) -> list[Limb]:
        """The same as calling the finder."""
        return self(image)

    def find_all(self, images: Iterable[ImageLike]) -> list[list[Limb]]:
        """The limbs of each image. Small images share one transform, whose rounding may move a score by a step."""
        return self._native.run_all(list(each_image(images)))
