"""How inputs/ and stored/ were made. It is no test, runs with 0.1.0 alone, and is a pattern for later releases.

FRAGSIGHT=$PWD/build/fragsight PYTHONPATH=build/python:apps/bench python tests/release/0.1.0/record.py $PWD
"""

import json
import lzma
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import time
import zlib
from pathlib import Path

import cv2
import numpy as np
from common import INPUTS, MODELS, POSTER, RUNS, STORED, lines, picture, results_in, run
from PIL import Image

import fragsight as fs

CHECKOUT = Path(sys.argv[1])
random = np.random.default_rng(1)


def write(path, image):
    path.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(path), image)


def store(name, data):
    (STORED / name).parent.mkdir(parents=True, exist_ok=True)
    if len(data) > 100_000:
        name, data = f"{name}.xz", lzma.compress(data)
    (STORED / name).write_bytes(data)


def store_json(name, value):
    store(name, json.dumps(value).encode() + b"\n")


def background():
    image = np.full((64, 64), 90, np.uint8)
    for x, y, u, v, shade in random.integers(0, 64, (4, 5)).tolist():
        cv2.line(image, (x, y), (u, v), 60 + shade, 2)
    return image


def sign(x, y):
    return cv2.circle(background(), (x + 12, y + 12), 10, 240, 3)


def make_pictures():
    person = np.full((640, 448), 190, np.uint8)
    cv2.ellipse(person, (224, 116), (28, 36), 0, 0, 360, 60, -1)
    cv2.fillPoly(person, [np.array([(168, 170), (224, 146), (280, 170), (270, 350), (178, 350)])], 40)
    for x, y, u, v, width in [(168, 184, 150, 330, 28), (200, 340, 186, 544, 42)]:
        cv2.line(person, (x, y), (u, v), 45, width)
        cv2.line(person, (448 - x, y), (448 - u, v), 45, width)
    write(INPUTS / "person.pgm", cv2.resize(person, (112, 160), interpolation=cv2.INTER_AREA))

    viewer = cv2.imread(str(CHECKOUT / "docs/viewer.jpg"), cv2.IMREAD_GRAYSCALE)
    face = cv2.resize(viewer[38:278, 162:402], (96, 96), interpolation=cv2.INTER_AREA)
    write(INPUTS / "face.pgm", face)
    write(INPUTS / "tile.pgm", face[32:64, 32:64])

    bar = np.full((64, 48), 30, np.uint8)
    bar[17:47, 20:28] = 210
    write(INPUTS / "bar.pgm", bar)
    video = cv2.VideoWriter(
        str(INPUTS / "clip.avi"), cv2.CAP_OPENCV_MJPEG, cv2.VideoWriter_fourcc(*"MJPG"), 10, (48, 64)
    )
    for _ in range(5):
        video.write(cv2.cvtColor(bar, cv2.COLOR_GRAY2BGR))
    video.release()

    poster = np.full((130, 170), 128, np.uint8)
    for x, y, radius, shade in random.integers((0, 0, 2, 0), (170, 130, 7, 256), (500, 4)).tolist():
        cv2.circle(poster, (x, y), radius, shade, -1)
    write(INPUTS / "poster.pgm", poster[3:123, 4:164])
    write(INPUTS / "poster-moved.pgm", poster[:120, :160])

    write(INPUTS / "sign.pgm", sign(20, 16))
    rows = ["image,x,y,width,height,class"]
    for index, (x, y) in enumerate(random.integers(8, 32, (4, 2)).tolist()):
        write(INPUTS / f"photos/{index}.png", sign(x, y))
        write(INPUTS / f"crops/{index}.png", sign(20, 20)[8:56, 8:56])
        write(INPUTS / f"backgrounds/{index}.png", background())
        rows.append(f"{index}.png,{x},{y},24,24,sign")
    (INPUTS / "boxes.csv").write_text("\n".join(rows) + "\n")

    for index, period in enumerate((16, 32)):
        stripes = np.tile(np.where(np.arange(256) % period < period / 2, 40, 200).astype(np.uint8), (256, 1))
        write(INPUTS / f"places/down/{index}.png", stripes)
        write(INPUTS / f"places/across/{index}.png", stripes.T)

    for index in range(3):
        write(STORED / f"shaders/frames/{index}.png", random.integers(0, 256, (7, 9, 3), np.uint8))
    write(STORED / "shaders/palette.png", random.integers(0, 256, (1, 3, 3), np.uint8))
    np.save(STORED / "shaders/floats.npy", random.random((5, 3, 3), np.float32))


def edited(model, weights, bias, geometry, detection):
    """A detector with other values, as fragsight writes it once it has read it."""
    data = bytes(model)
    header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
    tensors = np.float32(bias).tobytes() + weights.astype(np.float32).tobytes()
    header["__metadata__"] |= {"geometry": json.dumps(geometry), "detection": json.dumps(detection)}
    header["__metadata__"]["crc32"] = f"{zlib.crc32(tensors):08x}"
    header["bias"]["data_offsets"] = [0, 4]
    header["weights"] |= {"shape": weights.shape, "data_offsets": [4, len(tensors)]}
    text = json.dumps(header).encode()
    Path("edited.safetensors").write_bytes(len(text).to_bytes(8, "little") + text + tensors)
    return fs.HogModel.load("edited.safetensors")


def make_models():
    run("train detector --images photos --boxes boxes.csv --rounds 2 -o signs.safetensors")
    crops = "--positives crops --negatives backgrounds --window 32x32 --object 24x24 --rounds 2"
    run("train detector", crops, "--preset paper -o signs-paper.safetensors")
    paper = Path("signs-paper.safetensors").read_bytes()
    size = int.from_bytes(paper[:8], "little")
    header = json.loads(paper[8 : 8 + size])
    weights, bias = (
        np.frombuffer(paper[8 + size :][slice(*header[name]["data_offsets"])], np.float32)
        for name in ("weights", "bias")
    )
    by_column = weights.reshape(3, 3, 2, 2, 8).transpose(1, 0, 3, 2, 4)
    opencv = fs.HogModel.from_opencv([*by_column.flat, *bias], window=(32, 32), bins=8, object=(4, 4, 24, 24))
    opencv.save("signs-opencv.safetensors")
    geometry = {"window": [24, 16], "cell": [4, 4], "block": [8, 8], "stride": [8, 8], "bins": 6, "signed_bins": True}
    geometry |= {"norm": "l2-hys", "clip": 0.25, "sigma": 3, "epsilon": 2, "gamma": False, "colour": False}
    geometry |= {"border": "replicate", "antialias": True}
    detection = {"object": [1, 2, 20, 12], "threshold": 0.75, "scale_step": 1.25}
    every = edited(opencv, np.arange(144).reshape(2, 3, 24) / 64, -1.5, geometry, detection)
    store("models/every-field.safetensors", bytes(every))

    # The face trainer's exporter wrote these two, with seeded weights.
    fs.FaceModel.load(CHECKOUT / "tests/data/direct.safetensors").save("faces-direct.safetensors")
    fs.FaceModel.load(CHECKOUT / "tests/data/pose-manifold.safetensors").save("faces-manifold.safetensors")
    shutil.copytree("places", "two", ignore=shutil.ignore_patterns("1.png"))
    run("train scenes two -o places.safetensors")
    for name in MODELS:
        store(f"models/{name}.safetensors", Path(f"{name}.safetensors").read_bytes())
    found = {name: lines(command, f"--model {name}.safetensors") for name, command in MODELS.items()}
    store_json("models/results.json", found)


def make_runs():
    for name, command in RUNS.items():
        Path("out").mkdir()
        run(command)
        store_json(f"runs/{name}.json", results_in(Path("out")))
        if name == "csv":
            shutil.copytree("out", STORED / "runs/finished")
        shutil.rmtree("out")

    # The third picture is replaced by one that is slow to decode, and the run is killed while it waits for that.
    Image.new("RGB", (12000, 12000)).save("photos/2.png", compress_level=1)
    for name, command in RUNS.items():
        Path("out").mkdir()
        with subprocess.Popen([os.environ["FRAGSIGHT"], *command.split(), "--threads", "2"]) as process:
            while (
                sum(f.read_text().count("\n") for f in Path("out").rglob("*") if f.suffix in (".jsonl", ".lines")) < 2
            ):
                assert process.poll() is None
                time.sleep(0.01)
            process.kill()
        shutil.move("out", STORED / "runs" / name)


def make_pickles():
    signs = fs.HogModel.load("signs-paper.safetensors")
    faces = fs.FaceModel.load("faces-direct.safetensors")
    places = fs.SceneModel.load("places.safetensors")
    shared = {"executor": "fragment", "max_megapixels": 50, "time_passes": True, "channels": "rgb"}
    queued = shared | {"frames_in_flight": 2}
    sizes = {"min_size": 24, "max_size": 60, "scale_step": 1.25}
    detector = fs.Detector(signs, **queued, **sizes, padding=(8, 8), overlap=0.25, max_detections=1)
    detector.set_threshold(-0.5)
    shader = fs.ShaderPipeline("shaders/everything.glsl", **queued, parameters={"steps": 2}, outputs=["result", "grey"])
    shader.set("gain", 1.5)
    tracker = fs.Tracker()
    box = fs.Box(1.0, 2.0, 3.0, 4.0)
    points = np.float32([[0, 0], [0, 2], [10, 0], [10, 2]])
    errors = (
        fs.Error,
        fs.ArgumentError,
        fs.DeviceError,
        fs.FileError,
        fs.ModelError,
        fs.OutOfMemoryError,
        fs.ShaderError,
    )
    groups = {
        "detectors": [signs, detector, fs.PeopleDetector(signs, suppress=False), detector.detect],
        "faces": [faces, fs.FaceDetector(faces, **queued, cuda="off", threshold=0, stride=4, max_faces=1)],
        "scenes": [places, fs.SceneClassifier(places, **shared, cuda="off")],
        "limbs": fs.LimbFinder(**queued, sizes=[(30, 8)], angles=4, threshold=0.25, separation=0.75, max_limbs=None),
        "tracker": fs.Tracker(
            **shared,
            cuda="off",
            threshold=0.125,
            classifiers=50,
            selectors=15,
            features=200,
            samples=30,
            seed=7,
            keypoints="sift",
        ),
        "convolver": fs.Convolver([[[0, 0, 1]]], border="replicate", executor="fragment"),
        "codebook": fs.Codebook([[10, 0], [0, 0]], cuda="off", device_bytes=1 << 20, device=9999),
        "shader": shader,
        "results": [
            box,
            fs.Detection(box, 5.0),
            fs.Face(box, 0.5, 6.0, 7.0, None),
            fs.Limb((1.0, 2.0, 3.0, 4.0), 5.0, 6.0, 0.5, True),
            fs.Scene("a", {"a": 1.0, "b": -1.0}),
            fs.ShaderParameter("n", "int", 1.0, 2.0, 0.0, 3.0, "d"),
            fs.DeviceInfo(1, "n", "v", "4.5", True, "p"),
        ],
        "arrays": [
            tracker.add(picture("poster.pgm"), POSTER),
            fs.Codebook([[10, 0], [0, 0]])(points),
            fs.k_means(points, 2),
        ],
        "errors": [kind("why") for kind in errors],
        "names": {name: getattr(fs, name) for name in fs.__all__ if name != "__version__"},
    }
    for name, value in groups.items():
        store(f"pickles/{name}.pickle", pickle.dumps(value))


def make_benchmark():
    build = Path(os.environ["FRAGSIGHT"]).parent
    command = [sys.executable, "-m", "targets", "--build", build, "--sample", INPUTS / "person.pgm", "--seconds", "0"]
    subprocess.run([*command, "--json", "targets.json"], check=True)
    store("benchmark/targets.json", Path("targets.json").read_bytes())
    for name, options in {"ceilings": [], "people": ["--size", "640x480", "--model", "opencv"]}.items():
        command = [build / "fragsight-bench", INPUTS / "person.pgm", "--seconds", "0", "--executor", "fragment"]
        subprocess.run([*command, "--json", STORED / f"benchmark/{name}.json", name, *options], check=True)


assert fs.__version__ == run("--version").strip() == "0.1.0"
os.environ["PYTHONPATH"] = str(CHECKOUT / "apps/bench")
make_pictures()
run("shader test --update", STORED / "shaders")
with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    shutil.copytree(INPUTS, ".", dirs_exist_ok=True)
    shutil.copytree(STORED / "shaders", "shaders")
    make_models()
    make_pickles()
    make_runs()
    make_benchmark()
