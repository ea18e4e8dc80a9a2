"""Real-time computer vision on any GPU with OpenGL 4.5.

for box, score in fragsight.PeopleDetector()(image):
    print(box.x, box.y, box.width, box.height, score)
"""

from ._core import __version__
from ._detectors import Detector, FaceDetector, LimbFinder, PeopleDetector
from ._errors import ArgumentError, DeviceError, Error, FileError, ModelError, OutOfMemoryError, ShaderError
from ._models import FaceModel, HogModel, SceneModel
from ._numerics import Codebook, Convolver, k_means
from ._pipeline import Pipeline, list_devices
from ._results import Assignments, Box, Clustering, Detection, DeviceInfo, Face, Limb, Scene, ShaderParameter, Track
from ._scenes import SceneClassifier
from ._shaders import ShaderPipeline
from ._tracker import Tracker
from ._training import cross_validate_scenes, train_detector, train_faces, train_scenes

__all__ = [
    "ArgumentError",
    "Assignments",
    "Box",
    "Clustering",
    "Codebook",
    "Convolver",
    "Detection",
    "Detector",
    "DeviceError",
    "DeviceInfo",
    "Error",
    "Face",
    "FaceDetector",
    "FaceModel",
    "FileError",
    "HogModel",
    "Limb",
    "LimbFinder",
    "ModelError",
    "OutOfMemoryError",
    "PeopleDetector",
    "Pipeline",
    "Scene",
    "SceneClassifier",
    "SceneModel",
    "ShaderError",
    "ShaderParameter",
    "ShaderPipeline",
    "Track",
    "Tracker",
    "__version__",
    "cross_validate_scenes",
    "k_means",
    "list_devices",
    "train_detector",
    "train_faces",
    "train_scenes",
]

# Tracebacks and pickles then hold the public names, which stay when the files behind them move.
for _name in __all__:
    if callable(globals()[_name]):
        globals()[_name].__module__ = __name__
