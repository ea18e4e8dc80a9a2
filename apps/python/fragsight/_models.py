"""Trained models. Each is the bytes of its file, so it needs no device and travels in a pickle."""

import os
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._errors import ArgumentError
from ._pickling import Reduced, reduced
from ._results import Box

AnyPath = str | os.PathLike[str]


class Model:
    def __init__(self, data: bytes) -> None:
        if not isinstance(data, bytes):
            raise ArgumentError(f"a model is made from bytes; for a file, use {type(self).__name__}.load(path)")
        self._data = data

    def save(self, path: AnyPath) -> None:
        """Writes a safetensors file. An existing file is replaced only once the new one is whole."""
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
        self._window, self._object, self._threshold = _core.describe_hog_model(data)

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
    """Codebooks and an SVM, from the bytes of their file."""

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
