"""The accuracy rows: runs `fragsight` on the public test sets, laid out as docs/performance.md says."""

import csv
import json
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from PIL import Image

from . import scores
from .rows import Row

Figures = Iterator[tuple[str, float]]

TILE = 64
TILES_ACROSS = 32
TILE_FACE = (12, 12, 40, 40)


class Program:
    def __init__(self, path: Path, options: list[str]) -> None:
        self.path = path
        self.options = options

    def text(self, *arguments: object) -> str:
        return subprocess.check_output([self.path, *map(str, arguments), *self.options], text=True)

    def lines(self, *arguments: object) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self.text(*arguments).splitlines()]

    def evaluate(self, results: str, boxes: Path, *options: str) -> dict[str, Any]:
        command = [str(self.path), "eval", "-", "--boxes", str(boxes), *options]
        return dict(json.loads(subprocess.check_output(command, input=results, text=True)))

    def score(self, command: str, folder: Path, *options: str) -> dict[str, float]:
        return self.evaluate(self.text(*command.split(), folder / "images"), folder / "boxes.csv", *options)


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def people(program: Program, folder: Path) -> Figures:
    for suffix, option in (("", ""), (", the paper's model", "--model paper")):
        figures = program.score(f"people --threshold -1 {option}", folder, "--aspect", "0.41")
        yield f"INRIA miss rate{suffix}", 100 * figures["log_average_miss_rate"]


def faces(program: Program, folder: Path) -> Figures:
    frontal = program.score("faces --min-size 16 --threshold 0.05", folder / "cmu-mit")
    yield "CMU+MIT recall at 8 false positives", 100 * frontal["recall_at_8_false"]
    command = f"faces --min-size 16 --threshold {frontal['threshold_at_8_false']}"
    yield "Profile recall at that threshold", 100 * program.score(command, folder / "aflw2000-profile")["recall"]


def poses(program: Program, folder: Path) -> Figures:
    truths = read_table(folder / "faces.csv")
    sheets = {name: Image.open(folder / name) for name in {truth["sheet"] for truth in truths}}
    with tempfile.TemporaryDirectory() as tiles:
        for number, truth in enumerate(truths):
            top, left = (TILE * place for place in divmod(int(truth["index"]), TILES_ACROSS))
            sheets[truth["sheet"]].crop((left, top, left + TILE, top + TILE)).save(Path(tiles, f"{number:06}.png"))
        results = program.lines("faces", tiles, "--min-size", 16, "--threshold", 0)
    pairs = []
    for result, truth in zip(results, truths, strict=True):
        if hits := [face for face in result["detections"] if scores.overlap(face["box"], TILE_FACE) >= 0.5]:
            pairs.append((hits[0], truth))
    yield "Yaw error", scores.pose_error("yaw", pairs)
    yield "Roll error", scores.pose_error("roll", pairs)


def limbs(program: Program, folder: Path) -> Figures:
    images = [path for path in sorted((folder / "images").iterdir()) if path.stem >= "im1001"]
    segments = {
        Path(result["source"]).name: [limb["segment"] for limb in result["detections"][:100]]
        for result in program.lines("limbs", *images)
    }
    found = [
        scores.is_limb_found([float(row[key]) for key in ("x1", "y1", "x2", "y2")], segments[row["image"]])
        for row in read_table(folder / "limbs.csv")
        if row["image"] in segments and row["part"].endswith(("arm", "leg"))
    ]
    yield "Limb recall of the best 100", 100 * fmean(found)


def tracks(program: Program, folder: Path) -> Figures:
    def tracked(name: str) -> tuple[list[Sequence[float]], list[list[float]]]:
        truths = [[float(value) for value in list(row.values())[1:]] for row in read_table(folder / name / "truth.csv")]
        results = program.lines("track", folder / name / "video.mp4", "--quad=" + ",".join(map(str, truths[0])))
        return scores.with_losses_held(truths[0], [result["quad"] for result in results]), truths

    for name in ("tmt_cereal", "tmt_book2"):
        yield f"{name}, frames under 5 px", 100 * scores.share_within(5, *tracked(name))
    for name in ("tmt_book3", "otb_vase"):
        yield f"{name}, success AUC", scores.success_area(*tracked(name))
    areas = [
        scores.success_area(*tracked(name)) for name in ("otb_crossing", "otb_dragon_baby", "otb_jogging", "vot_ball")
    ]
    yield "People, a head and a ball, mean success AUC", sum(areas) / len(areas)


def scenes(program: Program, folder: Path) -> Figures:
    def accuracy(*options: object) -> float:
        with tempfile.TemporaryDirectory() as scratch:
            confusion = Path(scratch, "confusion.png")
            table = program.text("train", "scenes", folder, "--folds", 10, "--confusion", confusion, *options)
        right, total = re.findall(r"\((\d+) of (\d+)\)", table)[0]
        return 100 * int(right) / int(total)

    yield "Eight scenes, ten folds", accuracy()
    if (network := folder.parent / "networks/mobilenetv3_small.onnx").is_file():
        yield "Eight scenes on MobileNetV3, ten folds", accuracy("--features", network)


def objects(program: Program, folder: Path) -> Figures:
    if (network := folder.parent / "networks/yolox_nano.onnx").is_file():
        results = program.text("detect", folder / "images", "--model", network, "--threshold", 0.01)
        figures = program.evaluate(results, folder / "instances.json", "--unlisted", "skip")
        yield "COCO's 80 classes with YOLOX-nano, AP", 100 * figures["map"]
        yield "COCO's people with YOLOX-nano, AP", 100 * figures["classes"]["person"]["ap"]
    if (network := folder.parent / "networks/movenet_lightning.onnx").is_file():
        yield "MoveNet on true boxes, mean OKS", fmean(keypoint_similarities(program, folder, network))


def keypoint_similarities(program: Program, folder: Path, network: Path) -> Iterator[float]:
    """The people have ten keypoints and are 100 pixels high. Each is cut out with the margin that `pose` gives."""
    truth = json.loads((folder / "keypoints.json").read_text())
    files = {image["id"]: folder / "images" / image["file_name"] for image in truth["images"]}
    people = [each for each in truth["annotations"] if each["bbox"][3] >= 100]
    people = [each for each in people if sum(seen > 0 for seen in each["keypoints"][2::3]) >= 10]
    corners = []
    with tempfile.TemporaryDirectory() as crops:
        for number, person in enumerate(people):
            x, y, width, height = person["bbox"]
            side = round(1.25 * max(width, height))
            left, top = round(x + (width - side) / 2), round(y + (height - side) / 2)
            corners.append((left, top))
            square = Image.open(files[person["image_id"]]).convert("RGB").crop((left, top, left + side, top + side))
            square.save(Path(crops, f"{number:06}.png"))
        results = program.lines("pose", crops, "--model", network, "--whole-picture")
    for person, (left, top), result in zip(people, corners, results, strict=True):
        found = [(left + x, top + y) for x, y, _ in result["detections"][0]["keypoints"]]
        yield scores.keypoint_similarity(found, person["keypoints"], person["area"])


SETS: dict[str, Callable[[Program, Path], Figures]] = {
    "pedestrians/test": people,
    "faces/test": faces,
    "faces/pose-test": poses,
    "limbs": limbs,
    "tracking": tracks,
    "scenes": scenes,
    "coco": objects,
}


def accuracy_rows(targets: dict[str, dict[str, Any]], program: Program, data: Path) -> list[Row]:
    values: dict[str, float] = {}
    for folder, measure in SETS.items():
        if (data / folder).is_dir():
            values.update(measure(program, data / folder))
    return [
        Row(
            name,
            target.get("unit", "%"),
            values.get(name),
            lower_is_better=target.get("lower", False),
            reach=target["reach"],
            aim=target.get("aim"),
            note="" if name in values else "its set is missing",
        )
        for name, target in targets.items()
    ]
