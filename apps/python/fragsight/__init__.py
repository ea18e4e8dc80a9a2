"""Real-time computer vision on any GPU with OpenGL 4.5.

for box, score in fragsight.PeopleDetector()(image):
    print(box.x, box.y, box.width, box.height, score)
"""

from ._catalog import *  # noqa: F403
from ._context import Context as Context
from ._core import __version__ as __version__
from ._errors import ArgumentError as ArgumentError
from ._errors import DeviceError as DeviceError
from ._errors import Error as Error
from ._errors import FileError as FileError
from ._errors import ModelError as ModelError
from ._errors import OutOfMemoryError as OutOfMemoryError
from ._errors import ShaderError as ShaderError
from ._following import Associator as Associator
from ._following import Counter as Counter
from ._following import Redactor as Redactor
from ._images import Frame as Frame
from ._models import FaceModel as FaceModel
from ._models import HogModel as HogModel
from ._models import NetworkModel as NetworkModel
from ._models import SceneModel as SceneModel
from ._networks import Network as Network
from ._numerics import Codebook as Codebook
from ._numerics import Convolver as Convolver
from ._numerics import k_means as k_means
from ._pickling import publish as _publish
from ._pipeline import Pipeline as Pipeline
from ._pipeline import list_devices as list_devices
from ._results import Assignments as Assignments
from ._results import Box as Box
from ._results import Clustering as Clustering
from ._results import DeviceInfo as DeviceInfo
from ._results import Event as Event
from ._results import ListedPoint as ListedPoint
from ._results import ShaderParameter as ShaderParameter
from ._results import TensorInfo as TensorInfo
from ._training import cross_validate_scenes as cross_validate_scenes
from ._training import train_detector as train_detector
from ._training import train_faces as train_faces
from ._training import train_scenes as train_scenes

# Type checkers would take an assignment to `__all__` for the whole list, and miss the catalogue's names.
globals()["__all__"] = sorted(["__version__", *(name for name in globals() if not name.startswith("_"))])
_publish([value for name, value in globals().items() if not name.startswith("_")])
