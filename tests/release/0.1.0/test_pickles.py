"""Pickles and models that 0.1.0 wrote, opened by the Python module."""

import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
from common import BAR, MODELS, POSTER, POSTER_MOVED, SIGN, assert_holds, overlap, picture, stored_bytes
from PIL import Image

import fragsight as fs

SHARED = {"device": None, "executor": "fragment", "max_megapixels": 50, "time_passes": True, "channels": "rgb"}
QUEUED = SHARED | {"frames_in_flight": 2}
RESULTS = json.loads(stored_bytes("models/results.json"))


@pytest.fixture(params=["as stored", "pickled again"])
def load(request):
    def read(name):
        value = pickle.loads(stored_bytes(f"pickles/{name}.pickle"))
        return value if request.param == "as stored" else pickle.loads(pickle.dumps(value))

    return read


def assert_options(pipeline, kind, **options):
    assert type(pipeline) is kind
    assert {name: getattr(pipeline, name) for name in options} == options


@pytest.mark.parametrize("name", MODELS)
def test_a_model_file_opens_and_is_the_same_once_saved(name):
    kind = {"signs": fs.HogModel, "faces": fs.FaceModel, "places": fs.SceneModel}[name.split("-")[0]]
    Path("old.safetensors").write_bytes(stored_bytes(f"models/{name}.safetensors"))
    model = kind.load("old.safetensors")
    model.save("new.safetensors")
    assert kind.load("new.safetensors") == model


def test_detectors(load):
    model, detector, people, method = load("detectors")
    assert_options(model, fs.HogModel, window=(32, 32), object=(4, 4, 24, 24), threshold=pytest.approx(0.2))
    assert_options(detector, fs.Detector, **QUEUED, model=model, threshold=-0.5, min_size=24, max_size=60)
    assert_options(detector, fs.Detector, scale_step=1.25, padding=(8, 8), overlap=0.25, max_detections=1)
    assert_options(people, fs.PeopleDetector, model=model, suppress=False, threshold=None)
    (found,) = detector(picture("sign.pgm"))
    assert overlap(found.box, SIGN) > 0.6
    assert method(picture("sign.pgm")) == [found]
    assert_holds(people(picture("sign.pgm"))[0].score, RESULTS["signs-paper"][0]["detections"][0]["score"])


def test_faces(load):
    model, detector = load("faces")
    assert_options(model, fs.FaceModel, threshold=0.5)
    assert_options(detector, fs.FaceDetector, **QUEUED, model=model, cuda="off", threshold=0, stride=4, max_faces=1)
    assert_holds([face._asdict() for face in detector(picture("tile.pgm"))], RESULTS["faces-direct"][0]["detections"])


def test_scenes(load):
    model, classifier = load("scenes")
    assert_options(model, fs.SceneModel, categories=("across", "down"))
    assert_options(classifier, fs.SceneClassifier, **SHARED, model=model, cuda="off")
    label, scores = classifier(picture("places/down/1.png"))
    assert label == "down"
    assert_holds(scores, RESULTS["places"][0]["scores"])


def test_limbs(load):
    finder = load("limbs")
    assert_options(finder, fs.LimbFinder, **QUEUED, sizes=((30, 8),), angles=4, threshold=0.25, separation=0.75)
    assert finder.max_limbs is None
    assert finder(picture("bar.pgm"))[0].segment == pytest.approx(BAR, abs=2)


def test_tracker(load):
    tracker = load("tracker")
    assert_options(tracker, fs.Tracker, **SHARED, cuda="off", threshold=0.125, classifiers=50, selectors=15)
    assert_options(tracker, fs.Tracker, features=200, samples=30, seed=7, keypoints="sift")
    tracker.add(picture("poster.pgm"), POSTER)
    assert overlap(tracker(picture("poster-moved.pgm"))[0].box, POSTER_MOVED) > 0.9


def test_convolver_and_codebook(load):
    convolver, codebook = load("convolver"), load("codebook")
    assert_options(convolver, fs.Convolver, border="replicate", executor="fragment")
    np.testing.assert_allclose(convolver([[10, 20, 30, 40]]), [[[10, 10, 20, 30]]], atol=0.01)
    assert_options(codebook, fs.Codebook, cuda="off", device_bytes=1 << 20, device=9999)
    assert codebook.on_device(None)([[1, 0], [9, 0]]).words.tolist() == [1, 0]


def test_a_shader_pipeline_needs_none_of_its_files(load):
    frame = np.array(Image.open("shaders/frames/0.png"))
    golden = np.load("shaders/everything.golden/default/result.0.npy")
    shutil.rmtree("shaders")
    shader = load("shader")
    assert_options(shader, fs.ShaderPipeline, **QUEUED, file="shaders/everything.glsl")
    assert (dict(shader.parameters), list(shader.outputs)) == ({"steps": 2, "gain": 1.5}, ["result", "grey"])
    assert shader.declared_parameters()[0] == ("gain", "float", 1.5, 1.5, 0, 10, "How much brighter")
    np.testing.assert_allclose(shader(frame)["result"], golden, atol=1e-3)


def test_results(load):
    box = (1, 2, 3, 4)
    results = load("results")
    assert [(type(result), result) for result in results] == [
        (fs.Box, box),
        (fs.Detection, (box, 5)),
        (fs.Face, (box, 0.5, 6, 7, None)),
        (fs.Limb, (box, 5, 6, 0.5, True)),
        (fs.Scene, ("a", {"a": 1, "b": -1})),
        (fs.ShaderParameter, ("n", "int", 1, 2, 0, 3, "d")),
        (fs.DeviceInfo, (1, "n", "v", "4.5", True, "p")),
    ]
    assert results[1].box.height == 4


def test_results_with_arrays(load):
    track, assignments, clustering = load("arrays")
    assert_options(track, fs.Track, id=0, state="tracking", confidence=1, box=POSTER)
    assert track.quad.tolist() == [[30, 20], [130, 20], [130, 100], [30, 100]]
    np.testing.assert_allclose(track.homography, np.eye(3), atol=1e-6)
    assert track.keypoints.shape[1] == 2
    assert (type(assignments), type(clustering)) == (fs.Assignments, fs.Clustering)
    assert (assignments.words.tolist(), assignments.squared_distances.tolist()) == ([1, 1, 0, 0], [0, 4, 0, 4])
    assert clustering.centres[clustering.labels].tolist() == [[0, 1], [0, 1], [10, 1], [10, 1]]
    assert clustering.objectives[-1] == 4


def test_errors_classes_and_functions(load):
    kinds = fs.Error, fs.ArgumentError, fs.DeviceError, fs.FileError, fs.ModelError, fs.OutOfMemoryError, fs.ShaderError
    assert [(type(error), str(error)) for error in load("errors")] == [(kind, "why") for kind in kinds]
    names = load("names")
    assert len(names) == 36
    assert names == {name: getattr(fs, name) for name in names}
    assert set(fs.__all__) >= {*names, "__version__"}
