"""What this folder's tests share."""

import csv
import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
from PIL import Image

HERE = Path(__file__).resolve().parent
INPUTS = HERE / "inputs"
STORED = HERE / "stored"

# The toy detector gives a box of 24 pixels around each red or green cell of 8. These are its boxes in `walk(0)`.
RED = (8, 16, 24, 24)
GREEN = (40, 40, 24, 24)

DETECT = "detect walk --model colours.onnx"
COUNT = "--fps 10 --line door=32,64,32,0 --zone bay=40,50,70,50,70,70,40,70"
# stored/outputs/ has what each of these printed, and wrote into out/.
COMMANDS = {
    "count": f"{DETECT} {COUNT} --summary out/summary.json -o out/results.jsonl",
    "faces": "faces walk/0.ppm --model yunet.onnx --crops out/crops --crop-size 16 -o out/results.csv",
    "pose": "pose walk/0.ppm --model pose.onnx --format coco -o out/results.json",
    "scenes": "scenes places/red/0.ppm places/blue/1.ppm --model places.safetensors",
    "hog": "detect walk --model red.safetensors --fps 10 --frames 1 --threshold 100",
    "shader": "shader run shaders/everything.glsl walk/0.ppm --input other=walk/1.ppm --set tint=1,0.5,0",
    "apply": "network apply walk/0.ppm --model means.onnx --tensor pooled --pixels bytes --order bgr",
    "tensors": "network run means.onnx tensor.npy --precision fp32 --save out/tensors",
    "associate": f"associate detections.jsonl {COUNT} -o out/results.csv",
    "eval": "eval detections.jsonl --boxes boxes.csv",
}
# stored/runs/ has what each of these left when it was killed.
RUNS = {
    "draw": f"{DETECT} --batch 1 --draw out/drawn -o out/results.csv",
    "yolo": f"{DETECT} --batch 1 --format yolo -o out/labels",
}


def walk(index):
    """A BGR picture of a red square that moves 8 pixels to the right in each frame, and a green one that stands."""
    image = np.zeros((64, 64, 3), np.uint8)
    image[24:32, 16 + 8 * index : 24 + 8 * index, 2] = 255
    image[48:56, 48:56, 1] = 255
    return image


def write_picture(name, image):
    """A journal holds each input's size and time, so both are always the same."""
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(image[..., ::-1]).save(name)
    os.utime(name, (1_000_000_000, 1_000_000_000))


def fill_folder():
    """Puts all that the commands read into the current folder."""
    shutil.copytree(INPUTS, ".", dirs_exist_ok=True)
    shutil.copytree(STORED / "models", ".", dirs_exist_ok=True)
    shutil.copytree(STORED / "shaders", "shaders")
    for index in range(4):
        write_picture(f"walk/{index}.ppm", walk(index))
        name, colour = [("red", (0, 0, 1)), ("blue", (1, 0, 0))][index % 2]
        write_picture(f"places/{name}/{index}.ppm", np.full((8, 8, 3), colour, np.uint8) * (250 - 20 * index))
    np.save("tensor.npy", np.arange(192, dtype=np.float32).reshape(1, 3, 8, 8))
    Path("out").mkdir()


def run(*parts, status=0):
    """The program's standard output. Each part is split into words."""
    command = [os.environ["FRAGSIGHT"], *" ".join(parts).split()]
    done = subprocess.run(command, input="", capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done.stdout


def lines(*parts):
    return [json.loads(line) for line in run(*parts).splitlines()]


def number_or_text(cell):
    try:
        return float(cell)
    except ValueError:
        return cell


def contents(path):
    """A result file's values, and a picture's size."""
    if path.suffix == ".png":
        return list(np.array(Image.open(path)).shape)
    if path.suffix == ".npy":
        return np.load(path).tolist()
    rows = path.read_text().splitlines()
    if path.suffix == ".json":
        return json.loads(path.read_text())
    if path.suffix == ".jsonl":
        return list(map(json.loads, rows))
    if path.suffix == ".csv":
        # A key has the column's number, since columns keep their places.
        names, *records = csv.reader(rows)
        return [{f"{i} {names[i]}": number_or_text(cell) for i, cell in enumerate(record)} for record in records]
    return [list(map(number_or_text, row.split())) for row in rows]


def written():
    return {str(path): contents(path) for path in sorted(Path("out").rglob("[!.]*")) if path.is_file()}


def outputs_of(*parts):
    return {"printed": lines(*parts), **written()}


def assert_holds(actual, expected, place=""):
    """All that is expected is there, give or take another driver's rounding. There may be further keys."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert key in actual, f"{place}/{key}"
            assert_holds(actual[key], value, f"{place}/{key}")
    elif isinstance(expected, list | tuple):
        assert len(actual) == len(expected), place
        for one, other in zip(actual, expected, strict=True):
            assert_holds(one, other, place)
    elif isinstance(expected, float) or (type(expected) is int and type(actual) is float):
        assert abs(actual - expected) <= 0.01 + 0.005 * abs(expected), place
    else:
        assert actual == expected, place
