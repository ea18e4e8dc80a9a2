"""What all pipelines share. Their options are their fields, which the extension reads by name."""

from dataclasses import MISSING, dataclass, fields
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

from numpy.typing import NDArray

from . import _core, _pickling
from ._context import MAX_MEGAPIXELS, Context
from ._errors import ArgumentError
from ._results import DeviceInfo

Executor = Literal["auto", "fragment", "compute"]
Cuda = Literal["auto", "on", "off"]


def list_devices() -> list[DeviceInfo]:
    """Every device, usable or not. This starts the drivers, so a child forked later cannot use them."""
    return _core.list_devices()


@dataclass(frozen=True, eq=False, kw_only=True)
class Pipeline:
    """The base of every pipeline. It takes its device at the first call, and may be called from any thread.

    device: an index from `list_devices`. By default the first usable GPU, or failing that the software renderer.
    context: a `Context` to share with other pipelines. It then has the options `device` and `max_megapixels`.
    max_megapixels: the largest image that is sent to the device.
    channels: the order in a colour array, "bgr" as from OpenCV or "rgb" as from Pillow. A `Frame` has its own.
    """

    device: int | None = None
    context: Context | None = None

    if TYPE_CHECKING:
        _native: ClassVar[_core._Lazy]

    def __post_init__(self) -> None:
        options = dict(vars(self))
        if self.context is not None:
            if not isinstance(self.context, Context):
                raise ArgumentError(f"context is {self.context!r}; it must be a fragsight.Context")
            for name, default in {"device": None, "max_megapixels": MAX_MEGAPIXELS}.items():
                if options.get(name, default) not in (default, getattr(self.context, name)):
                    raise ArgumentError(f"{name} is {options[name]!r}, but the context's counts; give it to Context")
            options["context"] = self.context._native
        vars(self)["_native"] = self._make_native(options)
        if self.context is not None:
            self.context._pipelines[id(self._native)] = self._native

    def _make_native(self, options: dict[str, Any]) -> "_core._Lazy":
        raise TypeError("Pipeline is only a base; use PeopleDetector or another of its subclasses")

    def on_device(self, device: int | None) -> Self:
        """A copy for that device, which shares no context. This is for choosing a device in a worker."""
        version, options = self.__getstate__()
        if self.context is not None and "max_megapixels" in options:
            options["max_megapixels"] = self.context.max_megapixels
        copy = object.__new__(type(self))
        copy.__setstate__((version, options | {"device": device, "context": None}))
        return copy

    def open(self) -> DeviceInfo:
        """Takes the device now, so that a missing one or an option out of range shows at once. Says which it took."""
        return self._native.open()

    def close(self) -> None:
        """Frees its memory on the device, and forgets all frames and tracked objects. A later call starts afresh."""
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
    max_megapixels: float = MAX_MEGAPIXELS
    time_passes: bool = False

    if TYPE_CHECKING:
        _native: ClassVar[_core._Inspectable]

    def pass_times(self) -> list[tuple[str, float]]:
        """Each pass of the last frame, with its milliseconds. Empty without `time_passes`."""
        return self._native.pass_times()

    def texture_names(self) -> list[str]:
        """The intermediate textures of the last frame, which each pipeline's page describes."""
        return self._native.texture_names()

    def texture(self, name: str) -> NDArray[Any]:
        """A copy of one of those, with its layers one below the other."""
        return self._native.texture(name)
