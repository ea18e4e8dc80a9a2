"""What the pipelines give. apps/python/results.cpp fills these tuples in the order of their fields."""

import copyreg
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._pickling import reduced


class Box(NamedTuple):
    """An upright box, in pixels from the image's top-left corner."""

    x: float
    y: float
    width: float
    height: float


class Detection(NamedTuple):
    """An object. The score is the SVM's margin."""

    box: Box
    score: float


class Face(NamedTuple):
    """A square from eyebrows to chin, a score from 0 to 1, and the pose in degrees.

    Yaw is positive with the nose towards the image's left, roll clockwise, and pitch looking up. Pitch is None if the
    model does not give it.
    """

    box: Box
    score: float
    yaw: float
    roll: float
    pitch: float | None


class Limb(NamedTuple):
    """A bar that is lighter than both its sides, or `dark`er.

    `segment` is its axis as (x1, y1, x2, y2), `angle` runs from 0 up to 180 degrees with 90 pointing down, and `score`
    is the contrast of its weaker edge.
    """

    segment: tuple[float, float, float, float]
    width: float
    angle: float
    score: float
    dark: bool


class Track(NamedTuple):
    """One object in one frame. While it is lost, the geometry is where it was last seen.

    `quad` (4x2) holds the corners that were given, and `box` lies around them. `homography` (3x3) leads from the image
    in which the object was added to this one. `keypoints` (Nx2) are those recognised as the object's. Here, as in
    OpenCV, (0, 0) is the centre of the first pixel.
    """

    id: int
    state: Literal["tracking", "lost"]
    confidence: float
    quad: NDArray[np.float32]
    box: Box
    homography: NDArray[np.float64]
    keypoints: NDArray[np.float32]


class Scene(NamedTuple):
    """The best category, and the SVM's margin for each. Margins rank, and are not probabilities."""

    label: str
    scores: dict[str, float]


class Assignments(NamedTuple):
    """For each vector, the row of its nearest word and the squared distance to it."""

    words: NDArray[np.int32]
    squared_distances: NDArray[np.float32]


class Clustering(NamedTuple):
    """The centres, each point's centre, and the sum of squared distances after seeding and after each iteration."""

    centres: NDArray[np.float32]
    labels: NDArray[np.int32]
    objectives: NDArray[np.float64]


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


for _kind in (Box, Detection, Face, Limb, Track, Scene, Assignments, Clustering, ShaderParameter, DeviceInfo):
    copyreg.pickle(_kind, lambda result: reduced(type(result), *result))
