import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_equal

import fragsight
from fragsight import _pickling

PIPELINES = Path(__file__).parents[2] / "assets" / "pipelines"
MAKERS = {
    "people": lambda: fragsight.PeopleDetector(fragsight.HogModel.paper(), threshold=-9, channels="rgb"),
    "faces": lambda: fragsight.FaceDetector(threshold=0.02),
    "limbs": lambda: fragsight.LimbFinder(sizes=np.array([[22, 13]]), angles=2),
    "scenes": fragsight.SceneClassifier,
    "convolver": lambda: fragsight.Convolver(iter([np.eye(3)]), border="zero"),
    "shader": lambda: fragsight.ShaderPipeline(PIPELINES / "gaussian.glsl", parameters={"sigma": 1}),
}


def copied(value):
    return pickle.loads(pickle.dumps(value))


@pytest.mark.parametrize("name", MAKERS)
def test_a_copy_gives_the_same_results(name, footballer):
    pipeline, image = MAKERS[name](), footballer[:160, 80:240]
    results = pipeline(image)
    assert len(results) > 0
    assert_equal(copied(pipeline)(image), results)
    assert repr(copied(results)) == repr(results)


def test_no_driver_is_needed_until_the_first_call(script):
    pipelines = [make() for make in MAKERS.values()] + [fragsight.Tracker(), fragsight.Codebook(np.eye(2))]
    source = """
        fragsight.PeopleDetector().set_threshold(1)
        for pipeline in pickle.loads(pickle.dumps(pickle.load(sys.stdin.buffer))):
            try:
                pipeline(image)
            except fragsight.DeviceError:
                print("refused")
    """
    assert script(source, pickle.dumps(pipelines), __EGL_VENDOR_LIBRARY_FILENAMES="none") == ["refused"] * 8


def test_includes_and_lookups_travel(tmp_path, footballer):
    shutil.copytree(PIPELINES, tmp_path / "gone")
    stored = pickle.dumps(fragsight.ShaderPipeline(tmp_path / "gone" / "distance.glsl"))
    shutil.rmtree(tmp_path / "gone")
    image = footballer[:64, :64]
    assert_equal(pickle.loads(stored)(image), fragsight.ShaderPipeline(PIPELINES / "distance.glsl")(image))


def test_later_settings_travel():
    detector, blur = fragsight.PeopleDetector(), MAKERS["shader"]()
    detector.set_threshold(0.75)
    blur.set("sigma", 3)
    assert (copied(detector).threshold, copied(blur).declared_parameters()[0].value) == (0.75, 3)


def test_a_tracker_with_objects_is_refused(footballer):
    tracker = fragsight.Tracker(seed=5)
    tracker.add(footballer, (40, 20, 240, 170))
    with pytest.raises(fragsight.ArgumentError, match="before adding objects"):
        pickle.dumps(tracker)
    tracker.remove(0)
    assert copied(tracker).seed == 5


@pytest.mark.parametrize("make", [fragsight.Tracker, fragsight.HogModel.paper, lambda: fragsight.Box(1, 2, 3, 4)])
def test_a_newer_version_is_refused(make, monkeypatch):
    with monkeypatch.context() as future:
        future.setattr(_pickling, "VERSION", _pickling.VERSION + 1)
        stored = pickle.dumps(make())
    with pytest.raises(fragsight.ModelError, match="upgrade"):
        pickle.loads(stored)


def test_version_1_stays_readable():
    finder, detection = pickle.loads((Path(__file__).parents[1] / "data" / "version1.pickle").read_bytes())
    assert repr(finder) == repr(fragsight.LimbFinder(angles=4, channels="rgb"))
    assert (detection.box.height, detection.score) == (4, 0.5)


def test_a_copy_for_another_device_needs_no_file(tmp_path, footballer):
    blur = fragsight.ShaderPipeline(shutil.copy(PIPELINES / "gaussian.glsl", tmp_path), parameters={"sigma": 1})
    (tmp_path / "gaussian.glsl").unlink()
    moved = blur.on_device(blur.open().index)
    assert (blur.device, moved.device) == (None, blur.open().index)
    assert_equal(moved(footballer), blur(footballer))


def test_options_stay_as_they_were_given():
    assert copied(fragsight.LimbFinder(sizes=zip([22], [13], strict=True))).sizes == ((22, 13),)
    with pytest.raises(TypeError):
        MAKERS["shader"]().parameters["sigma"] = 8
    for values in (MAKERS["convolver"]().kernels[0], fragsight.Codebook(np.eye(2)).words):
        with pytest.raises(ValueError, match="read-only"):
            values[0, 0] = 5


def test_an_option_that_a_pickle_lacks_takes_its_default():
    version, options = fragsight.PeopleDetector(overlap=0.9).__getstate__()
    del options["overlap"]
    older = object.__new__(fragsight.PeopleDetector)
    older.__setstate__((version, options))
    assert older.overlap == fragsight.PeopleDetector().overlap
