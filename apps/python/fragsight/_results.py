"""The results that no spec describes. apps/python/results.cpp fills these tuples in the order of their fields."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Box(NamedTuple):
    """An upright box, in pixels from the image's top-left corner."""

    x: float
    y: float
    width: float
    height: float


class Event(NamedTuple):
    """What an object did at the line or zone called `place`.

    One that has left was there for `dwell` seconds, and is `lost` if it ended inside.
    """

    type: Literal["forward", "backward", "entered", "left"]
    place: str
    id: int
    class_name: str
    time: float
    dwell: float
    lost: bool


class Assignments(NamedTuple):
    """For each vector, the row of its nearest word and the squared distance to it."""

    words: NDArray[np.int32]
    squared_distances: NDArray[np.float32]


class Clustering(NamedTuple):
    """The centres, each point's centre, and the sum of squared distances after seeding and after each iteration."""

    centres: NDArray[np.float32]
    labels: NDArray[np.int32]
    objectives: NDArray[np.float64]


class ListedPoint(NamedTuple):
    """A point of a shader pipeline's list. The score is its texel's red."""

    point: tuple[float, float]
    score: float


class ShaderParameter(NamedTuple):
    """What a `//!param` line declares, and its value now. A bool is 0 or 1."""

    name: str
    type: Literal["float", "int", "bool"]
    value: float
    default: float
    lowest: float
    highest: float
    description: str


class DeviceInfo(NamedTuple):
    """A device. `device=` takes its `index`. `problem` says why it cannot be used, and is empty if it can."""

    index: int  # type: ignore[assignment]
    name: str
    vendor: str
    version: str
    software: bool
    problem: str


class TensorInfo(NamedTuple):
    """An input or an output of a network. An axis of any length is None, and so is a shape that is not stated."""

    name: str
    shape: tuple[int | None, ...] | None
    dtype: str
