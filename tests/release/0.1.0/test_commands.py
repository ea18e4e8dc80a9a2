"""Scripts written against the program of 0.1.0. Keys, further columns and lines of help may be added."""

import csv
import json
import os
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from common import BAR, FACE, PERSON, POSTER_MOVED, SIGN, contents, lines, overlap, run
from PIL import Image

needs_video = pytest.mark.skipif(os.environ["FRAGSIGHT_VIDEO"] == "0", reason="this build reads no video")
needs_viewer = pytest.mark.skipif(os.environ["FRAGSIGHT_VIEWER"] == "0", reason="this build has no viewer")

BATCH = "--executor --device --list --stride --frames --shard --max-megapixels --threads -o --output --format --class"
BATCH += " --coco-ids --yolo-scores --draw --resume"
SEARCH = "--model --threshold --min-size --max-size --scale-step --max"
LABELS = "--boxes --class --all-classes --unlisted"
TRAINER = "-o --output --preset --cost --seed --device --executor"
FLAGS = {
    "people": f"{BATCH} {SEARCH} --overlap",
    "detect": f"{BATCH} {SEARCH} --overlap",
    "faces": f"{BATCH} {SEARCH} --window-stride --cuda",
    "limbs": f"{BATCH} --size --angles --threshold --separation --max",
    "track": f"{BATCH} --box --quad --threshold --keypoints --seed --cuda",
    "scenes": f"{BATCH} --model --cuda",
    "shader run": f"{BATCH} --set --save --png --npy --time --sequence",
    "shader test": "--case --update --junit --failures --device",
    "train detector": f"{TRAINER} {LABELS} --images --positives --negatives --no-mirror --window --object --rounds"
    " --jitters",
    "train scenes": f"{TRAINER} --folds --confusion --cuda",
    "eval": f"{LABELS} --subset --iou --aspect --plot",
    "info": "--device",
}
SIZES = "--threshold 0.5 --min-size 30 --max-size 200 --scale-step 1.2 --max 2"
VIEWS = {
    "people": f"--model paper {SIZES} --overlap 0.5",
    "detect": f"--model signs.safetensors {SIZES} --overlap 0.5",
    "faces": f"--model paper {SIZES} --window-stride 2",
    "limbs": "--size 30x8 --size 20x6 --angles 4 --threshold 0.1 --separation 0.2 --max 2",
    "track": "--box 1,2,30,40 --quad 0,0,30,0,30,30,0,30 --threshold 0.5 --keypoints sift --seed 2",
    "scenes": "--model default",
    "shader": "gain.glsl --set gain=1",
}

SIGNS = "detect --model signs.safetensors --max 1"
LIMBS = "limbs --size 30x8 --angles 4 --max 1"
TRACK = "track poster.pgm poster-moved.pgm --box 30,20,100,80"
FRAME = {"source": str, "frame": int, "width": int, "height": int}
BOX = [float] * 4


def assert_types(value, expected):
    """JSON has one kind of number, so a whole one will do for a float."""
    if isinstance(expected, dict):
        for key, kind in expected.items():
            assert_types(value[key], kind)
    elif isinstance(expected, list):
        for element, kind in zip(value, expected, strict=True):
            assert_types(element, kind)
    else:
        assert type(value) is expected or (expected, type(value)) == (float, int)


@cache
def device():
    return re.search(r"^Chosen: device (\d+), ", run("info"), re.M)[1]


@pytest.mark.parametrize("command", FLAGS)
def test_help_lists_every_flag(command):
    assert set(re.findall(r"--?[a-z][a-z-]*", run(command, "--help"))) >= {*FLAGS[command].split(), "-h", "--help"}


def test_version_help_and_info():
    version = run("--version").strip()
    assert re.match(r"\d+\.\d+\.\d+", version)
    assert set(run("-h").split()) >= {"view", "--version", *(command.split()[0] for command in FLAGS)}
    index = device()
    info = run("info --device", index)
    patterns = [f"fragsight {version}$", "Reads .", "Devices$", rf" +{index}: .+ \((software|GPU)\)$", " +Vendor +."]
    patterns += [r" +OpenGL +\d", " +Automatic executor +(compute|fragment)$", "CUDA: (used|not used)"]
    limits = ["Texture side", "Texture layers", "Draw buffers", "Uniform block, bytes", "Shared memory, bytes"]
    patterns += [rf" +{name} +\d+$" for name in [*limits, "Work group, threads"]]
    assert [pattern for pattern in patterns if not re.search(f"^{pattern}", info, re.M)] == []


@needs_viewer
def test_view_takes_its_flags():
    def without_a_screen(words):
        hidden = {key: value for key, value in os.environ.items() if "DISPLAY" not in key and key != "XDG_RUNTIME_DIR"}
        command = [os.environ["FRAGSIGHT"], "view", *words.split(), "bar.pgm"]
        done = subprocess.run(command, env=hidden, capture_output=True, timeout=60)
        return done.returncode, done.stderr

    # With all of its flags each gets as far as one with none: to the window, which it cannot open.
    plain = without_a_screen("people")
    assert plain != without_a_screen("people --no-such-flag")
    shared = "--executor fragment --cuda off --camera-size 640x480 --rate 10 --play --pause --loop --frames 1"
    shared += " --inspect frame --save shots --record --window 320x240 --scale 1"
    for kind, flags in VIEWS.items():
        assert without_a_screen(f"{kind} {flags} {shared}") == plain


@pytest.mark.parametrize(
    "command",
    [
        "",
        "people person.pgm --no-such-flag",
        "people person.pgm --device 9999",
        "people person.pgm --model missing.safetensors",
        "detect sign.pgm",
        "shader run missing.glsl bar.pgm",
        "shader test gain.glsl",
        "train detector -o model.safetensors",
        "eval missing.jsonl --boxes boxes.csv",
    ],
)
def test_a_run_that_cannot_start_exits_with_2(command):
    assert "source" not in run(command, status=2)


def test_an_input_that_fails_gives_a_line_and_exits_with_1():
    gone, large, good = lines(SIGNS, "gone.png person.pgm sign.pgm --max-megapixels 0.01", status=1)
    assert_types([gone, large], [{"source": str, "error": str}] * 2)
    assert (gone["source"], good["source"], "error" in good) == ("gone.png", "sign.pgm", False)
    (row,) = csv.DictReader(run(SIGNS, "gone.png --format csv", status=1).splitlines())
    assert row["error"]


@pytest.mark.parametrize(
    ("command", "truth"),
    [
        ("people person.pgm --model default --executor compute --min-size 100 --max-size 140", PERSON),
        ("people person.pgm --model paper --threshold -1 --scale-step 1.1 --overlap 0.3 --executor AUTO", PERSON),
        ("people sign.pgm --model=signs.safetensors --executor fragment", SIGN),
        ("faces face.pgm --model paper --cuda off --threshold 0.4 --min-size 36 --max-size 60 --scale-step 1.2", FACE),
        ("faces face.pgm --model default --cuda auto --window-stride 2 --min-size 36", FACE),
    ],
)
def test_boxes(command, truth):
    (line,) = lines(command, "--max 1")
    pose = ["yaw", "roll"] + ["pitch"] * ("paper" not in command) if command.startswith("faces") else []
    assert_types(line, FRAME | {"detections": [{"box": BOX, "score": float} | dict.fromkeys(pose, float)]})
    source = command.split()[1]
    assert (line["source"], line["frame"], line["width"], line["height"]) == (source, 0, *Image.open(source).size)
    assert overlap(line["detections"][0]["box"], truth) > 0.5


def test_nothing_found_is_still_a_line():
    assert lines(SIGNS, "sign.pgm --threshold 100")[0]["detections"] == []
    (row,) = csv.DictReader(run(SIGNS, "sign.pgm --threshold 100 --format csv").splitlines())
    assert (row["source"], row["image_width"], row["x"], row["error"]) == ("sign.pgm", "64", "", "")


def test_limbs():
    (line,) = lines(LIMBS, "bar.pgm --size 12x4 --threshold 0.2 --separation 0")
    limb = {"segment": BOX, "width": float, "angle": float, "score": float, "dark": bool}
    assert_types(line, FRAME | {"detections": [limb]})
    (limb,) = line["detections"]
    assert (limb["segment"], limb["width"], limb["angle"], limb["dark"]) == (pytest.approx(BAR, abs=2), 8, 90, False)


@pytest.mark.parametrize("keypoints", ["hessian", "sift"])
def test_track(keypoints):
    Image.new("L", (160, 120)).save("black.png")
    options = f"--quad 30,20,130,20,130,100,30,100 --threshold 0.2 --seed 2 --cuda off --keypoints {keypoints}"
    found = lines(TRACK, options, "black.png")
    assert [(line["frame"], line["id"]) for line in found] == [(frame, id) for frame in range(3) for id in range(2)]
    assert [line["state"] for line in found] == ["tracking"] * 4 + ["lost"] * 2
    for line in found[2:4]:
        assert_types(line, FRAME | {"confidence": float, "quad": [float] * 8, "box": BOX, "homography": [float] * 9})
        assert overlap(line["box"], POSTER_MOVED) > 0.9
    assert [found[4][key] for key in ("quad", "box", "homography")] == [None] * 3


CATEGORIES = ["coast", "forest", "highway", "inside_city", "mountain", "open_country", "street", "tall_building"]


def test_scenes():
    (line,) = lines("scenes poster.pgm --model default --cuda off")
    assert_types(line, FRAME | {"label": str, "scores": dict.fromkeys(CATEGORIES, float)})
    assert line["label"] == max(line["scores"], key=line["scores"].get)


@pytest.mark.parametrize(
    ("command", "columns"),
    [
        ("people person.pgm", "x,y,width,height,score"),
        (f"{SIGNS} sign.pgm", "x,y,width,height,score"),
        ("faces face.pgm", "x,y,width,height,score,yaw,pitch,roll"),
        (f"{LIMBS} bar.pgm", "x1,y1,x2,y2,width,angle,score,dark"),
        (TRACK, "id,state,confidence,x,y,width,height,x1,y1,x2,y2,x3,y3,x4,y4,h11,h12,h13,h21,h22,h23,h31,h32,h33"),
        ("scenes poster.pgm", ",".join(["label", *(f"score_{name}" for name in CATEGORIES)])),
        ("shader run gain.glsl bar.pgm", "total_r"),
        (
            "shader run gain.glsl bar.pgm --save out --npy scaled --time",
            "scaled_r,scaled_g,scaled_b,scaled_a,scaled_ms,total_ms",
        ),
    ],
)
def test_csv(command, columns):
    run(command, "-o results.csv")
    row = contents(Path("results.csv"))[0]
    words = {"label": str, "state": str, "dark": str, "id": int}
    expected = {"source": str, "frame": int, "image_width": int, "image_height": int}
    expected |= {name: words.get(name, float) for name in columns.split(",")} | {"error": str}
    assert list(row)[: len(expected)] == list(expected)
    assert_types(row, expected)
    assert (row["error"], row.get("dark", "false")) == ("", "false")


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("people person.pgm", "person"),
        ("faces face.pgm", "face"),
        (f"{LIMBS} bar.pgm", "limb"),
        (f"{SIGNS} sign.pgm", "object"),
        (TRACK, "object"),
    ],
)
def test_coco(command, name):
    found = json.loads(run(command, "--format coco"))
    category = {"id": int, "name": str, "supercategory": str}
    assert_types(found, {"info": {"description": str}, "licenses": list, "categories": [category]})
    image, annotation = found["images"][0], found["annotations"][0]
    assert_types(image, {"id": int, "file_name": str, "width": int, "height": int})
    assert_types(annotation, {"bbox": BOX, "score": float, "area": float})
    assert [annotation[key] for key in ("id", "image_id", "category_id", "iscrowd")] == [1, image["id"], 1, 0]
    assert found["categories"][0]["name"] == name
    assert command != TRACK or annotation["track_id"] == 0


def test_coco_with_the_ids_of_a_data_set():
    images = [{"id": 70, "file_name": "sign.pgm"}]
    categories = [{"id": 3, "name": "cat"}, {"id": 9, "name": "sign"}]
    Path("truth.json").write_text(json.dumps({"images": images, "categories": categories, "annotations": []}))
    (found,) = json.loads(run(SIGNS, "sign.pgm --format coco --coco-ids truth.json --class sign"))
    assert (found["image_id"], found["category_id"], type(found["score"])) == (70, 9, float)
    assert overlap(found["bbox"], SIGN) > 0.6


def test_mot():
    first, second = ([float(cell) for cell in row.split(",")[:10]] for row in run(TRACK, "--format mot").splitlines())
    assert first == [1, 1, 31, 21, 100, 80, 1, -1, -1, -1]
    assert (second[:2], second[2:6]) == ([2, 1], pytest.approx([35, 24, 100, 80], abs=2))
    assert run(SIGNS, "sign.pgm --format mot").startswith("1,-1,")


def test_yolo():
    run(SIGNS, "sign.pgm --format yolo --class sign -o labels")
    assert Path("labels/classes.txt").read_text() == "sign\n"
    cells = Path("labels/sign.txt").read_text().split()
    assert cells[0] == "0"
    assert list(map(float, cells[1:])) == pytest.approx([0.5, 0.4375, 0.375, 0.375], abs=0.08)


def test_lists_shards_and_drawings():
    Path("list").write_text("photos/1.png\nphotos/2.png\n")
    found = lines(SIGNS, "photos/0.png --list list --threads 1 --format jsonl -o - --device", device())
    assert [line["source"] for line in found] == [f"photos/{index}.png" for index in range(3)]
    found = lines(SIGNS, "--list - --shard 1/2 --draw drawn", stdin="sign.pgm\0photos\0")
    assert [line["source"] for line in found] == ["photos/0.png", "photos/2.png"]
    run(SIGNS, "sign.pgm --draw drawn")
    for name in ("photos/0.png", "photos/2.png", "sign.pgm.png"):
        assert Image.open(f"drawn/{name}").size == (64, 64)


def test_resume_takes_further_inputs():
    run(SIGNS, "sign.pgm --output out.jsonl --resume")
    run(SIGNS, "sign.pgm photos --output out.jsonl --resume --threads 1")
    assert Path("out.jsonl").read_text() == run(SIGNS, "sign.pgm photos")


@needs_video
def test_video():
    assert [line["frame"] for line in lines(LIMBS, "clip.avi --stride 2 --frames 2 --draw drawn")] == [0, 2]
    found = json.loads(run(LIMBS, "drawn/clip.avi.mp4 --format coco"))
    assert [image["frame"] for image in found["images"]] == [0, 1]
    run(LIMBS, "clip.avi --format yolo -o labels")
    assert Path("labels/clip.avi_000004.txt").read_text().startswith("0 ")


def test_shader_run():
    Image.new("L", (4, 3), 51).save("a.png")
    options = (
        "--set gain=3 --set negate=false --sequence --time --save out --png scaled --npy scaled,total --draw drawn"
    )
    shutil.copy("a.png", "b.png")
    _, line = lines("shader run gain.glsl a.png b.png", options)
    scaled = {"width": int, "height": int, "mean": [float] * 4, "png": str, "npy": str}
    times = dict.fromkeys(["upload", "scaled", "total"], float)
    assert_types(line, FRAME | {"textures": {"scaled": scaled}, "milliseconds": times})
    total = line["textures"]["total"]
    assert (total["mean"], total["npy"]) == (pytest.approx([1.2], abs=1e-4), "out/b.png.total.npy")
    assert np.load(total["npy"]) == pytest.approx(np.full((3, 4), 1.2), abs=1e-4)
    for name in ("out/b.png.scaled.png", "drawn/b.png"):
        assert np.array(Image.open(name)) == pytest.approx(np.full((3, 4, 3), 153), abs=1)
    assert lines("shader run gain.glsl a.png --save last")[0]["textures"]["total"]["png"] == "last/a.png.total.png"


def test_shader_test():
    Path("gain.test").write_text("input bar.pgm\ncase one\ncase two\n")
    assert run("shader test gain.glsl --update").split()[:3] == ["updated", "gain.glsl", "one"]
    assert np.load("gain.golden/two/total.0.npy").shape == (64, 48)
    assert re.search("^1 passed, 0 failed", run("shader test gain.test --case two --device", device()), re.M)
    Path("gain.test").write_text("input bar.pgm\ncase one\ncase two\nset gain = 3\n")
    report = run("shader test gain.glsl --junit report.xml --failures failed", status=1)
    assert re.search(r"^passed +gain.glsl one\nFAILED +gain.glsl two$", report, re.M)
    for name in ("expected", "actual", "difference"):
        assert Path(f"failed/gain/two/scaled.0.{name}.png").exists()
    root = ElementTree.parse("report.xml").getroot()
    for node in (root, root.find("testsuite")):
        assert [node.get(key) for key in ("tests", "failures", "errors")] == ["2", "1", "0"]
    one, two = root.findall("testsuite/testcase")
    assert (root.tag, one.get("classname"), one.get("name")) == ("testsuites", "gain.glsl", "one")
    assert (float(one.get("time")) >= 0, one.find("failure")) == (True, None)
    assert two.find("failure").get("message")


def result_line(source, *found):
    detections = [{"box": box, "score": score} for box, score in found]
    return json.dumps({"source": source, "frame": 0, "width": 64, "height": 64, "detections": detections}) + "\n"


def test_eval():
    Path("truth.csv").write_text("image,x,y,width,height,class\n" + "".join(f"{n}.png,8,8,20,20,sign\n" for n in "abc"))
    results = result_line("a.png", ([8, 8, 20, 20], 3), ([40, 40, 9, 9], 1)) + result_line("b.png", ([14, 8, 8, 20], 2))
    results += result_line("d.png")
    Path("results.jsonl").write_text(results)
    (scores,) = lines("eval results.jsonl --boxes truth.csv --class sign --plot curve.png")
    counts = {"false_positives": 2, "objects": 3, "images": 3, "images_without_result": 1, "images_without_truth": 1}
    counts |= {"images_failed": 0}
    figures = dict.fromkeys(["ap", "recall", "recall_at_suggested", "recall_at_8_false"], 1 / 3)
    figures |= {"log_average_miss_rate": 2 / 3, "suggested_threshold": 2.5, "precision_at_suggested": 1}
    figures |= {"threshold_at_8_false": 1}
    assert_types(scores, dict.fromkeys(counts, int))
    assert {key: scores[key] for key in counts | figures} == pytest.approx(counts | figures, abs=1e-3)
    assert Image.open("curve.png").format == "PNG"
    for option in ("--iou 0.3", "--aspect 0.41"):
        (scores,) = lines("eval - --boxes truth.csv --all-classes --subset --unlisted skip", option, stdin=results)
        assert (scores["ap"], scores["images"]) == (1, 2)
    failed = results + '{"source":"c.png","error":"why"}\n'
    assert lines("eval - --boxes truth.csv", stdin=failed, status=1)[0]["images_failed"] == 1


@pytest.mark.parametrize("labels", ["truth.json", "yolo", "voc"])
def test_eval_reads_each_kind_of_labels(labels):
    coco = {"images": [{"id": 1, "file_name": "a.png"}], "categories": [{"id": 1, "name": "sign"}]}
    coco["annotations"] = [{"image_id": 1, "category_id": 1, "bbox": [16, 16, 32, 32]}]
    corners = "<xmin>17</xmin><ymin>17</ymin><xmax>48</xmax><ymax>48</ymax>"
    files = {"truth.json": json.dumps(coco), "yolo/a.txt": "0 0.5 0.5 0.5 0.5\n"}
    files["voc/a.xml"] = f"<annotation><object><name>sign</name><bndbox>{corners}</bndbox></object></annotation>"
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    assert lines("eval - --iou 0.99 --boxes", labels, stdin=result_line("a.png", ([16, 16, 32, 32], 1)))[0]["ap"] == 1


@pytest.mark.parametrize(
    "data",
    [
        "--images photos --boxes boxes.csv --class sign --unlisted background --preset default -o",
        "--positives crops --negatives backgrounds --preset paper --output",
    ],
)
def test_train_detector(data):
    options = "--window 32x32 --object 24x24 --no-mirror --rounds 1 --jitters 2 --cost 0.1 --seed 2 --executor auto"
    run("train detector", options, data, "new.safetensors")
    (line,) = lines("detect sign.pgm --model new.safetensors --threshold -1")
    assert overlap(line["detections"][0]["box"], SIGN) > 0.5


def test_train_scenes():
    options = "--folds 2 --confusion matrix.png --preset default --cost 1 --seed 2 --cuda off --executor auto"
    table = run("train scenes places -o new.safetensors", options)
    assert re.search(r"^Accuracy: [\d.]+% \(\d of 4\)", table, re.M)
    rows = re.findall(r"^ +(\d) +(\d) +[\d.]+% +\d (\w+)$", table, re.M)
    assert [(int(a) + int(b), name) for a, b, name in rows] == [(2, "across"), (2, "down")]
    assert Image.open("matrix.png").format == "PNG"
    assert [line["label"] for line in lines("scenes places --model new.safetensors")] == ["across"] * 2 + ["down"] * 2
