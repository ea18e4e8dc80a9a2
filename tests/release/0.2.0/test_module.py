"""A program written against what the Python module of 0.2.0 adds, and the pickles that it wrote."""

import inspect
import pickle
from pathlib import Path

import numpy as np
import pytest
from common import GREEN, RED, STORED, assert_holds, walk

import fragsight as fs

REQUIRED = inspect.Parameter.empty
SHARED = {"context": None}
IMAGE = SHARED | {"device": None, "executor": "auto", "max_megapixels": 200, "time_passes": False, "channels": "bgr"}
OBJECTS = IMAGE | {"classes": (), "names": (), "layout": "auto", "precision": "fp16", "frames_in_flight": 64}
OBJECTS |= dict.fromkeys(["threshold", "overlap", "max_detections", "min_size", "max_size", "tile", "batch"])
PICTURES = dict.fromkeys(["pixels", "order", "input_size"])
NETWORK = IMAGE | {"outputs": (), "precision": "fp16", "pixels": "unit", "order": "rgb", "input_size": None}
NETWORK |= {"fuse": True, "max_megabytes": 4000, "frames_in_flight": 3}
FEATURES = PICTURES | {"features": None, "tensor": None}
EARLIER = "Detector PeopleDetector FaceDetector LimbFinder SceneClassifier Convolver Codebook Pipeline"


def required(names):
    return dict.fromkeys(names.split(), REQUIRED)


# Each has its first parameters in their order, and then keywords.
SIGNATURES = {
    "Context": ({"device": None, "max_megapixels": 200}, {}),
    "Frame": ({"image": REQUIRED, "channels": "bgr", "time": 0, "stream": 0}, {}),
    "ObjectDetector": (required("model"), OBJECTS | PICTURES),
    "PoseEstimator": (required("model"), OBJECTS | PICTURES | {"detector": None, "whole_picture": False}),
    "PoseEstimator.in_boxes": (required("self image boxes"), {}),
    "Network": (required("model"), NETWORK | {"keep_tensors": False}),
    "Network.tensor": (required("self name"), {}),
    "NetworkModel.load": (required("path"), {}),
    "ImageNetwork": (required("model"), NETWORK),
    "Associator": ({}, {"threshold": 0.6, "memory": 1.5}),
    "Associator.update": (required("self detections time"), dict.fromkeys(["scores", "class_ids", "camera_motion"])),
    "Counter": ({}, {"lines": None, "zones": None, "memory": 1.5}),
    "Counter.update": (required("self detections ids time"), {}),
    "Redactor": ({}, SHARED | {"style": "blur", "margin": 0.3, "executor": "auto", "max_megapixels": 200}),
    "Redactor.__call__": (required("self image boxes"), {}),
    "ShaderPipeline": (required("file"), SHARED | {"at": 0, "mouse": None, "filter": "auto", "wrap": "auto"}),
    "ShaderPipeline.bind": (required("self name image"), {}),
    "Tracker": ({}, SHARED | {"method": "auto"}),
    "train_scenes": ({}, FEATURES),
    "cross_validate_scenes": ({}, FEATURES),
} | dict.fromkeys(EARLIER.split(), ({}, SHARED))
FIELDS = {
    "DetectedObject": "box score class_name class_id landmarks",
    "Pose": "box score class_name class_id keypoints",
    "Event": "type place id class_name time dwell lost",
    "ListedPoint": "point score",
    "TensorInfo": "name shape dtype",
}
TENSOR = np.arange(192).reshape(1, 3, 8, 8)


@pytest.fixture(scope="module")
def context():
    with fs.Context() as shared:
        assert isinstance(shared.open(), fs.DeviceInfo)
        yield shared


def load(name):
    return fs.NetworkModel.load(f"{name}.onnx")


def test_signatures():
    for name, (positional, keywords) in SIGNATURES.items():
        function = fs
        for part in name.split("."):
            function = getattr(function, part)
        signature = inspect.signature(function)
        assert name.split(".")[0] in fs.__all__
        assert signature.bind_partial(*positional).arguments == {each: each for each in positional}
        for each, default in (positional | keywords).items():
            assert default is REQUIRED or signature.parameters[each].default == default, (name, each)


def test_results_are_named_tuples():
    assert {name: " ".join(getattr(fs, name)._fields) for name in FIELDS} == FIELDS


def test_models():
    model = load("means")
    assert (model.inputs, model.outputs) == ((("x", (1, 3, 8, 8), "float32"),), (("means", (1, 2), "float32"),))
    assert (model.opset, model.metadata, model.problems) == (13, {"purpose": "toy"}, ())
    assert model.operators == {"GlobalAveragePool": 1, "Flatten": 1, "Gemm": 1}
    model.save("copy.onnx")
    assert load("copy") == fs.NetworkModel(bytes(model)) == model
    hog = fs.HogModel.load("red.safetensors")
    assert hog.class_name == "red"
    assert hog.min_size <= RED[3] < hog.object.height
    assert fs.SceneModel.load("places.safetensors").categories == ("blue", "red")


def test_a_network(context):
    network = fs.Network(load("means"), context=context, precision="fp32", channels="rgb")
    assert network.ready is False
    network.submit(TENSOR)
    network.submit_images(np.full((8, 8, 3), (255, 0, 0), np.uint8))
    assert_holds([network.collect()[0].tolist() for _ in range(2)], [[[31.5, 95.5]], [[1.0, 0.0]]])
    assert network.run_images(walk(0), walk(1))[0].shape == (2, 2)
    for means in (network(TENSOR)[0], network.run(TENSOR)[0], network.tensor("means")):
        assert_holds(means.tolist(), [[31.5, 95.5]])


def test_objects_are_found_followed_and_counted(context):
    detector = fs.ObjectDetector(load("colours"), context=context)
    associator, counter = fs.Associator(), fs.Counter(lines={"door": [(32, 64), (32, 0)]})
    assert_holds(detector.detect(walk(0)), [(RED, 0.875, "red", 0, None), (GREEN, 0.75, "green", 1, None)])
    events = []
    for index in range(4):
        detector.submit(fs.Frame(walk(index)))
        assert (detector.in_flight, type(detector.ready)) == (1, bool)
        found = detector.collect()
        ids = associator.update(found, index / 10)
        assert ids == [0, 1]
        events += counter.update(found, ids, index / 10)
    assert events == [fs.Event("forward", "door", 0, "red", 0.2, 0, False)]
    detector.set_threshold(0.8)
    assert len(detector(walk(0))) == 1


def test_pose(context):
    estimator = fs.PoseEstimator(load("movenet"), context=context, whole_picture=True)
    (whole,), (part,) = estimator.estimate(walk(0)), estimator.in_boxes(walk(0), [RED])
    assert_holds([whole.keypoints.tolist(), part.keypoints.tolist()], [[[32, 32, 0.5]] * 17, [[20, 28, 0.5]] * 17])


def test_a_pipeline_has_further_inputs_vectors_and_stages(context):
    shader = fs.ShaderPipeline("shaders/everything.glsl", context=context, parameters={"weights": (1, 0.5)})
    shader.bind("other", walk(1))
    shader.set("tint", (0.5, 1, 1))
    result = shader(walk(0))
    assert result["reds"] == [fs.ListedPoint((2.5, 3.5), 0.5), fs.ListedPoint((3.5, 3.5), 0.25)]
    assert_holds([each.box for each in result["things"]], [RED])


def test_training_on_a_network():
    model = fs.train_scenes("places", features=load("means"), tensor="pooled", pixels="unit", report=len)
    assert model.categories == ("blue", "red")


def test_pickles_open_and_run():
    for path in [*Path().glob("*.onnx"), Path("shaders/plain.frag")]:
        path.unlink()
    stored = pickle.loads((STORED / "everything.pickle").read_bytes())
    frame, context = stored["frame"], stored["detector"].context
    assert (frame.channels, frame.time, frame.stream, context.max_megapixels) == ("rgb", 1.5, 2, 3)
    assert (stored["pose"].context, stored["tracker"].method) == (context, "correlation")
    assert_holds(stored["detector"](frame), [(GREEN, 0.75, "green", 1, None)])
    (pose,) = stored["pose"](frame)
    assert_holds([pose.box, pose.keypoints[0].tolist()], [RED, [20, 28, 0.5]])
    assert_holds(stored["network"](TENSOR)[0].ravel().tolist(), [31.5, 95.5, 159.5])
    assert_holds(stored["image network"].apply(frame)["pooled"].ravel().tolist()[:3], [0.0, 255 / 64, 255 / 64])
    hidden = stored["redactor"](walk(0), [GREEN])
    assert (hidden[28, 20].tolist(), len(np.unique(hidden[42:62, 42:62]))) == ([0, 0, 255], 1)
    assert_holds(stored["shader"](walk(0))["image"][63, 7].tolist(), [4 * 7.5 / 64, 4 * 0.5 / 64, 1.5, 1.0])

    found, person, *others = stored["results"]
    assert [type(each).__name__ for each in stored["results"]] == list(FIELDS)
    assert (found, person[:4], person.keypoints.sum()) == (((1, 2, 3, 4), 0.5, "a", 1, None), found[:4], 51)
    assert others == [("left", "bay", 1, "a", 2, 1.5, True), ((1, 2), 0.5), ("x", (None, 3), "float32")]
