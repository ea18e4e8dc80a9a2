"""Scene categories."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, field
from itertools import islice
from typing import Any

from . import _core
from ._images import ImageLike, each_image
from ._models import SceneModel
from ._pipeline import ColourPipeline, Cuda
from ._results import Scene

BATCH = 64


@dataclass(frozen=True, eq=False)
class SceneClassifier(ColourPipeline):
    """Says what kind of place a picture shows: `SceneClassifier()(image).label`.

    channels: the order in a colour image, "bgr" as from OpenCV or "rgb" as from Pillow.
    """

    model: SceneModel = field(default_factory=SceneModel.standard)
    _: KW_ONLY
    cuda: Cuda = "auto"

    def _make_native(self, options: dict[str, Any]) -> _core.Pipeline:
        return _core.scene_classifier(options)

    def __call__(self, image: ImageLike) -> Scene:
        """The category of a uint8 image of shape (H, W) or (H, W, 1, 3 or 4)."""
        return self._named(*self._native.run(image))

    def classify(self, image: ImageLike) -> Scene:
        """The same as calling the classifier."""
        return self(image)

    def classify_all(self, images: Iterable[ImageLike]) -> list[Scene]:
        """The same results as one by one, and on a GPU far sooner."""
        waiting = each_image(images)
        scenes: list[Scene] = []
        while batch := list(islice(waiting, BATCH)):  # Between two, Ctrl-C is heard.
            scenes += [self._named(*scene) for scene in self._native.run_all(batch)]
        return scenes

    def _named(self, label: str, scores: list[float]) -> Scene:
        return Scene(label, dict(zip(self.model.categories, scores, strict=True)))
