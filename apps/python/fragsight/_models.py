"""Trained models. Each is the bytes of its file, so it needs no device and travels in a pickle."""

import os
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._errors import ArgumentError
from ._pickling import Reduced, reduced
from ._results import Box, TensorInfo

AnyPath = str | os.PathLike[str]


class Model:
    def __init__(self, data: bytes) -> None:
        if not isinstance(data, bytes):
            raise ArgumentError(f"a model is made from bytes; for a file, use {type(self).__name__}.load(path)")
        self._data = data

    def save(self, path: AnyPath) -> None:
        """Writes the model's file. An existing file is replaced only once the new one is whole."""
        _core.write_model(path, self._data)

    def __bytes__(self) -> bytes:
        return self._data

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and self._data == other._data

    def __hash__(self) -> int:
        return hash(self._data)

    def __reduce__(self) -> Reduced:
        return reduced(type(self), self._data)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self._data):,} bytes>"


class HogModel(Model):
    """A linear classifier over HOG features, from the bytes of its safetensors file."""

    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        self._window, self._object, self._threshold, self._class_name, self._min_size = _core.describe_hog_model(data)

    @classmethod
    def people(cls) -> Self:
        """The default pedestrian model."""
        return cls(_core.shipped_model("people"))

    @classmethod
    def paper(cls) -> Self:
        """The pedestrian model of Zhang and Nevatia's paper."""
        return cls(_core.shipped_model("people-paper"))

    @classmethod
    def load(cls, path: AnyPath) -> Self:
        """Reads a file written by `save`, by `fragsight train detector` or by `cv2.HOGDescriptor.save`."""
        return cls(_core.load_hog_model(path))

    @classmethod
    def from_opencv(
        cls,
        coefficients: ArrayLike,
        *,
        window: tuple[int, int] = (64, 128),
        block: tuple[int, int] = (16, 16),
        stride: tuple[int, int] = (8, 8),
        cell: tuple[int, int] = (8, 8),
        bins: int = 9,
        gamma: bool = True,
        object: tuple[float, float, float, float] | None = None,
    ) -> Self:
        """From what `setSVMDetector` takes. The defaults are those of `cv2.HOGDescriptor()`.

        `object` is the (x, y, width, height) in the window that is reported: by default a person, or else all of it.
        For any other setting, save the descriptor and `load` the file.
        """
        geometry = {"window": window, "block": block, "stride": stride, "cell": cell, "bins": bins, "gamma": gamma}
        row = np.asarray(coefficients, np.float32).reshape(1, -1)
        return cls(_core.hog_model_from_opencv(row, geometry | {"object": object}))

    @property
    def window(self) -> tuple[int, int]:
        """The width and height that are scanned, in pixels."""
        return self._window

    @property
    def object(self) -> Box:
        """Where the object lies in the window. This is the box that is reported."""
        return self._object

    @property
    def threshold(self) -> float:
        """The default of a detector's threshold."""
        return self._threshold

    @property
    def class_name(self) -> str:
        """The name of the class that the model was trained on. It is empty if there was none."""
        return self._class_name

    @property
    def min_size(self) -> float:
        """The default of a detector's `min_size`."""
        return self._min_size


class FaceModel(Model):
    """A face network, from the bytes of its file. The two that are shipped are for non-commercial research only."""

    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        self._threshold = _core.face_model_threshold(data)

    @classmethod
    def standard(cls) -> Self:
        """The default network."""
        return cls(_core.shipped_model("faces"))

    @classmethod
    def paper(cls) -> Self:
        """The network of Nasse, Thurau and Fink's paper."""
        return cls(_core.shipped_model("faces-paper"))

    @classmethod
    def load(cls, path: AnyPath) -> Self:
        """Reads a file written by `save` or by the face trainer."""
        return cls(_core.load_face_model(path))

    @property
    def threshold(self) -> float:
        """The default of a detector's threshold."""
        return self._threshold


class SceneModel(Model):
    """Codebooks or a network, and an SVM, from the bytes of their file."""

    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        self._categories = tuple(_core.scene_model_categories(data))

    @classmethod
    def standard(cls) -> Self:
        """Eight outdoor categories."""
        return cls(_core.shipped_model("scenes"))

    @classmethod
    def load(cls, path: AnyPath) -> Self:
        """Reads a file written by `save` or by `fragsight train scenes`."""
        return cls(_core.load_scene_model(path))

    @property
    def categories(self) -> tuple[str, ...]:
        """The labels that it can give."""
        return self._categories


class NetworkModel(Model):
    """A network, from the bytes of its ONNX file."""

    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        self._facts = _core.describe_network_model(data)

    @classmethod
    def load(cls, path: AnyPath) -> Self:
        """Reads an ONNX file, and any external data from the same folder; or a network of `fragsight models get`."""
        return cls(_core.load_network_model(path))

    def _tensors(self, side: str) -> tuple[TensorInfo, ...]:
        return tuple(
            TensorInfo(name, None if shape is None else tuple(None if n < 0 else n for n in shape), dtype)
            for name, shape, dtype in self._facts[side]
        )

    @property
    def inputs(self) -> tuple[TensorInfo, ...]:
        """The inputs, as the file declares them."""
        return self._tensors("inputs")

    @property
    def outputs(self) -> tuple[TensorInfo, ...]:
        """The outputs, as the file declares them."""
        return self._tensors("outputs")

    @property
    def opset(self) -> int:
        """The version of ONNX's operators."""
        return int(self._facts["opset"])

    @property
    def operators(self) -> dict[str, int]:
        """The number of nodes of each operator."""
        return dict(self._facts["operators"])

    @property
    def metadata(self) -> dict[str, str]:
        """The properties that the exporter stored."""
        return dict(self._facts["metadata"])

    @property
    def problems(self) -> tuple[str, ...]:
        """A sentence, with the cure, for each kind of thing that keeps it from running."""
        return tuple(self._facts["problems"])
