"""The module gives what the program gives."""

import time

import cv2
import numpy as np
import pytest
from pytest import approx

import fragsight

ROUNDING = 0.051  # Of the program's pixels and degrees.


def assert_same(found, printed):
    assert len(found) == len(printed) > 0
    for result, line in zip(found, printed, strict=True):
        for name, value in line.items():
            assert getattr(result, name) == approx(value, abs=6e-4 if name == "score" else ROUNDING), name


def test_people(lines, footballer):
    found = fragsight.PeopleDetector(threshold=-1, min_size=110, max_detections=4)(footballer)
    assert_same(
        found, lines("people", "footballer.png", "--threshold=-1", "--min-size=110", "--max=4")[0]["detections"]
    )
    box, _ = found[0]
    assert isinstance(found[0], fragsight.Detection)
    assert box == (box.x, box.y, box.width, box.height)


def test_a_saved_model(lines, footballer, tmp_path):
    fragsight.HogModel.paper().save(tmp_path / "paper.safetensors")
    model = fragsight.HogModel.load(tmp_path / "paper.safetensors")
    assert model == fragsight.HogModel.paper() != fragsight.HogModel.people()
    assert model.window == (64, 128)
    printed = lines("detect", "footballer.png", "--model=paper.safetensors", "--threshold=-9")[0]["detections"]
    assert_same(fragsight.Detector(model, threshold=-9).detect(footballer), printed)


def test_faces(lines, footballer):
    printed = lines("faces", "footballer.png", "--threshold=0.02")[0]["detections"]
    assert_same(fragsight.FaceDetector(threshold=0.02)(footballer), printed)


def test_limbs(lines, footballer):
    finder = fragsight.LimbFinder(sizes=[(22, 13)], angles=4, max_limbs=9)
    printed = lines("limbs", "footballer.png", "--size=22x13", "--angles=4", "--max=9")[0]["detections"]
    assert_same(finder(footballer), printed)
    bar = np.full((60, 60), 255, np.uint8)
    bar[24:37, 19:41] = 0
    dark, light = finder.find_all(iter([bar, 255 - bar]))
    assert (dark[0].dark, light[0].dark, dark[0].angle) == (True, False, 0)


def test_scenes(lines, footballer):
    classifier = fragsight.SceneClassifier(channels="rgb")
    scene, printed = classifier(footballer[..., ::-1]), lines("scenes", "footballer.png")[0]
    assert scene.label == printed["label"]
    assert scene.scores == approx(printed["scores"], abs=6e-4)
    first, second = classifier.classify_all([footballer[..., ::-1], footballer[::-1]])
    assert first == scene != second


def test_tracker_follows_a_known_shift():
    texture = cv2.resize(np.random.default_rng(1).integers(0, 256, (40, 50), np.uint8), (300, 240))
    tracker = fragsight.Tracker()
    corners = np.array([[40, 40], [140, 40], [140, 160], [40, 160]])
    assert tracker.add(texture, corners).id == 0
    assert tracker.add(texture, (150, 50, 110, 120)).box == approx((150, 50, 110, 120), abs=0.51)
    first, second = tracker(np.roll(texture, (3, 5), (0, 1)))
    assert (first.state, second.id) == ("tracking", 1)
    assert first.quad == approx(corners + np.array([5, 3]), abs=1)
    assert cv2.perspectiveTransform(corners[None].astype(float), first.homography)[0] == approx(first.quad, abs=1e-3)
    assert first.keypoints.shape[1] == 2
    assert (abs(first.keypoints - (95, 103)) < (55, 65)).all()
    tracker.remove(0)
    assert [(track.id, track.state) for track in tracker(np.zeros_like(texture))] == [(1, "lost")]
    with pytest.raises(fragsight.ArgumentError, match="four corners"):
        tracker.add(texture, (1, 2, 3))


def test_frames_in_flight_and_thresholds(footballer):
    with fragsight.PeopleDetector(frames_in_flight=2, time_passes=True) as detector:
        detector.set_threshold(-1)
        frames = [footballer, footballer[:, ::-1]]
        expected = [detector(frame) for frame in frames]
        assert [] != expected[0] != expected[1]
        for frame in frames:
            detector.submit(frame)
        assert detector.in_flight == 2
        with pytest.raises(fragsight.ArgumentError, match="in flight already"):
            detector.submit(footballer)
        assert [detector.collect(), detector.collect()] == expected
        assert "scores" in detector.texture_names()
        assert detector.texture("scores").dtype == np.float32
        assert sum(milliseconds for _, milliseconds in detector.pass_times()) > 0
        detector.set_threshold(50)
        detector.submit(footballer)
    assert (detector.in_flight, detector(footballer)) == (0, [])


def test_ready_says_when_a_frame_has_finished(footballer):
    detector = fragsight.PeopleDetector()
    assert not detector.ready
    detector.submit(footballer)
    deadline = time.monotonic() + 60
    while not detector.ready:
        assert time.monotonic() < deadline
    assert detector.collect() == detector(footballer)
    assert not detector.ready


def test_a_threshold_is_checked_once_the_pipeline_is_open():
    finder = fragsight.LimbFinder()
    finder.set_threshold(5)
    with pytest.raises(fragsight.ArgumentError, match="threshold"):
        finder.open()
    finder.set_threshold(0.5)
    finder.open()
    with pytest.raises(fragsight.ArgumentError, match="threshold"):
        finder.set_threshold(5)
    finder.close()
    finder.open()
    assert finder.threshold == 0.5


def test_devices():
    devices = fragsight.list_devices()
    for device in devices:
        if not device.problem:
            assert fragsight.LimbFinder(device=device.index).open() == device
    assert fragsight.LimbFinder().open() in devices
    with pytest.raises(fragsight.DeviceError, match="no device 99"):
        fragsight.LimbFinder(device=99).open()
    assert not fragsight.FaceDetector(cuda="off").uses_cuda


@pytest.mark.parametrize(
    ("action", "error", "words"),
    [
        (lambda: fragsight.PeopleDetector(threshold="high"), fragsight.ArgumentError, "threshold is 'high'"),
        (lambda: fragsight.PeopleDetector(executor="fast"), ValueError, "'auto' or 'fragment' or 'compute'"),
        (lambda: fragsight.PeopleDetector(channels="gbr"), ValueError, "'bgr' or 'rgb'"),
        (lambda: fragsight.Tracker(seed=-1), fragsight.ArgumentError, "seed is -1; it must be from 0 to 4294967295"),
        (lambda: fragsight.LimbFinder(angles=2**40), fragsight.ArgumentError, "angles is 1099511627776"),
        (lambda: fragsight.LimbFinder(threshold=None), fragsight.ArgumentError, "threshold is None"),
        (lambda: fragsight.LimbFinder(sizes=[22, 13]), fragsight.ArgumentError, "sizes is"),
        (lambda: fragsight.PeopleDetector(treshold=1), TypeError, "treshold"),
        (lambda: fragsight.PeopleDetector(scale_step=0.5).open(), fragsight.ArgumentError, "0.5"),
        (lambda: setattr(fragsight.PeopleDetector(), "threshold", 1), AttributeError, "threshold"),
        (lambda: fragsight.Detector("my.safetensors"), fragsight.ArgumentError, "HogModel.load"),
        (lambda: fragsight.Detector(fragsight.FaceModel.paper()), fragsight.ArgumentError, "must be a HogModel"),
        (lambda: fragsight.HogModel(bytes(fragsight.FaceModel.paper())), fragsight.ModelError, "face-network"),
        (lambda: fragsight.HogModel.from_opencv([1, 2]), fragsight.Error, "3780"),
        (lambda: fragsight.SceneModel.load(__file__), fragsight.ModelError, "test_pipelines.py"),
        (lambda: fragsight.FaceModel.load("missing\udcff"), fragsight.FileError, r"missing\\xff"),
        (lambda: fragsight.LimbFinder().collect(), fragsight.ArgumentError, "no frame is in flight"),
        (lambda: fragsight.Tracker().remove(3), fragsight.ArgumentError, "3"),
    ],
)
def test_errors(action, error, words):
    with pytest.raises(error, match=words):
        action()
