"""Identities, counting and redaction, for the results of any detector."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._boxes import Boxes, box_rows
from ._context import MAX_MEGAPIXELS
from ._errors import ArgumentError
from ._images import ImageLike
from ._pipeline import Executor, Pipeline
from ._results import Event


def one_each(name: str, values: Iterable[Any], count: int) -> list[Any]:
    listed = list(values)
    if len(listed) != count:
        raise ArgumentError(f"there are {count} detections and {len(listed)} {name}")
    return listed


class Associator:
    """Follows the objects of one video through its detections, and gives each an id. It needs no device.

    threshold: a detection with a lower score can continue an object, and cannot begin one.
    memory: the seconds for which a hidden object keeps its id.
    """

    def __init__(self, *, threshold: float = 0.6, memory: float = 1.5) -> None:
        self._native = _core.Associator(threshold, memory)

    def update(
        self,
        detections: Boxes,
        time: float,
        *,
        scores: Iterable[float] | None = None,
        class_ids: Iterable[int] | None = None,
        camera_motion: ArrayLike | None = None,
    ) -> list[int | None]:
        """The id of each of a frame's detections, or None for a weak one that continues no object.

        detections: a pipeline's results; or rows of (x, y, width, height), with `scores` and `class_ids` beside them.
        time: in seconds. It must not go back.
        camera_motion: a 2x3 matrix that leads from the last frame's pixels to this one's, if you know it.
        """
        found = list(detections)
        scores = (getattr(each, "score", 1) for each in found) if scores is None else scores
        class_ids = (getattr(each, "class_id", 0) for each in found) if class_ids is None else class_ids
        columns = (
            one_each("scores", map(float, scores), len(found)),
            one_each("classes", map(int, class_ids), len(found)),
        )
        motion = None if camera_motion is None else np.asarray(camera_motion, np.float32)
        if motion is not None and motion.shape != (2, 3):
            raise ArgumentError(f"camera_motion has shape {motion.shape}; it must be 2x3")
        rows = list(zip(box_rows(found), *columns, strict=True))
        return self._native.update(rows, time, None if motion is None else motion.ravel().tolist())


def named_points(shapes: Mapping[str, ArrayLike] | None) -> list[tuple[str, list[list[float]]]]:
    arrays = {name: np.asarray(points, np.float32) for name, points in (shapes or {}).items()}
    if odd := [name for name, points in arrays.items() if points.size % 2]:
        raise ArgumentError(f"{odd[0]} needs an x and a y for each point")
    return [(name, points.reshape(-1, 2).tolist()) for name, points in arrays.items()]


class Counter:
    """Watches the objects of one video at lines and zones, by the middles of their boxes' lower edges.

    lines: each name's two points. Forward is to the right-hand side of one who walks from the first to the second.
    zones: each name's three corners or more.
    memory: as for the `Associator`.
    """

    def __init__(
        self,
        *,
        lines: Mapping[str, ArrayLike] | None = None,
        zones: Mapping[str, ArrayLike] | None = None,
        memory: float = 1.5,
    ) -> None:
        self._native = _core.Counter(named_points(lines), named_points(zones), memory)

    def update(self, detections: Boxes, ids: Iterable[int | None], time: float) -> list[Event]:
        """What has happened since the last frame. `ids` are those that an `Associator` gave the detections."""
        found = list(detections)
        objects = zip(one_each("ids", ids, len(found)), box_rows(found), found, strict=True)
        rows = [(id, box, getattr(each, "class_name", "")) for id, box, each in objects if id is not None]
        return self._native.update(rows, time)


@dataclass(frozen=True, eq=False, kw_only=True)
class Redactor(Pipeline):
    """Hides boxes on the GPU: `Redactor()(image, detector(image))`.

    margin: each box grows on every side by this part of its shorter side.
    """

    style: Literal["blur", "pixelate", "solid"] = "blur"
    margin: float = 0.3
    executor: Executor = "auto"
    max_megapixels: float = MAX_MEGAPIXELS

    if TYPE_CHECKING:
        _native: ClassVar[_core.Redactor]

    def _make_native(self, options: dict[str, Any]) -> _core.Redactor:
        return _core.Redactor(options)

    def __call__(self, image: ImageLike, boxes: Boxes) -> NDArray[np.uint8]:
        """A copy of the image, in which each detection or (x, y, width, height) is hidden."""
        return self._native.run(image, box_rows(boxes))
