"""What all pipelines share. Their options are their fields, which the extension reads by name."""

from dataclasses import MISSING, dataclass, fields
from typing import TYPE_CHECKING, Any, Generic, Literal, Self, TypeVar

from numpy.typing import NDArray

from . import _core, _pickling
from ._images import ImageLike
from ._results import DeviceInfo

Executor = Literal["auto", "fragment", "compute"]
Cuda = Literal["auto", "on", "off"]
Result = TypeVar("Result")


def list_devices() -> list[DeviceInfo]:
    """Every device, usable or not. This starts the drivers, so a child forked later cannot use them."""
    return _core.list_devices()


@dataclass(frozen=True, eq=False, kw_only=True)
class Pipeline:
    """The base of every pipeline. It takes its device at the first call, and may be called from any thread.

    device: an index from `list_devices`. By default the first usable GPU, or failing that the software renderer.
    """

    device: int | None = None

    if TYPE_CHECKING:

        @property
        def _native(self) -> _core.Pipeline: ...

    def __post_init__(self) -> None:
        vars(self)["_native"] = self._make_native(dict(vars(self)))

    def _make_native(self, options: dict[str, Any]) -> _core.Pipeline:
        raise TypeError("Pipeline is only a base; use PeopleDetector or another of its subclasses")

    def on_device(self, device: int | None) -> Self:
        """A copy for that device, as a pickle would make it. This is for choosing one in a worker."""
        version, options = self.__getstate__()
        copy = object.__new__(type(self))
        copy.__setstate__((version, options | {"device": device}))
        return copy

    def open(self) -> DeviceInfo:
        """Takes the device now, so that a missing one or an option out of range shows at once. Says which it took."""
        return self._native.open()

    def close(self) -> None:
        """Frees the device's memory, and forgets all frames and tracked objects. A later call starts afresh."""
        self._native.close()

    @property
    def uses_cuda(self) -> bool:
        """Whether CUDA kernels do part of the work. Asking takes the device."""
        return self._native.uses_cuda()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __getstate__(self) -> tuple[int, dict[str, Any]]:
        return _pickling.VERSION, {name: value for name, value in vars(self).items() if name != "_native"}

    def __setstate__(self, state: tuple[int, dict[str, Any]]) -> None:
        _pickling.require_readable(state[0])
        # A pickle lacks the options that were added after it was made.
        defaults = {field.name: field.default for field in fields(self) if field.default is not MISSING}
        vars(self).update(defaults | state[1])
        Pipeline.__post_init__(self)


@dataclass(frozen=True, eq=False, kw_only=True)
class ImagePipeline(Pipeline):
    executor: Executor = "auto"
    max_megapixels: float = 200
    time_passes: bool = False

    def pass_times(self) -> list[tuple[str, float]]:
        """Each pass of the last frame, with its milliseconds. Empty without `time_passes`."""
        return self._native.pass_times()

    def texture_names(self) -> list[str]:
        """The intermediate textures of the last frame, which each pipeline's page describes."""
        return self._native.texture_names()

    def texture(self, name: str) -> NDArray[Any]:
        """A copy of one of those, with its layers one below the other."""
        return self._native.texture(name)


@dataclass(frozen=True, eq=False, kw_only=True)
class ColourPipeline(ImagePipeline):
    channels: Literal["bgr", "rgb"] = "bgr"


@dataclass(frozen=True, eq=False, kw_only=True)
class QueuedPipeline(ColourPipeline, Generic[Result]):
    frames_in_flight: int = 3

    def __call__(self, image: ImageLike) -> Result:
        """The results for an image of shape (H, W) or (H, W, 1, 3 or 4). Requires that no frame is in flight."""
        result: Result = self._native.run(image)
        return result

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
