"""Tracking by keypoints."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._errors import ArgumentError
from ._images import ImageLike
from ._pipeline import ColourPipeline, Cuda
from ._results import Track


@dataclass(frozen=True, eq=False, kw_only=True)
class Tracker(ColourPipeline):
    """Follows flat, textured objects, and finds them again when they come back: `add` each, then call it on each frame.

    channels: the order in a colour image, "bgr" as from OpenCV or "rgb" as from Pillow.
    threshold: with less confidence an object is lost.
    classifiers: for each object; each knows one keypoint.
    selectors, features: each classifier chooses so many of so many Haar features.
    samples: the keypoints that each object learns from in a frame.
    keypoints: "hessian", which follow SURF, or OpenCV's "sift".
    """

    cuda: Cuda = "auto"
    threshold: float = 0.25
    classifiers: int = 60
    selectors: int = 20
    features: int = 250
    samples: int = 40
    seed: int = 1
    keypoints: Literal["hessian", "sift"] = "hessian"

    def _make_native(self, options: dict[str, Any]) -> _core.Pipeline:
        return _core.tracker(options)

    def add(self, image: ImageLike, region: ArrayLike) -> Track:
        """Learns an object from a box (x, y, width, height), or from four (x, y) corners in order. Ids count from 0."""
        numbers = np.asarray(region, np.float32)
        if numbers.shape not in {(4,), (4, 2), (4, 1, 2), (8,)}:
            raise ArgumentError(f"the region has shape {numbers.shape}; give (x, y, width, height) or four corners")
        return self._native.add(image, numbers.ravel().tolist())

    def remove(self, id: int) -> None:
        """Forgets an object."""
        self._native.remove(id)

    def __call__(self, image: ImageLike) -> list[Track]:
        """Every object in the next frame, in order of id."""
        tracks: list[Track] = self._native.run(image)
        return tracks

    def track(self, image: ImageLike) -> list[Track]:
        """The same as calling the tracker."""
        return self(image)

    def set_threshold(self, threshold: float) -> None:
        """Changes the confidence below which an object is lost."""
        self._native.set("threshold", threshold)
        vars(self)["threshold"] = threshold

    def __getstate__(self) -> tuple[int, dict[str, Any]]:
        if self._native.objects() > 0:
            raise ArgumentError("what a tracker has learnt cannot be pickled; pickle it before adding objects")
        return super().__getstate__()
