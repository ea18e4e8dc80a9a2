"""Scripts written against what the program of 0.2.0 adds. Keys, further columns and lines of help may be added."""

import json
import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from common import COMMANDS, DETECT, GREEN, RED, STORED, assert_holds, lines, outputs_of, run
from PIL import Image

VIDEO = "--start --end --decoder --live --timeout --reconnect --codec --quality --lossless --preset"
BOXES = f"{VIDEO} --crops --crop-margin --crop-size --redact --redact-style --redact-margin --redact-hold"
COUNTING = "--line --zone --memory --summary"
PICTURES = "--pixels --order --input-size"
DETECTOR = f"{BOXES} {COUNTING} {PICTURES} --ids --weak-threshold --fps --overlap --classes --tile --layout --names"
DETECTOR += " --precision --batch"
BATCH = "--model --executor --device --list --stride --frames --shard --max-megapixels --threads -o --output --format"
BATCH += " --draw --resume"
NETWORK = "--tensor --precision --fuse --no-fuse --max-megabytes --time --save --executor --device"
FLAGS = {
    "people": DETECTOR,
    "detect": DETECTOR,
    "faces": DETECTOR,
    "pose": f"{DETECTOR} {BATCH} --detector --whole-picture --threshold --min-size --max-size --max --class --coco-ids"
    " --yolo-scores",
    "limbs": BOXES,
    "track": f"{BOXES} --method",
    "scenes": VIDEO,
    "shader run": f"{VIDEO} --at --mouse --filter --wrap --input --size --fps",
    "network apply": f"{BATCH} {VIDEO} {NETWORK} {PICTURES} --png --npy",
    "network run": NETWORK,
    "network info": "--tensor",
    "associate": f"{COUNTING} --fps --threshold --class -o --output --format",
    "train scenes": f"{PICTURES} --features --tensor",
    "models get": "--name --sha256 --from --force",
    "info": "--check",
}
# These values follow from how the toys are built. Each is at the end of a path of keys into the command's outputs.
FACTS = {
    "count": (["out/summary.json", "sources", "walk", "lines", "door"], {"forward": 1, "backward": 0}),
    "faces": (["out/results.csv", 0], {"19 nose_x": 20, "20 nose_y": 28}),
    "pose": (["out/results.json", "annotations", 0], {"bbox": RED, "num_keypoints": 17}),
    "scenes": (["printed"], [{"label": "red"}, {"label": "blue"}]),
    "hog": (["printed", 0], {"time": 0.0, "class": "red"}),
    "shader": (["printed", 0, "stages"], {"things": [{"box": RED}], "reds": [{"score": 0.75}, {"score": 0.25}]}),
    "apply": (["printed", 0, "textures", "pooled", "mean"], [0.0, 255 / 64, 255 / 64, 1.0]),
    "tensors": (["out/tensors/tensor.means.npy"], [[31.5, 95.5]]),
    "associate": (["out/results.csv", 4], {"10 id": 0, "13 events": "crossed door forward"}),
    "eval": (["printed", 0], {"map": 1.0, "classes": {"red": {"ap": 1.0, "objects": 4}}}),
}


@pytest.mark.parametrize("command", FLAGS)
def test_help_lists_every_flag(command):
    assert set(re.findall(r"--?[a-z][a-z0-9-]*", run(command, "--help"))) >= set(FLAGS[command].split())


@pytest.mark.skipif(os.environ["FRAGSIGHT_VIEWER"] == "0", reason="this build has no viewer")
def test_the_viewer_has_the_new_pipelines():
    assert set(run("view --help").split()) >= {"pose", "network"}


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_gives_what_it_gave(name):
    outputs = outputs_of(COMMANDS[name])
    assert_holds(outputs, json.loads((STORED / f"outputs/{name}.json").read_text()))
    keys, fact = FACTS[name]
    for key in keys:
        outputs = outputs[key]
    assert_holds(outputs, fact)


def test_associate_reads_and_writes_mot():
    Path("det.txt").write_text("1,-1,9,17,24,24,0.9,-1,-1,-1\n2,-1,11,17,24,24,-1,-1,-1,-1\n")
    rows = run("associate det.txt --fps 10 --format mot").splitlines()
    assert [list(map(float, row.split(",")[:6])) for row in rows] == [[1, 1, 9, 17, 24, 24], [2, 1, 11, 17, 24, 24]]


def test_redaction_writes_a_named_file():
    (line,) = lines(
        "detect walk/0.ppm --model colours.onnx --classes green --redact hidden.png --redact-style solid",
        "--redact-margin 0",
    )
    assert_holds(line["detections"], [{"box": GREEN, "class": "green", "class_id": 1}])
    hidden = np.array(Image.open("hidden.png"))
    assert (hidden[28, 20].tolist(), len(np.unique(hidden[42:62, 42:62]))) == ([255, 0, 0], 1)


def test_an_object_can_start_in_a_later_frame():
    tracks = lines("track walk --method correlation --box 44,44,16,16@2")
    found = [{"frame": frame, "id": 0, "state": "tracking"} for frame in (2, 3)]
    assert_holds([line for line in tracks if "id" in line], found)


@pytest.mark.skipif(os.environ["FRAGSIGHT_VIDEO"] == "0", reason="this build reads no video")
def test_video_has_times():
    run("shader run shaders/plain.frag --size 64x64 --fps 10 --frames 4 --draw clip.mp4")
    found = lines(DETECT.replace("walk", "clip.mp4"), "--start 0.1 --end 0.25 --decoder software")
    assert_holds(found, [{"frame": 1, "time": 0.1}, {"frame": 2, "time": 0.2}])


def test_a_downloaded_model_is_found_by_its_name(monkeypatch):
    Path("cache/fragsight/models").mkdir(parents=True)
    shutil.copy("means.onnx", "cache/fragsight/models/mine.onnx")
    monkeypatch.delenv("FRAGSIGHT_MODELS", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("cache").resolve()))
    assert "GlobalAveragePool" in run("network info mine")
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("empty").resolve()))
    monkeypatch.setenv("FRAGSIGHT_MODELS", "cache/fragsight/models")
    assert set(run("models").split()) >= {"mine", "yunet", "yolox-nano"}
