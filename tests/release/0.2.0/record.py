"""How inputs/ and stored/ were made, but for the shaders and their cases. It is no test, and runs with 0.2.0 alone.

FRAGSIGHT=$PWD/build/fragsight PYTHONPATH=build/python python tests/release/0.2.0/record.py
"""

import json
import os
import pickle
import shutil
import subprocess
import tempfile
import time
from contextlib import chdir, contextmanager
from pathlib import Path

import numpy as np
from common import COMMANDS, GREEN, INPUTS, RED, RUNS, STORED, fill_folder, outputs_of, run, walk
from onnx import TensorProto, helper, numpy_helper
from PIL import Image

import fragsight as fs


def store(name, data):
    (STORED / name).parent.mkdir(parents=True, exist_ok=True)
    (STORED / name).write_bytes(data)


@contextmanager
def filled_folder():
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        fill_folder()
        yield


class Toy:
    """A network of one square picture, called "x"."""

    def __init__(self, side):
        self.side, self.nodes, self.constants = side, [], []

    def __call__(self, operator, *inputs, name=None, **attributes):
        names = [each if isinstance(each, str) else self.constant(np.asarray(each)) for each in inputs]
        self.nodes.append(helper.make_node(operator, names, [name or f"t{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def constant(self, values):
        values = values.astype(np.float32) if values.dtype.kind == "f" else values
        self.constants.append(numpy_helper.from_array(values, f"c{len(self.constants)}"))
        return self.constants[-1].name

    def cells(self, stride):
        return self("AveragePool", "x", kernel_shape=[stride] * 2, strides=[stride] * 2)

    def mix(self, cells, weights, bias):
        return self("Conv", cells, np.float32(weights)[..., None, None], np.float32(bias))

    def save(self, name, outputs, **metadata):
        shapes = {"x": [1, 3, self.side, self.side], **outputs}
        picture, *results = (helper.make_tensor_value_info(key, TensorProto.FLOAT, shapes[key]) for key in shapes)
        graph = helper.make_graph(self.nodes, name, [picture], results, self.constants)
        model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)])
        helper.set_model_props(model, metadata)
        (INPUTS / f"{name}.onnx").write_bytes(model.SerializeToString())


def make_yolo(name, scores, keypoints, **metadata):
    """It has YOLOv8's layout. A class's score is a mix of its cell's colours, and keypoint k is at (k, 2k)."""
    toy = Toy(64)
    bias = [4, 4, 24, 24, *[0] * len(scores), *(n for k in range(keypoints) for n in (k, 2 * k, 0.75))]
    weights, corners = np.zeros((len(bias), 3)), np.zeros((len(bias), 64))
    weights[4 : 4 + len(scores)] = scores
    corners[:2] = 8 * np.indices((8, 8))[::-1].reshape(2, 64)
    toy("Add", toy("Reshape", toy.mix(toy.cells(8), weights, bias), [1, -1, 64]), corners, name="output0")
    toy.save(name, {"output0": [1, len(bias), 64]}, stride="32", imgsz="[64, 64]", **metadata)


def make_yunet():
    """A red cell of 8 pixels is a face."""
    toy, outputs = Toy(64), {}
    landmarks = [0.25, 0.25, 0.75, 0.25, 0.5, 0.5, 0.25, 0.75, 0.75, 0.75]
    for stride in (8, 16, 32):
        cells = toy.cells(stride)
        for head, bias in {"cls": [0], "obj": [1], "bbox": [0.5, 0.5, 0, 0], "kps": landmarks}.items():
            weights = [[0, 0, (head == "cls") / 255]] * len(bias)
            rows = toy("Transpose", toy.mix(cells, weights, bias), perm=[0, 2, 3, 1])
            toy("Reshape", rows, [1, -1, len(bias)], name=f"{head}_{stride}")
            outputs[f"{head}_{stride}"] = [1, (64 // stride) ** 2, len(bias)]
    toy.save("yunet", outputs)


def make_inputs():
    make_yolo("colours", [[0.875, 0, 0], [0, 0.75, 0]], 0, task="detect", names="{0: 'red', 1: 'green'}")
    make_yolo("pose", [[0.875, 0, 0]], 17, task="pose", names="{0: 'person'}", kpt_shape="[17, 3]")
    make_yunet()

    toy = Toy(8)  # Every keypoint is in the middle of the crop, with a score of 0.5.
    toy("Reshape", toy.mix(toy.cells(8), np.zeros((51, 3)), [0.5] * 51), [1, 1, 17, 3], name="keypoints")
    toy.save("movenet", {"keypoints": [1, 1, 17, 3]})

    toy = Toy(8)  # It gives the means of the first two channels.
    toy("Gemm", toy("Flatten", toy("GlobalAveragePool", "x", name="pooled")), np.eye(3, 2), name="means")
    toy.save("means", {"means": [1, 2]}, purpose="toy")

    rows, results = ["image,x,y,width,height,class"], []
    for index in range(4):
        boxes = {"red": [RED[0] + 8 * index, *RED[1:]], "green": GREEN}
        rows += [",".join(map(str, [f"{index}.ppm", *box, name])) for name, box in boxes.items()]
        found = [{"box": box, "score": 0.9, "class": name} for name, box in boxes.items()]
        results.append({"source": f"walk/{index}.ppm", "frame": 0, "width": 64, "height": 64, "detections": found})
    (INPUTS / "boxes.csv").write_text("\n".join(rows) + "\n")
    (INPUTS / "detections.jsonl").write_text("".join(json.dumps(line) + "\n" for line in results))


def make_models():
    run("train scenes places --features means.onnx -o places.safetensors")
    # Boxes that are smaller than the window's object make the model remember their size.
    run("train detector --images walk --boxes boxes.csv --class red --preset paper --window 48x48 -o red.safetensors")
    for name in ("places", "red"):
        store(f"models/{name}.safetensors", Path(f"{name}.safetensors").read_bytes())


def make_goldens():
    run("shader test shaders --update")
    for golden in Path("shaders").glob("*.golden"):
        shutil.copytree(golden, STORED / golden)


def make_killed_run(name, command):
    """The last picture is replaced by one that is slow to decode, and the run is killed while it waits for that."""
    Image.new("RGB", (12000, 12000)).save("walk/3.ppm", "PNG", compress_level=1)
    with subprocess.Popen([os.environ["FRAGSIGHT"], *command.split(), "--threads", "2"]) as process:
        while not any(journal.read_text().count('["end"]') == 3 for journal in Path("out").rglob(".*.journal")):
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
    shutil.copytree("out", STORED / "runs" / name)


def make_pickles():
    colours, means = fs.NetworkModel.load("colours.onnx"), fs.NetworkModel.load("means.onnx")
    context = fs.Context(max_megapixels=3)
    box = fs.Box(1.0, 2.0, 3.0, 4.0)
    values = {
        "detector": fs.ObjectDetector(colours, context=context, classes=["green"], threshold=0.5, input_size=(64, 64)),
        "pose": fs.PoseEstimator(
            fs.NetworkModel.load("movenet.onnx"), context=context, detector=colours, classes=["0"]
        ),
        "network": fs.Network(means, context=context, outputs=["pooled"], precision="fp32"),
        "image network": fs.ImageNetwork(means, context=context, outputs=["pooled"], pixels="bytes", order="bgr"),
        "redactor": fs.Redactor(context=context, style="solid", margin=0),
        "shader": fs.ShaderPipeline("shaders/plain.frag", context=context, parameters={"gain": 4}, at=1.5),
        "tracker": fs.Tracker(method="correlation"),
        "frame": fs.Frame(walk(0)[..., ::-1].copy(), "rgb", time=1.5, stream=2),
        "results": [
            fs.DetectedObject(box, 0.5, "a", 1, None),
            fs.Pose(box, 0.5, "a", 1, np.ones((17, 3), np.float32)),
            fs.Event("left", "bay", 1, "a", 2.0, 1.5, True),
            fs.ListedPoint((1.0, 2.0), 0.5),
            fs.TensorInfo("x", (None, 3), "float32"),
        ],
    }
    store("everything.pickle", pickle.dumps(values))


assert fs.__version__ == run("--version").strip() == "0.2.0"
for folder in [INPUTS, STORED / "models", STORED / "runs", STORED / "outputs", *STORED.glob("shaders/*.golden")]:
    shutil.rmtree(folder, ignore_errors=True)
INPUTS.mkdir()
(STORED / "models").mkdir()
make_inputs()
for make in (make_models, make_goldens, make_pickles):
    with filled_folder():
        make()
for name, command in (COMMANDS | RUNS).items():
    with filled_folder():
        store(f"outputs/{name}.json", json.dumps(outputs_of(command)).encode() + b"\n")
for name, command in RUNS.items():
    with filled_folder():
        make_killed_run(name, command)
