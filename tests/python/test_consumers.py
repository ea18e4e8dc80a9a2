"""The results, read by the programs that they are meant for."""

import csv
import io
import json

import pytest
from PIL import Image
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

PEOPLE = ("people", "in", "--threshold", "-3", "--max", "2", "--scale-step", "1.3")


@pytest.fixture
def found(tmp_path, footballer, results):
    (tmp_path / "in/sub").mkdir(parents=True)
    footballer.save(tmp_path / 'in/a, "b".png')
    Image.new("RGB", (30, 30)).save(tmp_path / "in/empty.png")
    footballer.transpose(Image.Transpose.FLIP_LEFT_RIGHT).save(tmp_path / "in/sub/é.png")
    return {name: line["detections"] for name, line in results(*PEOPLE).items()}


def average_precision(truth, detections):
    evaluation = COCOeval(truth, detections, "bbox")
    evaluation.evaluate()
    evaluation.accumulate()
    evaluation.summarize()
    return evaluation.stats[0]


def test_coco_data_set(fragsight, found, tmp_path):
    fragsight(*PEOPLE, "--format", "coco", "-o", "set.json")
    coco = COCO(tmp_path / "set.json")
    assert [category["name"] for category in coco.cats.values()] == ["person"]
    assert [image["file_name"] for image in coco.imgs.values()] == ['a, "b".png', "empty.png", "sub/é.png"]
    for image, detections in zip(coco.getImgIds(), found.values(), strict=True):
        assert [{"box": one["bbox"], "score": one["score"]} for one in coco.imgToAnns[image]] == detections
    assert average_precision(coco, coco.loadRes(coco.dataset["annotations"])) == pytest.approx(1)


def test_coco_results_against_a_truth_with_its_own_ids(fragsight, found, tmp_path):
    ids = dict(zip(found, (900, 17, 42), strict=True))
    boxes = [(ids[name], one["box"]) for name, detections in found.items() for one in detections]
    truth = {
        "info": {},
        "images": [{"id": image, "file_name": name} for name, image in ids.items()],
        "categories": [{"id": 1, "name": "dog"}, {"id": 7, "name": "person"}],
        "annotations": [
            {"id": index, "image_id": image, "category_id": 7, "bbox": box, "area": box[2] * box[3], "iscrowd": 0}
            for index, (image, box) in enumerate(boxes, 1)
        ],
    }
    (tmp_path / "truth.json").write_text(json.dumps(truth))
    fragsight(*PEOPLE, "--format", "coco", "--coco-ids", "truth.json", "-o", "results.json")
    coco = COCO(tmp_path / "truth.json")
    assert average_precision(coco, coco.loadRes(str(tmp_path / "results.json"))) == pytest.approx(1)


def test_csv(fragsight, found):
    rows = list(csv.DictReader(io.StringIO(fragsight(*PEOPLE, "--format", "csv")), strict=True))
    read = {row["source"].split("/")[-1]: [] for row in rows}
    for row in filter(lambda row: row["score"], rows):
        box = [float(row[key]) for key in ("x", "y", "width", "height")]
        read[row["source"].split("/")[-1]].append({"box": box, "score": float(row["score"])})
    assert read == found


@pytest.mark.parametrize("form", ["csv", "coco", "yolo"])
def test_eval_takes_each_format_as_truth(fragsight, found, form):
    fragsight(*PEOPLE, "-o", "results.jsonl")
    truth = {"csv": "truth.csv", "coco": "truth.json", "yolo": "labels"}[form]
    fragsight(*PEOPLE, "--format", form, "-o", truth)
    assert json.loads(fragsight("eval", "results.jsonl", "--boxes", truth))["ap"] == 1


def test_a_track_as_mot_and_csv(fragsight, footballer, tmp_path):
    (tmp_path / "in").mkdir()
    for frame in range(2):
        footballer.resize((454, 282)).rotate(0, translate=(6 * frame, 0)).save(tmp_path / f"in/{frame}.png")
    track = ("track", "in", "--box", "150,40,160,180", "--format")
    rows = [list(map(float, row.split(","))) for row in fragsight(*track, "mot").splitlines()]
    assert [row[:2] + row[7:] for row in rows] == [[1, 1, -1, -1, -1], [2, 1, -1, -1, -1]]
    assert rows[0][2:6] == [151, 41, 160, 180]
    assert rows[1][2:6] == pytest.approx([157, 41, 160, 180], abs=1)
    last = list(csv.DictReader(io.StringIO(fragsight(*track, "csv"))))[-1]
    assert (last["frame"], last["id"], last["state"]) == ("1", "0", "tracking")
    assert [float(last[key]) for key in ("x", "x3", "h13")] == pytest.approx([156, 316, 6], abs=1)


def test_a_limb_gives_the_box_around_it(fragsight, tmp_path):
    picture = Image.new("L", (96, 96))
    picture.paste(255, (40, 30, 50, 60))
    picture.save(tmp_path / "bar.png")
    coco = json.loads(
        fragsight("limbs", "bar.png", "--size", "30x10", "--angles", "2", "--max", "1", "--format", "coco")
    )
    assert coco["annotations"][0]["bbox"] == pytest.approx([40, 30, 10, 30], abs=1)
