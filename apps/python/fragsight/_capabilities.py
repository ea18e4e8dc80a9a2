"""The bases of the classes in _catalog.py. generate.py chooses among them by what a pipeline's spec says it can do."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._boxes import Boxes, box_rows
from ._errors import ArgumentError
from ._images import Channels, ImageLike, each_image
from ._pipeline import ImagePipeline
from ._results import ShaderParameter

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True, eq=False, kw_only=True)
class SpecPipeline(ImagePipeline):
    channels: Channels = "bgr"

    _spec: ClassVar[str]
    _pairs: ClassVar[tuple[str, ...]] = ()  # These options are sequences of pairs.
    if TYPE_CHECKING:
        _native: ClassVar[_core.Pipeline]

    def _make_native(self, options: dict[str, Any]) -> _core.Pipeline:
        # An iterator can be read only once.
        pairs = {name: tuple(options[name]) for name in self._pairs if isinstance(options[name], Iterable)}
        native = _core.Pipeline(self._spec, options | pairs)
        vars(self).update({name: tuple(map(tuple, given)) for name, given in pairs.items()})
        return native


class CatalogPipeline(SpecPipeline, Generic[Result]):
    def __call__(self, image: ImageLike) -> Result:
        """The results for a `Frame`, or an image of shape (H, W) or (H, W, 1, 3 or 4). None may be in flight."""
        result: Result = self._native.run(image)
        return result

    def _run_all(self, images: Iterable[ImageLike], max_batch: int | None) -> list[Result]:
        waiting = each_image(images)
        results: list[Result] = []
        while batch := list(islice(waiting, max_batch)):  # Between two, Ctrl-C is heard.
            results += self._native.run_all(batch)
        return results


class Queued(CatalogPipeline[Result]):
    def submit(self, image: ImageLike) -> None:
        """Starts a frame and returns; the image may then be changed. Requires `in_flight < frames_in_flight`."""
        self._native.submit(image)

    def collect(self) -> Result:
        """Waits for the oldest frame in flight."""
        result: Result = self._native.collect()
        return result

    @property
    def in_flight(self) -> int:
        """The frames submitted and not yet collected."""
        return self._native.in_flight()

    @property
    def ready(self) -> bool:
        """Whether a frame is in flight, and `collect` need not wait for the GPU to finish it."""
        return self._native.ready()


class HasThreshold(SpecPipeline):
    def set_threshold(self, threshold: float) -> None:
        """Changes the option `threshold`, for frames from now on."""
        self._native.set("threshold", threshold)
        vars(self)["threshold"] = threshold


class TakesBoxes(SpecPipeline, Generic[Item]):
    def in_boxes(self, image: ImageLike, boxes: Boxes) -> list[Item]:
        """A result for each detection or (x, y, width, height), in the place of those that it would find itself."""
        found: list[Item] = self._native.run_in_boxes(image, box_rows(boxes))
        return found


class HasHistory(SpecPipeline):
    def reset(self) -> None:
        """Makes the next frame a first one, as a change of size does. Call it between one video and the next."""
        self._native.reset()


class FollowsObjects(SpecPipeline, Generic[Item]):
    def add(self, image: ImageLike, region: ArrayLike) -> Item:
        """Learns an object from a box (x, y, width, height), or from four (x, y) corners in order. Ids count from 0."""
        numbers = np.asarray(region, np.float32)
        if numbers.shape not in {(4,), (4, 2), (4, 1, 2), (8,)}:
            raise ArgumentError(f"the region has shape {numbers.shape}; give (x, y, width, height) or four corners")
        added: Item = self._native.add(image, numbers.ravel().tolist())
        return added

    def remove(self, id: int) -> None:
        """Forgets an object."""
        self._native.remove(id)

    def __getstate__(self) -> tuple[int, dict[str, Any]]:
        if self._native.objects() > 0:
            raise ArgumentError("what a tracker has learnt cannot be pickled; pickle it before adding objects")
        return super().__getstate__()


def each_number(parameters: Mapping[str, float | Sequence[float]]) -> dict[str, float]:
    """The extension knows a vector as `tint[0]`, `tint[1]` and so on, and checks its length against `tint[]`."""
    numbers: dict[str, Any] = {}
    for name, value in parameters.items():
        if np.ndim(value) == 0:
            numbers[name] = value
            continue
        parts = np.ravel(value, "F").tolist()  # A matrix goes column by column.
        numbers |= {f"{name}[]": len(parts)} if len(parts) != 1 else {}
        numbers |= {f"{name}[{index}]": part for index, part in enumerate(parts)}
    return numbers


class HasSource(SpecPipeline):
    parameters: Mapping[str, float | Sequence[float]]

    def _make_native(self, options: dict[str, Any]) -> _core.Pipeline:
        parameters = dict(self.parameters)
        native = super()._make_native(options | {"parameters": each_number(parameters)})
        files, declared, outputs = native.describe_source()
        vars(self).update(_files=files, _declared=declared, outputs=outputs, parameters=MappingProxyType(parameters))
        return native

    def declared_parameters(self) -> list[ShaderParameter]:
        """The file's parameters in its order, with their ranges and values now. A vector has one for each number."""
        declared: list[ShaderParameter] = vars(self)["_declared"]
        numbers = each_number(self.parameters)
        return [each._replace(value=float(numbers.get(each.name, each.default))) for each in declared]

    def set(self, parameter: str, value: float | Sequence[float]) -> None:
        """Changes a parameter, for frames submitted from now on. The value must suit its type and range."""
        numbers = each_number({parameter: value})
        before = [each for each in self.declared_parameters() if each.name in numbers] if len(numbers) > 1 else []
        try:
            for name, number in numbers.items():
                self._native.set(name, number)
        except (ArgumentError, TypeError):
            for each in before:
                self._native.set(each.name, each.value)
            raise
        others = {name: held for name, held in self.parameters.items() if name != parameter}
        vars(self)["parameters"] = MappingProxyType({**others, parameter: value})

    def bind(self, name: str, image: ImageLike) -> None:
        """Gives a further input a copy of the image, for frames from now on. `close` and pickles forget it."""
        self._native.bind(name, image)

    def __getstate__(self) -> tuple[int, dict[str, Any]]:
        version, options = super().__getstate__()
        return version, options | {"parameters": dict(self.parameters)}
