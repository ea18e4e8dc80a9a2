"""Runs the Python of docs/opencv.md, and then checks what the page says of its results."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import fragsight

GUIDE = Path(__file__).parents[2] / "docs/opencv.md"

CLAIMS = """
import numpy as np

def centre(box):
    return np.add(box[:2], np.divide(box[2:], 2))

def has_one_at(results, box):
    return any(np.linalg.norm(centre(result.box) - centre(box)) < box[2] / 4 for result in results)

assert (len(hits), len(their_hits), len(windows), len(found)) == (28, 28, 2, 3)
assert has_one_at(found, windows[np.argmax(weights)]) and has_one_at(people, windows[np.argmax(weights)])
assert set(found) <= set(fragsight.Detector(model, suppress=False)(street))
assert [len(cv2.groupRectangles([(0, 0, 64, 128)] * count, 2)[0]) for count in (2, 3)] == [0, 1]
assert same_model == model

assert np.allclose(sorted(hit.score for hit in hits), sorted(their_scores), rtol=0, atol=0.003)
assert np.allclose(hits[0].box, their_hits[np.argmax(their_scores)], atol=2), hits[0]
assert model.object.height == 0.75 * 128

[face] = faces
[rectangle] = [rectangle for rectangle in rectangles if has_one_at(faces, rectangle)]
assert (round(face.box.width), rectangle[2]) == (29, 37)

assert track.state == "tracking" and np.allclose(track.box, (14, 17, 200, 150), atol=0.5), track
assert ok and np.allclose(their_box, track.box, atol=4), their_box
gone = photo[:240, :320]
assert their_tracker.update(gone)[0] and tracker(gone)[0].state == "lost"
back = np.roll(frames[0], (60, 90), (0, 1))
assert not np.allclose(their_tracker.update(back)[1], (110, 80, 200, 150), atol=10)
[track] = tracker(back)
assert track.state == "tracking" and np.allclose(track.box, (110, 80, 200, 150), atol=0.5), track
try:
    tracker.add(np.zeros_like(back), box)
    raise AssertionError("a plain object was taken")
except fragsight.ArgumentError:
    pass
"""


def test_the_guide_runs_and_its_claims_hold(tmp_path):
    if "FRAGSIGHT_OPENCV4" not in os.environ:
        pytest.skip("FRAGSIGHT_OPENCV4 does not name a folder with opencv-python 4")
    for name in ("vtest.avi", "messi5.jpg"):
        (tmp_path / name).symlink_to(Path(os.environ["FRAGSIGHT_SAMPLE"]).with_name(name))
    snippets = re.findall(r"```python\n(.*?)```", GUIDE.read_text(), re.DOTALL)
    (tmp_path / "guide.py").write_text("\n".join([*snippets, CLAIMS]))
    # In a process of its own, since this one may hold OpenCV 5.
    path = os.pathsep.join([os.environ["FRAGSIGHT_OPENCV4"], str(Path(fragsight.__file__).parents[1])])
    command = [sys.executable, "-B", "guide.py"]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": path}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
