"""A program written against the Python module of 0.1.0."""

import copy
import inspect
import pickle
import re
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from common import BAR, FACE, PERSON, POSTER, POSTER_MOVED, SIGN, STORED, overlap, picture
from PIL import Image

import fragsight as fs

REQUIRED = inspect.Parameter.empty
SOME = object()  # A default whose value is tested by use.
IMAGE = {"device": None, "executor": "auto", "max_megapixels": 200, "time_passes": False}
COLOUR = IMAGE | {"channels": "bgr"}
QUEUED = COLOUR | {"frames_in_flight": 3}
SEARCH = QUEUED | dict.fromkeys(["threshold", "min_size", "max_size", "scale_step"])
DETECTOR = SEARCH | {"padding": None, "suppress": True, "overlap": 0.55, "max_detections": None}
TRAINER = {"preset": "default", "seed": 1, "device": None, "report": SOME}
SCENE_TRAINER = TRAINER | {"cost": 2, "executor": "auto", "cuda": "auto"}
POINTS = [[0, 0], [0, 2], [10, 0], [10, 2]]


def required(*names):
    return dict.fromkeys(names, REQUIRED)


# The parameters that may go by position, in order, and those that go by keyword; each with its default.
SIGNATURES = {
    "Detector": (required("model"), DETECTOR),
    "PeopleDetector": ({"model": SOME}, DETECTOR),
    "FaceDetector": ({"model": SOME}, SEARCH | {"cuda": "auto", "stride": None, "max_faces": None}),
    "LimbFinder": ({}, QUEUED | {"sizes": (), "angles": 12, "threshold": 0.05, "separation": 0.5, "max_limbs": 100}),
    "Tracker": (
        {},
        COLOUR
        | {"cuda": "auto", "threshold": 0.25, "classifiers": 60, "selectors": 20, "features": 250, "samples": 40}
        | {"seed": 1, "keypoints": "hessian"},
    ),
    "SceneClassifier": ({"model": SOME}, COLOUR | {"cuda": "auto"}),
    "Convolver": (required("kernels"), IMAGE | {"border": "reflect"}),
    "Codebook": (required("words"), {"device": None, "cuda": "auto", "device_bytes": 0}),
    "ShaderPipeline": (required("file"), QUEUED | {"parameters": SOME, "outputs": None}),
    "k_means": (
        required("points", "clusters"),
        {"iterations": 50, "tolerance": 1e-4, "seed": 1, "device": None, "cuda": "auto", "device_bytes": 0},
    ),
    "list_devices": ({}, {}),
    "train_detector": (
        {"images": None, "boxes": None},
        TRAINER
        | dict.fromkeys(["positives", "negatives", "window", "object", "jitters"])
        | {"classes": (), "all_classes": False, "unlisted": "skip", "mirror": True, "rounds": 4, "cost": 0.02}
        | {"executor": "auto"},
    ),
    "train_scenes": (required("folder"), SCENE_TRAINER),
    "cross_validate_scenes": (required("folder", "folds"), SCENE_TRAINER),
    "train_faces": (required("faces", "backgrounds"), TRAINER | dict.fromkeys(["rounds", "steps", "batch", "views"])),
    "HogModel.from_opencv": (
        required("coefficients"),
        {"window": (64, 128), "block": (16, 16), "stride": (8, 8), "cell": (8, 8), "bins": 9, "gamma": True}
        | {"object": None},
    ),
}
MODEL_METHODS = "__init__(data) save(path)"
METHODS = "on_device(device) open() close()"
IMAGE_METHODS = f"{METHODS} __call__(image) pass_times() texture_names() texture(name)"
QUEUED_METHODS = f"{IMAGE_METHODS} submit(image) collect()"
SEARCH_METHODS = f"{QUEUED_METHODS} set_threshold(threshold)"
for owner, methods in {
    "HogModel": MODEL_METHODS,
    "FaceModel": MODEL_METHODS,
    "SceneModel": MODEL_METHODS,
    "Pipeline": METHODS,
    "Detector": f"{SEARCH_METHODS} detect(image)",
    "PeopleDetector": f"{SEARCH_METHODS} detect(image)",
    "FaceDetector": f"{SEARCH_METHODS} detect(image)",
    "LimbFinder": f"{SEARCH_METHODS} find(image) find_all(images)",
    "Tracker": f"{IMAGE_METHODS} add(image,region) remove(id) track(image) set_threshold(threshold)",
    "SceneClassifier": f"{IMAGE_METHODS} classify(image) classify_all(images)",
    "Convolver": f"{IMAGE_METHODS} convolve(image) convolve_all(images)",
    "Codebook": f"{METHODS} __call__(vectors) nearest(vectors)",
    "ShaderPipeline": f"{QUEUED_METHODS} run(image) declared_parameters() set(parameter,value) reset()",
}.items():
    for method, *names in (re.findall(r"\w+", each) for each in methods.split()):
        SIGNATURES[f"{owner}.{method}"] = (required("self", *names), {})

FIELDS = {
    "Box": "x y width height",
    "Detection": "box score",
    "Face": "box score yaw roll pitch",
    "Limb": "segment width angle score dark",
    "Track": "id state confidence quad box homography keypoints",
    "Scene": "label scores",
    "Assignments": "words squared_distances",
    "Clustering": "centres labels objectives",
    "ShaderParameter": "name type value default lowest highest description",
    "DeviceInfo": "index name vendor version software problem",
}

PIPELINES = {
    "Detector": lambda **options: fs.Detector(fs.HogModel.load("signs.safetensors"), **options),
    "PeopleDetector": fs.PeopleDetector,
    "FaceDetector": fs.FaceDetector,
    "LimbFinder": fs.LimbFinder,
    "Tracker": fs.Tracker,
    "SceneClassifier": fs.SceneClassifier,
    "Convolver": lambda **options: fs.Convolver([[[1]]], **options),
    "Codebook": lambda **options: fs.Codebook(POINTS, **options),
    "ShaderPipeline": lambda **options: fs.ShaderPipeline("gain.glsl", **options),
}


@pytest.mark.parametrize("name", SIGNATURES)
def test_signature(name):
    owner, _, member = name.partition(".")
    function = getattr(getattr(fs, owner), member) if member else getattr(fs, owner)
    signature = inspect.signature(function)
    positional, keywords = SIGNATURES[name]
    assert signature.bind(*positional).arguments == {each: each for each in positional}
    signature.bind(**positional, **keywords)
    signature.bind(*(each for each, default in positional.items() if default is REQUIRED))
    for each, default in (positional | keywords).items():
        assert default in (REQUIRED, SOME) or signature.parameters[each].default == default, each


@pytest.mark.parametrize("name", FIELDS)
def test_results_are_named_tuples(name):
    kind, fields = getattr(fs, name), tuple(FIELDS[name].split())
    result = kind(*fields)
    assert isinstance(result, tuple)
    assert result == fields == kind._fields == tuple(getattr(result, field) for field in fields)
    assert kind(**result._asdict()) == result
    assert result._replace(**{fields[0]: 1})[0] == 1


@pytest.mark.parametrize("name", PIPELINES)
def test_options_are_attributes_and_travel(name):
    defaults = {key: value for key, value in SIGNATURES[name][1].items() if value is not SOME and key != "outputs"}
    pipeline = PIPELINES[name](**defaults)
    assert isinstance(pipeline, fs.Pipeline)
    for twin in (pipeline, pipeline.on_device(None), copy.deepcopy(pipeline), pickle.loads(pickle.dumps(pipeline))):
        assert type(twin) is getattr(fs, name)
        assert {key: getattr(twin, key) for key in defaults} == defaults
    assert {pipeline: 1}[pipeline] == 1
    with pytest.raises(AttributeError):
        pipeline.device = 1
    with pytest.raises(fs.DeviceError):
        pipeline.on_device(9999).open()


@pytest.mark.parametrize("name", [name for name in PIPELINES if name != "Codebook"])
def test_looking_inside(name):
    options = {"cuda": "off"} if "cuda" in SIGNATURES[name][1] else {}
    with PIPELINES[name](time_passes=True, **options) as pipeline:
        assert type(pipeline.open()) is fs.DeviceInfo
        assert pipeline.uses_cuda is False
        if name == "Tracker":
            pipeline.add(picture("poster.pgm"), POSTER)
        pipeline(picture("poster.pgm"))
        assert {(type(each), type(time)) for each, time in pipeline.pass_times()} == {(str, float)}
        assert pipeline.texture(pipeline.texture_names()[0]).size > 0


def test_version_and_devices():
    assert tuple(map(int, re.findall(r"\d+", fs.__version__)[:3])) >= (0, 1, 0)
    device = next(each for each in fs.list_devices() if not each.problem)
    assert [type(field) for field in device] == [int, str, str, str, bool, str]
    assert fs.Codebook(POINTS, device=device.index).open().name == device.name


def test_errors():
    bases = {fs.ArgumentError: ValueError, fs.OutOfMemoryError: MemoryError, fs.FileError: OSError}
    for kind in (*bases, fs.DeviceError, fs.ShaderError, fs.ModelError):
        assert issubclass(kind, fs.Error)
        assert issubclass(kind, bases.get(kind, Exception))
    Path("wrong.glsl").write_text("//!pass a\nvec4 pass(ivec2 p) { return mistake; }\n")
    for kind, call in [
        (fs.ArgumentError, lambda: fs.PeopleDetector(executor="other")),
        (fs.ArgumentError, lambda: fs.PeopleDetector(scale_step=0.5).open()),
        (fs.ArgumentError, lambda: fs.PeopleDetector()(np.zeros((8, 8), np.float64))),
        (fs.ArgumentError, lambda: fs.PeopleDetector(max_megapixels=0.01)(picture("person.pgm"))),
        (fs.ArgumentError, lambda: fs.PeopleDetector().collect()),
        (fs.ArgumentError, lambda: fs.LimbFinder().find_all(picture("bar.pgm"))),
        (fs.ArgumentError, lambda: fs.HogModel("signs.safetensors")),
        (fs.ArgumentError, lambda: fs.k_means(POINTS, 5)),
        (fs.ArgumentError, fs.train_detector),
        (fs.FileError, lambda: fs.HogModel.load("missing")),
        (fs.FileError, lambda: fs.ShaderPipeline("missing.glsl")),
        (fs.ModelError, lambda: fs.FaceModel.load("signs.safetensors")),
        (fs.ModelError, lambda: fs.SceneModel(b"damaged")),
        (fs.ShaderError, lambda: fs.ShaderPipeline("wrong.glsl").open()),
        (TypeError, fs.Pipeline),
    ]:
        with pytest.raises(kind):
            call()


def test_models():
    hog, face, scene = fs.HogModel, fs.FaceModel, fs.SceneModel
    for model in (hog.people(), hog.paper(), face.standard(), face.paper(), scene.standard()):
        model.save(Path("model.safetensors"))
        assert len({model, type(model).load(path="model.safetensors"), type(model)(bytes(model))}) == 1
    assert hog.people() != hog.paper()
    assert (fs.PeopleDetector().model, fs.FaceDetector().model) == (hog.people(), face.standard())
    assert fs.SceneClassifier().model == scene.standard()
    assert 0 < face.standard().threshold < 1
    assert hog.from_opencv(np.ones(3781)).window == (64, 128)
    geometry = {"window": (16, 8), "block": (8, 8), "stride": (8, 8), "cell": (4, 4), "bins": 6, "gamma": False}
    own = hog.from_opencv([0.5] * 49, **geometry, object=(1, 2, 3, 4))
    assert (own.window, own.object, own.object.width, own.threshold) == ((16, 8), (1, 2, 3, 4), 3, 0)


def test_people():
    image = picture("person.pgm")
    detector = fs.PeopleDetector(max_detections=1)
    assert isinstance(detector, fs.Detector)
    found = detector(image)
    ((box, score),) = found
    assert (type(found), type(found[0]), type(box), type(box.x), type(score)) == (
        list,
        fs.Detection,
        fs.Box,
        float,
        float,
    )
    assert overlap(box, PERSON) > 0.5
    for same in (image[..., None], np.dstack([image] * 3), np.dstack([image] * 4), Image.fromarray(image)):
        assert overlap(detector.detect(same)[0].box, PERSON) > 0.5
    detector.submit(image)
    detector.set_threshold(100)
    detector.submit(image)
    assert (detector.in_flight, detector.threshold) == (2, 100)
    assert [detector.collect(), detector.collect(), detector.in_flight] == [found, [], 0]
    detector.close()
    assert detector(image) == []


def test_a_subclass_of_ones_own():
    class Counter(fs.PeopleDetector):
        def __init__(self):
            super().__init__(max_detections=1)

        def count(self, image):
            return len(self(image))

    assert Counter().count(picture("person.pgm")) == 1


def test_faces():
    face = fs.FaceDetector().detect(picture("face.pgm"))[0]
    box, score, yaw, roll, pitch = face
    assert type(face) is fs.Face
    assert overlap(box, FACE) > 0.5
    assert 0.5 < score <= 1
    assert (yaw, roll, pitch) == pytest.approx((0, 0, 0), abs=25)
    assert fs.FaceDetector(fs.FaceModel.paper(), min_size=30, max_size=60)(picture("face.pgm"))[0].pitch is None


def test_limbs():
    finder, bar = fs.LimbFinder(sizes=[(30, 8)], angles=4, max_limbs=1), picture("bar.pgm")
    (limb,) = finder.find(bar)
    assert type(limb) is fs.Limb
    assert limb == (pytest.approx(BAR, abs=2), 8, 90, pytest.approx(0.7, abs=0.15), False)
    assert [limbs[0].dark for limbs in finder.find_all(iter([bar, 255 - bar]))] == [False, True]


def test_tracker():
    tracker, before, after = fs.Tracker(), picture("poster.pgm"), picture("poster-moved.pgm")
    corners = np.array([(30, 20), (130, 20), (130, 100), (30, 100)])
    regions = POSTER, corners, corners[:, None], corners.ravel()
    assert [tracker.add(before, region).id for region in regions] == [0, 1, 2, 3]
    with pytest.raises(fs.ArgumentError):
        pickle.dumps(tracker)
    for gone in (0, 2, 3):
        tracker.remove(gone)
    (track,) = tracker.track(after)
    assert (type(track), track.id, track.state) == (fs.Track, 1, "tracking")
    assert 0.25 < track.confidence <= 1
    assert overlap(track.box, POSTER_MOVED) > 0.9
    np.testing.assert_allclose(track.quad, corners + np.array([4, 3]), atol=2)
    assert (track.quad.dtype, track.homography.dtype, track.keypoints.dtype) == (np.float32, np.float64, np.float32)
    assert (track.homography.shape, track.keypoints.shape[1]) == ((3, 3), 2)
    tracker.set_threshold(0.5)
    assert (tracker.threshold, tracker(after * 0)[0].state) == (0.5, "lost")


def test_scenes():
    classifier, image = fs.SceneClassifier(), picture("poster.pgm")
    label, scores = scene = classifier.classify(image)
    assert tuple(scores) == classifier.model.categories
    assert (type(scene), label) == (fs.Scene, max(scores, key=scores.get))
    assert classifier.classify_all(iter([image])) == [scene]


@pytest.mark.parametrize(("border", "first"), [("reflect", 20), ("replicate", 10), ("zero", 0)])
def test_convolver(border, first):
    convolver, image = fs.Convolver([[[0, 0, 1]], np.array([[2.0]])], border=border), [[10, 20, 30, 40]]
    expected = [[[first, 10, 20, 30]], [[20, 40, 60, 80]]]
    np.testing.assert_allclose(convolver.convolve(image), expected, atol=0.01)
    np.testing.assert_allclose(convolver.convolve_all([image, image]), [expected, expected], atol=0.01)
    assert (convolver(image)[0].dtype, len(convolver.kernels)) == (np.float32, 2)


def test_words():
    codebook = fs.Codebook([[10, 0], [0, 0]])
    words, distances = codebook.nearest(POINTS)
    assert (words.dtype, distances.dtype, codebook.words.shape) == (np.int32, np.float32, (2, 2))
    assert (words.tolist(), distances.tolist()) == ([1, 1, 0, 0], pytest.approx([0, 4, 0, 4], abs=1e-3))
    centres, labels, objectives = fs.k_means(POINTS, 2, iterations=9, tolerance=0, seed=2, cuda="off")
    assert (centres.dtype, labels.dtype, objectives.dtype) == (np.float32, np.int32, np.float64)
    np.testing.assert_allclose(centres[labels], [[0, 1], [0, 1], [10, 1], [10, 1]], atol=1e-3)


def test_shader_pipeline():
    image = np.full((3, 4, 3), (1, 2, 3), np.float32)
    shader = fs.ShaderPipeline(Path("gain.glsl"))
    assert (list(shader.outputs), dict(shader.parameters)) == (["total"], {})
    assert [shader.run(image)["total"].mean() for _ in range(2)] == [6, 12]
    shader.reset()
    shader.set("gain", 1)
    assert shader(image)["total"].tolist() == [[3] * 4] * 3
    gain, offset, negate = shader.declared_parameters()
    assert (gain, offset.type, negate.type) == (("gain", "float", 1, 2, 0, 10, "How much brighter"), "int", "bool")
    options = {"channels": "rgb", "executor": "compute", "parameters": {"negate": True}, "outputs": ["scaled"]}
    assert fs.ShaderPipeline("gain.glsl", **options)(image)["scaled"][0, 0].tolist() == [-2, -4, -6, -2]


@pytest.mark.parametrize(
    "data",
    [
        {"images": "photos", "boxes": Path("boxes.csv"), "classes": ["sign"], "unlisted": "background"},
        {"positives": "crops", "negatives": "backgrounds"},
    ],
)
def test_train_detector(data):
    said = []
    options = {"window": (32, 32), "object": (24, 24), "mirror": False, "rounds": 1, "jitters": 2, "cost": 0.1}
    model = fs.train_detector(**data, **options, preset="paper", seed=2, report=said.append)
    assert (model.window, model.object) == ((32, 32), (4, 4, 24, 24))
    assert overlap(fs.Detector(model, threshold=-1)(picture("sign.pgm"))[0].box, SIGN) > 0.5
    assert {type(line) for line in said} == {str}


def test_train_scenes():
    model = fs.train_scenes("places", cost=1, seed=2, cuda="off")
    assert model.categories == ("across", "down")
    assert fs.SceneClassifier(model)(picture("places/down/0.png")).label == "down"
    categories, confusion = fs.cross_validate_scenes(Path("places"), 2, preset="paper")
    assert (categories, confusion.dtype, confusion.sum(1).tolist()) == (["across", "down"], np.int32, [2, 2])


def test_train_faces_says_what_it_lacks():
    equipped = all(map(find_spec, ["torch", "cv2", "safetensors"]))
    with pytest.raises(fs.Error if equipped else ModuleNotFoundError):
        fs.train_faces(STORED, ["backgrounds"], rounds=1, steps=1, batch=8, views=8, device="cpu")
