"""The user's own GLSL."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from types import MappingProxyType
from typing import Any

from numpy.typing import NDArray

from . import _core
from ._images import ImageLike
from ._models import AnyPath
from ._pipeline import QueuedPipeline
from ._results import ShaderParameter


@dataclass(frozen=True, eq=False)
class ShaderPipeline(QueuedPipeline[dict[str, NDArray[Any]]]):
    """Runs a GLSL file of several passes on uint8 or float32 images: `ShaderPipeline("canny.glsl")(image)["edges"]`.

    The file, its includes and its lookups are read once, here, and travel in a pickle.

    channels: the order in a colour image. Results are always in the shader's order, red first.
    parameters: values in place of the file's defaults. `set` changes one later.
    outputs: the textures that a call gives. By default the file's last one.
    """

    file: AnyPath
    _: KW_ONLY
    parameters: Mapping[str, float] = field(default_factory=dict)
    outputs: Sequence[str] | None = None

    def __post_init__(self) -> None:
        vars(self)["_files"] = _core.read_shader_files(self.file)
        super().__post_init__()

    def _make_native(self, options: dict[str, Any]) -> _core.Pipeline:
        options["parameters"] = dict(self.parameters)
        vars(self)["parameters"] = MappingProxyType(options["parameters"])
        native, vars(self)["_declared"], vars(self)["outputs"] = _core.shader_pipeline(options)
        return native

    def run(self, image: ImageLike) -> dict[str, NDArray[Any]]:
        """The same as calling the pipeline."""
        return self(image)

    def declared_parameters(self) -> list[ShaderParameter]:
        """The file's parameters in its order, with their ranges and their values now."""
        declared: list[ShaderParameter] = vars(self)["_declared"]
        return [each._replace(value=float(self.parameters.get(each.name, each.default))) for each in declared]

    def set(self, parameter: str, value: float) -> None:
        """For frames submitted from now on. The value must suit the parameter's type and range."""
        self._native.set(parameter, value)
        vars(self)["parameters"] = MappingProxyType({**self.parameters, parameter: value})

    def reset(self) -> None:
        """Makes the next frame a first one, as a change of size does. Call it between one video and the next."""
        self._native.reset()

    def __getstate__(self) -> tuple[int, dict[str, Any]]:
        version, options = super().__getstate__()
        return version, options | {"parameters": dict(self.parameters)}
