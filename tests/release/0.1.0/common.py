"""What this folder's tests share."""

import csv
import json
import lzma
import os
import subprocess
from pathlib import Path

import numpy as np
from PIL import Image

HERE = Path(__file__).resolve().parent
INPUTS = HERE / "inputs"
STORED = HERE / "stored"

# Where the objects are in the pictures of those names.
PERSON = (34, 20, 44, 120)
FACE = (26, 26, 45, 45)
SIGN = (20, 16, 24, 24)
POSTER = (30, 20, 100, 80)
POSTER_MOVED = (34, 23, 100, 80)
BAR = (24, 17, 24, 47)

# Each stored model, with the command and the picture that it is tried on.
MODELS = {
    "signs": "detect sign.pgm --max 1",
    "signs-paper": "detect sign.pgm --max 1",
    "signs-opencv": "detect sign.pgm --max 1",
    "faces-direct": "faces tile.pgm --threshold 0 --max 1",
    "faces-manifold": "faces person.pgm --threshold 0 --max 1",
    "places": "scenes places/down/1.png",
}

# Each stored run, as it was typed in a folder that holds photos/, signs.safetensors and shaders/.
DETECT = "detect photos --model signs.safetensors --max 1"
RUNS = {
    "jsonl": f"{DETECT} -o out/results.jsonl",
    "csv": f"{DETECT} -o out/results.csv",
    "coco": f"{DETECT} --format coco --class sign -o out/results.json",
    "mot": f"{DETECT} --format MOT -o out/results.txt",
    "yolo": f"{DETECT} --format yolo --yolo-scores -o out/labels",
    "draw": f"{DETECT} --threshold 0.0 --shard 0/1 --draw out/drawn --output out/results.jsonl",
    "shader": "shader run shaders/everything.glsl photos --set gain=0.5 --set steps=1 --save out/saved --png grey"
    " --npy byte4,taps -o out/results.jsonl",
}


def run(*arguments, status=0, stdin=None):
    """The program's standard output. A string is split into words, and a path is not."""
    words = [word for each in arguments for word in (each.split() if isinstance(each, str) else [each])]
    done = subprocess.run([os.environ["FRAGSIGHT"], *words], input=stdin or "", capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done.stdout


def lines(*arguments, **options):
    return [json.loads(line) for line in run(*arguments, **options).splitlines()]


def picture(name):
    return np.array(Image.open(INPUTS / name))


def stored_bytes(name):
    """Large files are kept compressed."""
    path = STORED / name
    return path.read_bytes() if path.exists() else lzma.decompress(Path(f"{path}.xz").read_bytes())


def overlap(a, b):
    """Intersection over union."""
    width, height = (max(0, min(a[i] + a[i + 2], b[i] + b[i + 2]) - max(a[i], b[i])) for i in (0, 1))
    return width * height / (a[2] * a[3] + b[2] * b[3] - width * height)


def number_or_text(cell):
    for kind in (int, float):
        try:
            return kind(cell)
        except ValueError:
            pass
    return cell


def contents(path):
    """A result file's values, and a picture's size."""
    if path.suffix == ".png":
        return list(np.array(Image.open(path)).shape)
    if path.suffix == ".npy":
        array = np.load(path)
        return {"type": str(array.dtype), "values": array.tolist()}
    text = path.read_text()
    if path.suffix == ".json":
        return json.loads(text)
    if path.suffix == ".jsonl":
        return [json.loads(line) for line in text.splitlines()]
    if path.suffix == ".csv":
        return [{key: number_or_text(cell) for key, cell in row.items()} for row in csv.DictReader(text.splitlines())]
    rows = [line.replace(",", " ").split() for line in text.splitlines()]
    return [{f"column{index}": number_or_text(cell) for index, cell in enumerate(row)} for row in rows]


def results_in(folder):
    files = [path for path in sorted(folder.rglob("[!.]*")) if path.is_file()]
    return {str(path.relative_to(folder)): contents(path) for path in files}


def assert_holds(actual, expected, place=""):
    """All that is expected is there, give or take another driver's rounding. There may be further keys."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert key in actual, f"{place}/{key}"
            assert_holds(actual[key], value, f"{place}/{key}")
    elif isinstance(expected, list):
        assert len(actual) == len(expected), place
        for one, other in zip(actual, expected, strict=True):
            assert_holds(one, other, place)
    elif isinstance(expected, float) or (type(expected) is int and type(actual) is float):
        in_degrees = place.endswith(("/yaw", "/pitch", "/roll"))
        assert abs(actual - expected) <= (1 if in_degrees else 0.03) + 0.02 * abs(expected), place
    else:
        assert actual == expected, place
