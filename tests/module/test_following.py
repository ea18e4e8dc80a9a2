"""Identities, counting and redaction from Python, against the command line."""

import cv2
import numpy as np
import pytest

import fragsight


def test_any_boxes_get_ids_and_are_counted():
    associator, counter = fragsight.Associator(), fragsight.Counter(lines={"door": [(100, 300), (100, 0)]})
    events = []
    for frame in range(20):
        boxes = np.array([[10 * frame - 15, 0, 40, 100], [400, 0, 40, 100]])
        ids = associator.update(boxes, frame / 10, scores=[0.9, 0.2])
        assert ids == [0, None]
        events += counter.update(boxes, ids, frame / 10)
    assert [event[:5] for event in events] == [("forward", "door", 0, "", 1.0)]


def test_mistakes_are_named():
    with pytest.raises(ValueError, match="1 detections and 2 scores"):
        fragsight.Associator().update([(0, 0, 9, 9)], 0, scores=[1, 1])
    with pytest.raises(ValueError, match="hall"):
        fragsight.Counter(zones={"hall": [(0, 0), (9, 9)]})


@pytest.mark.parametrize("style", ["blur", "pixelate", "solid"])
def test_a_face_is_hidden_as_by_the_command_and_then_not_found(footballer, program, tmp_path, style):
    detector = fragsight.FaceDetector(min_size=16)
    faces = detector(footballer)
    hidden = fragsight.Redactor(style=style)(footballer, faces)
    assert (len(faces), detector(hidden)) == (1, [])
    program(
        "faces", "footballer.png", "--min-size", 16, "--threshold", 0.5, "--redact", "out.png", "--redact-style", style
    )
    assert np.array_equal(cv2.imread(str(tmp_path / "out.png")), hidden)
