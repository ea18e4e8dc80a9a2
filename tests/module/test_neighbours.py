"""The module in one process with other libraries, which bring their own OpenCV, GL, BLAS and CUDA runtime."""

import importlib.util
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import fragsight

WITH_OPENCV = """
import numpy as np

assert cv2.__version__.startswith("{series}."), cv2.__version__
image = cv2.GaussianBlur(np.random.default_rng(1).integers(0, 256, (160, 200), np.uint8), (0, 0), 2)
image = cv2.normalize(image, None, 0, 255, cv2.NORM_MINMAX)
threads = cv2.getNumThreads()

# The tracker leans most on the module's own OpenCV, with SIFT and RANSAC.
tracker = fragsight.Tracker(keypoints="sift")
tracker.add(image, (40, 30, 110, 90))
[track] = tracker(cv2.warpAffine(image, np.float32([[1, 0, 5], [0, 1, -3]]), (200, 160)))
assert track.state == "tracking" and np.allclose(track.box[:2], (45, 27), atol=0.5), track

homography, _ = cv2.findHomography(np.float32([[40, 30], [150, 30], [150, 120], [40, 120]]), track.quad)
assert np.allclose(homography, track.homography / track.homography[2, 2], atol=0.01)
assert np.array_equal(cv2.imdecode(cv2.imencode(".png", image)[1], cv2.IMREAD_GRAYSCALE), image)
assert cv2.getNumThreads() == threads

# Each library's failures stay its own.
for call, error in [(lambda: cv2.resize(image, (0, 0)), cv2.error),
                    (lambda: fragsight.HogModel.load("broken.yml"), fragsight.ModelError)]:
    try:
        call()
    except error:
        continue
    raise AssertionError(error)
"""

WITH_TORCH = """
import numpy as np

torch.manual_seed(1)
where = "cuda" if torch.cuda.is_available() else "cpu"
words = torch.randn(50, 16, device=where)
labels = torch.randint(50, (2000,), device=where)
codebook = fragsight.Codebook(words.cpu())
for _ in range(2):  # Each library works after the other has.
    vectors = words[labels] + 0.01 * torch.randn(2000, 16, device=where)
    assert torch.equal(torch.cdist(vectors, words).argmin(1), labels)
    assert np.array_equal(codebook(vectors.cpu()).words, labels.cpu())

image, kernel = torch.rand(40, 50, device=where), torch.rand(5, 5, device=where)
[ours] = fragsight.Convolver([kernel.cpu()], border="zero")(image.cpu())
theirs = torch.nn.functional.conv2d(image[None].double(), kernel.flip(0, 1)[None, None].double(), padding=2)
assert np.allclose(ours, theirs[0].cpu(), atol=1e-3)
"""


def run_python(code, folder, first_on_path=None):
    path = os.pathsep.join(str(part) for part in (first_on_path, Path(fragsight.__file__).parents[1]) if part)
    environment = os.environ | {"PYTHONPATH": path}
    done = subprocess.run([sys.executable, "-B", "-c", code], cwd=folder, env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()


@pytest.mark.parametrize("imports", ["cv2, fragsight", "fragsight, cv2"])
@pytest.mark.parametrize("series", [4, 5])
def test_beside_opencv(series, imports, tmp_path):
    place = os.environ.get("FRAGSIGHT_OPENCV4") if series == 4 else None
    if series == 4 and not place:
        pytest.skip("FRAGSIGHT_OPENCV4 does not name a folder with opencv-python 4")
    if series == 5 and not importlib.util.find_spec("cv2"):
        pytest.skip("opencv-python is not installed")
    (tmp_path / "broken.yml").write_text("%YAML:1.0\n---\nhog: [1, {\n")
    run_python(f"import {imports}" + WITH_OPENCV.format(series=series), tmp_path, place)


@pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="PyTorch is not installed")
@pytest.mark.parametrize("imports", ["torch, fragsight", "fragsight, torch"])
def test_beside_pytorch(imports, tmp_path):
    run_python(f"import {imports}" + WITH_TORCH, tmp_path)


def test_importing_loads_no_codecs(tmp_path):
    loaded = run_python("import fragsight; print(open('/proc/self/maps').read())", tmp_path)
    assert "libopencv_core" in loaded
    assert not re.findall(r"lib(?:opencv_(?:imgcodecs|videoio|highgui)|avcodec|jpeg|png|tiff|glfw)\S*", loaded)
