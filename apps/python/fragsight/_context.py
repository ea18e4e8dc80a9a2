"""A device that several pipelines share."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Self
from weakref import WeakValueDictionary

from . import _core
from ._pickling import Reduced, reduced
from ._results import DeviceInfo

MAX_MEGAPIXELS = 200


@dataclass(frozen=True, eq=False)
class Context:
    """A GL context on a thread of its own. Pipelines made with `context=` share it, and upload a `Frame` only once.

    It takes its device at the first call. Calls to its pipelines take turns. A pickle holds only the options.

    device: an index from `list_devices`. By default the first usable GPU, or failing that the software renderer.
    max_megapixels: the largest image that its pipelines send to the device.
    """

    device: int | None = None
    max_megapixels: float = MAX_MEGAPIXELS

    if TYPE_CHECKING:
        _native: ClassVar[_core.Context]
        _pipelines: ClassVar[WeakValueDictionary[int, _core._Lazy]]

    def __post_init__(self) -> None:
        vars(self).update(_native=_core.Context(vars(self)), _pipelines=WeakValueDictionary())

    def open(self) -> DeviceInfo:
        """Takes the device now, so that a missing one shows at once. Says which it took."""
        return self._native.open()

    def close(self) -> None:
        """Closes its pipelines, and frees the device once no frame has an upload there. A later call starts afresh."""
        for reference in self._pipelines.valuerefs():
            if (pipeline := reference()) is not None:
                pipeline.close()
        self._native.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> Reduced:
        return reduced(type(self), self.device, self.max_megapixels)
