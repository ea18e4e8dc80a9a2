"""What the commands write of several classes, landmarks and keypoints, as other programs read it."""

import csv
import json

import cv2
import numpy as np
import onnx
import pytest
import toy_networks as toys
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from toy_networks import mosaic, squares

DETECT = ("detect", "images", "--model", "colours.onnx")


@pytest.fixture(autouse=True)
def files(tmp_path):
    onnx.save(toys.yolov8(names="{0: 'red', 1: '=green', 2: 'sky blue'}"), tmp_path / "colours.onnx")
    for name in ("yolox", "yunet", "yolov8_pose"):
        onnx.save(getattr(toys, name)(), tmp_path / f"{name}.onnx")
    (tmp_path / "images").mkdir()
    cv2.imwrite(str(tmp_path / "images/a.png"), squares(64, 64, (8, 16, 8, 0), (32, 40, 8, 2)))
    cv2.imwrite(str(tmp_path / "images/b.png"), squares(64, 64, (24, 8, 8, 1)))


def test_lines_and_tables_have_the_class(lines, program):
    (found,) = lines(*DETECT)[1]["detections"]
    assert found == {"box": [24, 8, 8, 8], "score": pytest.approx(0.989, abs=1e-3), "class": "=green", "class_id": 1}
    table = list(csv.reader(program(*DETECT, "--format", "csv").splitlines()))
    assert table[0] == [*program("people", "images", "--format", "csv").split()[0].split(","), "class", "class_id"]
    assert table[-1][-3:] == ["", "'=green", "1"]
    face = next(csv.DictReader(program("faces", "images", "--model", "yunet.onnx", "--format", "csv").splitlines()))
    assert (face["yaw"], face["class"], float(face["nose_y"])) == ("", "face", pytest.approx(16 + 8 * 0.645, abs=0.01))


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("names.txt", b"\xef\xbb\xbfone\r\n\r\ntwo words \r\nthree\r\n"),
        ("names.TXT", b"one, two words, three"),
        ("names.csv", b'My classes\nid;name\n0;one\n1;"two words"\n2;three\n'),
        ("data.yaml", b"path: .\nnames:\n  1: two words\n  0: one\n  2: three\n"),
    ],
)
def test_names_come_from_files_as_people_save_them(lines, tmp_path, file, text):
    (tmp_path / file).write_bytes(text)
    found = lines("detect", "images/b.png", "--model", "yolox.onnx", "--names", file, "--classes", "Two_Words,three")
    assert [each["class"] for each in found[0]["detections"]] == ["two words"]


def test_a_flag_for_the_other_kind_of_model_is_named(refusal, program):
    assert "--scale-step is not for a network" in refusal(*DETECT, "--scale-step", 1.2)
    assert "--tile is only for a network" in refusal("people", "images", "--tile", 100)
    assert "--classes" in refusal(*DETECT, "--class", "red", "--format", "coco")
    assert "--cuda" in refusal("faces", "images", "--model", "yunet.onnx", "--cuda", "on")
    assert "input" in refusal("pose", "images", "--model", "yolov8_pose.onnx", "-o", "yolov8_pose.onnx")
    program("faces", "images", "--model", "yunet.onnx", "--cuda", "off")


def test_coco_has_a_category_for_each_class(program, tmp_path):
    program(*DETECT, "--format", "coco", "-o", "set.json")
    coco = COCO(tmp_path / "set.json")
    assert {id: each["name"] for id, each in coco.cats.items()} == {1: "red", 2: "=green", 3: "sky blue"}
    assert [each["category_id"] for each in coco.anns.values()] == [1, 3, 2]
    coco.dataset["categories"] = [{"id": 7, "name": "Sky_Blue"}, {"id": 4, "name": "red"}]
    (tmp_path / "truth.json").write_text(json.dumps(coco.dataset))
    results = json.loads(program(*DETECT, "--format", "coco", "--coco-ids", "truth.json"))
    assert [(each["image_id"], each["category_id"]) for each in results] == [(1, 4), (1, 7)]


def test_poses_are_written_as_coco_and_yolo_keypoints(program, lines, tmp_path):
    pose = ("pose", "images", "--model", "yolov8_pose.onnx")
    keypoints = np.array(lines(*pose)[0]["detections"][0]["keypoints"])
    program(*pose, "--format", "coco", "-o", "set.json")
    truth = COCO(tmp_path / "set.json")
    assert (truth.cats[1]["keypoints"][16], truth.cats[1]["skeleton"][0]) == ("right_ankle", [16, 14])
    labelled = np.reshape(truth.anns[1]["keypoints"], (17, 3))
    np.testing.assert_array_equal(labelled, np.column_stack([keypoints[:, :2], 1 + (keypoints[:, 2] >= 0.3)]))
    results = json.loads(program(*pose, "--format", "coco", "--coco-ids", "set.json"))
    assert results[0]["keypoints"] == keypoints.ravel().tolist()
    scores = COCOeval(truth, truth.loadRes(results), "keypoints")
    scores.evaluate(), scores.accumulate(), scores.summarize()
    assert scores.stats[0] == pytest.approx(1)
    program(*pose, "--format", "yolo", "-o", "labels")
    np.testing.assert_allclose(
        np.loadtxt(tmp_path / "labels/a.txt")[5:].reshape(17, 3) * [64, 64, 1], labelled, atol=1e-3
    )

    program(*pose, "-o", "whole.csv")
    whole = (tmp_path / "whole.csv").read_text()
    assert float(next(csv.DictReader(whole.splitlines()))["left_eye_score"]) == keypoints[1, 2]
    program(*pose, "-o", "whole.csv", "--resume")
    assert (tmp_path / "whole.csv").read_text() == whole


def test_yolo_labels_of_several_classes_join_others_and_keep_corrections(program, tmp_path):
    def rows(name):
        return [row.split()[0] for row in (tmp_path / "labels" / name).read_text().splitlines()]

    label = (*DETECT, "--format", "yolo", "-o", "labels")
    program(*label, "--classes", "sky blue")
    program(*label)
    assert (tmp_path / "labels/classes.txt").read_text() == "sky blue\nred\n=green\n"
    assert (rows("a.txt"), rows("b.txt")) == (["0", "1"], ["2"])
    (tmp_path / "labels/a.txt").write_text(corrected := "0 0.5 0.5 0.1 0.1\n")
    program(*label, "--threshold", 0.999)
    assert ((tmp_path / "labels/a.txt").read_text(), rows("b.txt")) == (corrected, [])


def test_crops_are_cut_out_and_made_again_on_resuming(program, tmp_path):
    image = mosaic(64, 64)
    cv2.imwrite(str(tmp_path / "images/a.png"), image)
    crop = (*DETECT, "--crops", "images/crops", "--draw", "drawn", "-o", "found.jsonl")
    program(*crop)
    (tmp_path / "images/crops/a.png.1.png").unlink()
    program(*crop, "--resume")
    found = json.loads((tmp_path / "found.jsonl").read_text().splitlines()[0])["detections"]
    for number, (x, y, width, height) in enumerate(each["box"] for each in found):
        expected = image[int(y) : int(np.ceil(y + height - 1e-3)), int(x) : int(np.ceil(x + width - 1e-3))]
        np.testing.assert_array_equal(cv2.imread(str(tmp_path / f"images/crops/a.png.{number}.png")), expected)
    program(*crop, "--max", 1, "--crop-size", 20, "--crop-margin", 0.5)
    assert sorted(path.name for path in (tmp_path / "images/crops").glob("*.png")) == ["a.png.0.png", "b.png.0.png"]
    wide = cv2.imread(str(tmp_path / "images/crops/b.png.0.png"))
    assert (wide.shape, wide[10, 10].tolist(), wide[2, 10].tolist()) == ((20, 20, 3), [0, 255, 0], [0, 0, 0])


def test_crops_of_a_video_and_of_the_papers_detectors(program, lines, tmp_path):
    video = cv2.VideoWriter(str(tmp_path / "clip.avi"), cv2.VideoWriter_fourcc(*"FFV1"), 10, (64, 64))
    for colour in (0, 2):
        video.write(squares(64, 64, (8, 16, 8, colour)))
    video.release()
    program("detect", "clip.avi", "--model", "colours.onnx", "--crops", "crops")
    np.testing.assert_allclose(cv2.imread(str(tmp_path / "crops/clip.avi_000001.0.png"))[4, 4], [255, 0, 0], atol=3)
    (face,) = lines("faces", "footballer.png", "--min-size", 16, "--max", 1, "--crops", "crops")[0]["detections"]
    assert cv2.imread(str(tmp_path / "crops/footballer.png.0.png")).shape[0] == pytest.approx(face["box"][3], abs=2)


def test_a_face_is_turned_upright_by_its_landmarks(program, tmp_path):
    # The toy says that each face lies on its side, with its crown to the right.
    onnx.save(toys.yunet(np.column_stack([1 - toys.FACE[:, 1], toys.FACE[:, 0]])), tmp_path / "turned.onnx")
    image = squares(64, 64, (32, 0, 32, 0))
    image[:32, 32:, 1] = np.add.outer(np.arange(32), np.arange(32) ** 2 // 32)
    cv2.imwrite(str(tmp_path / "side.png"), image)
    program("faces", "side.png", "--model", "turned.onnx", "--min-size", 24, "--crops", "small", "--crop-size", 32)
    found = json.loads(program("faces", "side.png", "--model", "turned.onnx", "--min-size", 24, "--crops", "crops"))
    assert cv2.imread(str(tmp_path / "crops/side.png.0.png")).shape == (112, 112, 3)
    landmarks = np.array(found["detections"][0]["landmarks"]) - 0.5
    equations = [row for x, y in landmarks for row in ([x, -y, 1, 0], [y, x, 0, 1])]
    cosine, sine, across, down = np.linalg.lstsq(equations, (toys.FACE * 32 - 0.5).ravel())[0]
    warp = np.array([[cosine, -sine, across], [sine, cosine, down]])
    expected = cv2.warpAffine(image, warp, (32, 32))[2:-2, 2:-2]
    # OpenCV 4 rounds places to 1/32 of a pixel, which along each axis is up to 4 levels at a sharp edge.
    np.testing.assert_allclose(cv2.imread(str(tmp_path / "small/side.png.0.png"))[2:-2, 2:-2], expected, atol=8)


def random_results(seed):
    """Gives COCO's truth, with crowds, and lines of results near it, with ties and more than 100 in an image."""
    random = np.random.default_rng(seed)
    names = ["cat", "Dog", "hot dog", "never labelled"]
    truth = {"images": [], "annotations": [], "categories": [{"id": 2 * i + 1, "name": n} for i, n in enumerate(names)]}
    results = []
    for image in range(12):
        truth["images"].append({"id": image, "file_name": f"{image:02}.png", "width": 200, "height": 200})
        detections = []
        for _ in range(random.integers(0, 9)):
            box, kind = random.integers(10, 90, 4), int(random.integers(3))
            label = {"bbox": box.tolist(), "area": int(box[2] * box[3]), "iscrowd": int(random.random() < 0.15)}
            ids = {"id": len(truth["annotations"]) + 1, "image_id": image, "category_id": 2 * kind + 1}
            truth["annotations"].append(label | ids)
            for _ in range(random.choice([0, 1, 2, 3, 130], p=[0.2, 0.3, 0.25, 0.2, 0.05])):
                guess = kind if random.random() < 0.8 else int(random.integers(4))
                near = {"box": (box + random.integers(-6, 7, 4)).tolist(), "score": round(random.random(), 2)}
                detections.append(near | {"class": names[guess].lower(), "class_id": guess})
        results.append({"source": f"{image:02}.png", "width": 200, "height": 200, "detections": detections})
    return truth, results[:-1]


@pytest.mark.parametrize("seed", range(4))
def test_the_mean_average_precision_is_that_of_pycocotools(lines, tmp_path, seed):
    truth, results = random_results(seed)
    (tmp_path / "truth.json").write_text(json.dumps(truth | {"info": {}}))
    (tmp_path / "results.jsonl").write_text("\n".join(map(json.dumps, results)))
    listed = [
        {"image_id": image, "category_id": 2 * each["class_id"] + 1, "bbox": each["box"], "score": each["score"]}
        for image, line in enumerate(results)
        for each in line["detections"]
    ]

    def theirs(*categories):
        coco = COCO(tmp_path / "truth.json")
        scores = COCOeval(coco, coco.loadRes(listed), "bbox")
        scores.params.catIds = list(categories) or scores.params.catIds
        scores.evaluate(), scores.accumulate(), scores.summarize()
        return pytest.approx(scores.stats[:3].tolist(), abs=5.1e-5)

    (ours,) = lines("eval", "results.jsonl", "--boxes", "truth.json")
    assert [ours["map"], ours["map50"], ours["map75"]] == theirs()
    assert [ours["classes"]["Dog"][key] for key in ("ap", "ap50", "ap75")] == theirs(3)
    (cats,) = lines("eval", "results.jsonl", "--boxes", "truth.json", "--class", "cat")
    assert [cats["map"], cats["map50"], cats["map75"]] == theirs(1)


def test_eval_pairs_classes_by_name_or_number_and_says_when_it_cannot(program, lines, refusal, tmp_path):
    program(*DETECT, "-o", "found.jsonl")
    program(*DETECT, "--format", "yolo", "-o", "labels")
    assert lines("eval", "found.jsonl", "--boxes", "labels")[0]["map"] == 1
    (tmp_path / "labels/classes.txt").write_text("x\ny\nz\n")
    assert "--all-classes" in refusal("eval", "found.jsonl", "--boxes", "labels")
    assert lines("eval", "found.jsonl", "--boxes", "labels", "--all-classes")[0]["ap"] == 1
    (tmp_path / "labels/classes.txt").write_text("sky blue\n=green\nred\n")
    assert lines("eval", "found.jsonl", "--boxes", "labels")[0]["recall"] == pytest.approx(1 / 3, abs=1e-4)
    (tmp_path / "labels/classes.txt").unlink()
    assert lines("eval", "found.jsonl", "--boxes", "labels")[0]["classes"]["2"]["ap"] == 1
