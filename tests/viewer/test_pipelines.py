"""Each pipeline in the window, against what the command line finds in the same picture."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from desktop import STAGE, WINDOW
from PIL import Image

GREEN, YELLOW, ERROR = (40, 230, 80), (255, 230, 0), (140, 28, 34)
PAPER_MODEL = Path(__file__).parents[2] / "assets/models/people-paper.safetensors"
FEW_SCALES = ("--scale-step", 1.3, "--threshold", -3, "--max", 1)
ALL_TEXTURES = ("--executor", "fragment")  # On a GPU, kernels would leave some out.


def count(pixels, colour):
    return int((abs(pixels - colour).max(axis=-1) < 24).sum())


def outlined(pixels, box, colour=GREEN, zoom=1):
    """Whether the colour runs down both sides of the box, below its tag."""
    x, y, width, height = (round(zoom * number) for number in box)
    rows = pixels[y + height * 2 // 3 : y + height - 2]
    return all(count(rows[:, max(side - 3, 0) : side + 3], colour) >= len(rows) / 2 for side in (x, x + width))


def found(fragsight, *arguments):
    return json.loads(fragsight(*arguments, "photo.png").stdout)


def inspect_all(viewer, photograph):
    """Each texture's name, with how it looks."""
    looks = {}
    viewer.until(lambda: not viewer.title().endswith("working"))
    while True:
        title = viewer.title()
        viewer.press("i")
        viewer.until(lambda title=title: viewer.title() != title)
        if "showing" not in viewer.title():
            viewer.shows(lambda pixels: (pixels == photograph).mean() > 0.3)
            return looks
        looks[viewer.title().split()[-1]] = viewer.pixels()


def varied(pixels):
    return len(np.unique(pixels.sum(axis=-1))) > 20


@pytest.mark.parametrize("pipeline", [("people",), ("detect", "--model", PAPER_MODEL)], ids=["people", "detect"])
def test_boxes_lie_where_the_command_line_finds_them(view, fragsight, photograph, pipeline):
    box = found(fragsight, *pipeline, *FEW_SCALES)["detections"][0]["box"]
    viewer = view(*pipeline, *FEW_SCALES, *ALL_TEXTURES, "photo.png")
    viewer.shows(lambda pixels: outlined(pixels, box))
    viewer.press("o")
    viewer.shows(lambda pixels: (pixels == photograph).all())
    looks = inspect_all(viewer, photograph)
    assert all(varied(looks[name]) for name in ("pyramid", "gradients", "histograms", "features", "scores"))
    assert viewer.quit() == 0


def test_faces_show_their_pose_and_follow_the_threshold(view, fragsight, photograph):
    box = found(fragsight, "faces")["detections"][0]["box"]
    viewer = view("faces", "photo.png", "--cuda", "off")
    x, y, side, _ = map(round, box)
    viewer.shows(
        lambda pixels: outlined(pixels, box) and count(pixels[y : y + 2 * side, x - side : x + 2 * side], YELLOW) > 20
    )
    looks = inspect_all(viewer, photograph)
    assert all(varied(looks[name]) for name in ("layer0", "logits"))
    viewer.click(497, 143)  # The far end of the threshold's slider.
    viewer.shows(lambda pixels: not outlined(pixels, box))
    viewer.xdotool("mousemove", 5, 5)  # The slider's tooltip would cover the picture.
    viewer.shows(lambda pixels: (pixels == photograph).all())


def test_lines_keep_their_thickness_under_zoom_and_double_on_a_dense_screen(view, fragsight, photograph):
    x, y, _, height = box = found(fragsight, "people", *FEW_SCALES)["detections"][0]["box"]
    row, side = round(y + height * 0.7), round(x + box[2])

    viewer = view("people", *FEW_SCALES, "photo.png")
    thickness = count(viewer.shows(lambda pixels: outlined(pixels, box))[row, side - 20 : side + 20], GREEN)
    viewer.xdotool("mousemove", min(side, 319), row, "click", "--repeat", 6, "--delay", 1, 4)
    zoomed = viewer.shows(lambda pixels: (pixels == photograph).all(axis=-1).mean() < 0.1)
    assert 0 < thickness == count(zoomed[row, side - 20 : side + 20], GREEN)
    viewer.quit()

    viewer = view("people", *FEW_SCALES, "photo.png", "--scale", 2, window=(2 * WINDOW[0], 2 * WINDOW[1]))
    dense = viewer.shows(lambda pixels: outlined(pixels, box, zoom=2), (2 * STAGE[0], 2 * STAGE[1]))
    assert count(dense[2 * row, 2 * side - 20 : 2 * side + 20], GREEN) >= 2 * thickness


def test_limbs_then_scenes_by_key_and_by_button(view, tmp_path):
    picture = np.full((240, 320, 3), 60, np.uint8)
    picture[110:130, 120:200] = 220
    Image.fromarray(picture).save(tmp_path / "bar.png")
    viewer = view("limbs", "bar.png", "--size", "80x20", "--angles", 2, "--max", 1, *ALL_TEXTURES)
    viewer.shows(lambda pixels: all(count(pixels[y - 3 : y + 3, 130:190], (255, 46, 0)) >= 60 for y in (110, 130)))
    looks = inspect_all(viewer, picture)
    assert varied(looks["spectrum"]) and varied(looks["responses"])
    assert np.hypot(*(np.argwhere(looks["ranks"][..., 1] > 220).mean(axis=0) - (120, 160))) < 30

    viewer.press("5")
    viewer.is_titled("scenes: bar.png")
    viewer.shows(lambda pixels: count(pixels[10:36], GREEN) > 100)
    assert list(inspect_all(viewer, picture)) == ["gradients", "frame"]
    viewer.press("6")
    viewer.says("detect needs a model")
    viewer.click(495, 22)
    viewer.is_titled("limbs: bar.png")
    viewer.press("e")
    viewer.says("Compute executor")


def test_a_dropped_model_opens_the_pipeline_that_takes_it(view, photograph, tmp_path):
    viewer = view("limbs", "photo.png", "--size", "80x20", "--angles", 2)
    for model, pipeline in [("people-paper", "detect"), ("faces-paper", "faces"), ("scenes", "scenes")]:
        viewer.drop(PAPER_MODEL.with_stem(model))
        viewer.is_titled(f"{pipeline}: photo.png")
    (tmp_path / "empty.safetensors").touch()
    viewer.drop(tmp_path / "empty.safetensors")
    viewer.says("empty.safetensors cannot be used: the file is empty")
    viewer.press("7")
    viewer.says("shader needs a .glsl file")
    viewer.press("6")
    viewer.is_titled("detect: photo.png")


def test_the_executor_holds_for_all_and_each_pipeline_keeps_its_settings(view, photograph):
    viewer = view("track", "photo.png", "--executor", "compute", "--cuda", "off", "--threshold", 0.5)
    viewer.press("bracketright")
    viewer.says("Threshold 0.52")
    viewer.press("5", "e")
    viewer.says("Fragment executor")
    viewer.press("4", "bracketright", "e")
    viewer.says("Threshold 0.54")
    viewer.says("Compute executor")


@pytest.mark.parametrize("drag", [((90, 70), (200, 170)), ((200, 70), (90, 170)), ((200, 170), (90, 70))])
def test_a_box_dragged_in_any_direction_is_tracked(view, photograph, tmp_path, drag):
    (tmp_path / "frames").mkdir()
    for frame in range(3):
        Image.fromarray(np.roll(photograph, 6 * frame, axis=1).astype(np.uint8)).save(tmp_path / f"frames/{frame}.png")
    viewer = view("track", "frames")
    viewer.drag(*drag)
    viewer.shows(lambda pixels: outlined(pixels, (90, 70, 110, 100)))
    viewer.press("space")
    viewer.is_titled("paused at image 3")
    viewer.shows(lambda pixels: outlined(pixels, (102, 70, 110, 100)) and count(pixels[80:160, 110:200], GREEN) > 50)
    viewer.press("BackSpace")
    viewer.shows(lambda pixels: count(pixels, GREEN) == 0)


def test_an_object_starts_in_its_frame_and_a_right_click_removes_it(view, photograph, tmp_path):
    (tmp_path / "frames").mkdir()
    for frame in range(3):
        Image.fromarray(np.roll(photograph, 6 * frame, axis=1).astype(np.uint8)).save(tmp_path / f"frames/{frame}.png")
    viewer = view("track", "frames", "--method", "correlation", "--box", "96,70,110,100@1")
    viewer.is_titled("paused at image 1")
    viewer.shows(lambda pixels: count(pixels, GREEN) == 0)
    viewer.press("space")
    viewer.is_titled("paused at image 3")
    viewer.shows(lambda pixels: outlined(pixels, (102, 70, 110, 100)))
    viewer.drag((150, 120), (150, 120), button=3)
    viewer.shows(lambda pixels: count(pixels, GREEN) == 0)


def test_a_shader_reloads_and_outlives_its_mistakes(view, photograph, tmp_path):
    def save(body, head=""):
        (tmp_path / "new").write_text(
            "//!version 1\n//!param float gain = 1 from 0 to 1\n//!pass out1\n//!input frame\n"
            f"{head}vec4 pass(ivec2 p) {{ return {body}; }}\n"
        )
        (tmp_path / "new").replace(tmp_path / "mine.glsl")

    def shows(expected, error):
        viewer.shows(
            lambda pixels: abs(pixels - expected)[-12:, :8].max() <= 1 and (count(pixels[:60], ERROR) > 3000) == error
        )

    save("gain * read(frame, p)")
    viewer = view("shader", "mine.glsl", "photo.png", "--set", "gain=0.5")
    shows(photograph / 2, error=False)
    save("gain * (1 - read(frame, p))")
    shows((255 - photograph) / 2, error=False)
    save("gian * read(frame, p)")
    viewer.says("mine.glsl:5")
    shows((255 - photograph) / 2, error=True)
    viewer.click(497, 143)
    shows(255 - photograph, error=True)
    save("colour", '#include "later.glsl"\n')
    viewer.says("later.glsl")
    (tmp_path / "later.glsl").write_text("const vec4 colour = vec4(0, 0, 1, 1);\n")
    shows(np.zeros_like(photograph) + np.array([0, 0, 255]), error=False)


def test_chosen_values_outlive_an_edit_or_are_dropped(view, photograph, tmp_path):
    def save(name, default, colour):
        (tmp_path / "new").write_text(
            f"//!param int {name} = {default}\n//!pass out1\n//!size frame * {name} / {name}\n"
            f"vec4 pass(ivec2 p) {{ return vec4({colour}, 1); }}\n"
        )
        (tmp_path / "new").replace(tmp_path / "mine.glsl")

    def shows(colour):
        viewer.shows(lambda pixels: (pixels[-12:, :8] == colour).all())

    save("k", 4, "1, 0, 0")
    viewer = view("shader", "mine.glsl", "photo.png", "--set", "k=3")
    shows((255, 0, 0))
    save("k", 0, "0, 1, 0")  # A default that gives no size.
    shows((0, 255, 0))
    viewer.press("5")
    viewer.shows(lambda pixels: abs(pixels - photograph)[-12:, :8].max() <= 1)
    save("renamed", 2, "0, 0, 1")
    viewer.press("7")
    shows((0, 0, 255))


def test_the_inspector_maps_values_to_colours_and_reads_them_out(view, photograph, tmp_path):
    (tmp_path / "ramp.glsl").write_text(
        "//!version 1\n//!pass ramp\n//!format r32f\nvec4 pass(ivec2 p) { return vec4(p.x - 100); }\n"
    )
    viewer = view("shader", "ramp.glsl", "photo.png", "--inspect", "ramp")
    viewer.shows(lambda pixels: count(pixels[:, 0], (68, 1, 84)) == count(pixels[:, -1], (253, 231, 37)) == 240)
    viewer.press("c", "c", "c")
    grey = viewer.shows(lambda pixels: abs(pixels - (np.arange(320) * 255 / 319)[:, None]).max() <= 1)
    viewer.xdotool("mousemove", 150, 50)
    first = viewer.shows(lambda pixels: (pixels != grey).any())
    assert (first == grey)[:200].all()
    viewer.xdotool("mousemove", 170, 50)
    viewer.shows(lambda pixels: (pixels != first).any() and (pixels != grey).any())


def test_hog_strokes_run_along_the_edges(view, tmp_path):
    stripes = np.add.outer(np.arange(240), np.arange(320)) // 12 % 2 * 200  # They rise to the right.
    Image.fromarray(stripes.astype(np.uint8)).save(tmp_path / "stripes.png")
    viewer = view("people", "stripes.png", "--max-size", 100, "--inspect", "histograms")
    viewer.press(*["plus"] * 4, "s")
    viewer.says("Saved")
    light = np.asarray(Image.open(tmp_path / "fragsight-0001.png").convert("L"), dtype=float)[40:200, 80:240]
    rising, falling = (light[4:, :-4] * light[:-4, 4:]).mean(), (light[:-4, :-4] * light[4:, 4:]).mean()
    assert rising > 3 * falling


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("people gone.png", "gone.png: No such file"),
        ("people photo.png --model photo.png", "photo.png"),
        ("people photo.png --scale-step 9", "scale step"),
        ("limbs photo.png --window 5", "WIDTHxHEIGHT"),
        ("limbs photo.png --rate -1", "--rate"),
        ("track photo.png --inspect nothing", "choose from .*hessians"),
        ("track photo.png --save photo.png", "folder"),
        ("shader photo.png photo.png", "photo.png"),
        ("shader gone.frag photo.png", "gone.frag"),
    ],
)
def test_what_cannot_work_is_refused(fragsight, photograph, arguments, cause):
    assert re.search(cause, fragsight("view", *arguments.split(), status=2).stderr)


def test_no_display_is_named_as_the_cause(fragsight, photograph):
    assert "no display" in fragsight("view", "people", "photo.png", status=2, display="").stderr


def test_networks_that_find_things_can_be_named_or_dropped(view, tmp_path):
    toys = Path(__file__).parents[1] / "data/networks/toys"
    picture = np.zeros((*STAGE[::-1], 3), np.uint8)
    picture[80:120, 120:160, 0] = 255
    Image.fromarray(picture).save(tmp_path / "red.png")
    viewer = view("detect", "red.png", "--model", toys / "yolox.onnx", "--names", "red,green,blue")
    viewer.shows(lambda pixels: outlined(pixels, (120, 80, 40, 40)))
    viewer.press("3")
    viewer.is_titled("limbs: red.png")
    viewer.drop(toys / "yunet.onnx")
    viewer.is_titled("faces: red.png")
    viewer.press("6")
    viewer.is_titled("detect: red.png")
    viewer.shows(lambda pixels: outlined(pixels, (120, 80, 40, 40)))
    viewer.drop(toys / "movenet.onnx")
    viewer.is_titled("pose: red.png")


def test_a_networks_tensors_are_in_the_inspector(view, photograph):
    viewer = view("network", "photo.png", "--model", Path(__file__).parents[1] / "data/networks/mask.onnx")
    viewer.shows(lambda pixels: (pixels == photograph).all())
    looks = inspect_all(viewer, photograph)
    assert all(varied(looks[name]) for name in ("features", "mask"))


def test_lines_and_zones_are_drawn_with_the_mouse_and_given_as_flags(view, tmp_path):
    Image.new("RGB", STAGE).save(tmp_path / "black.png")
    viewer = view("people", "black.png", "--min-size", 200, "--zone", "bay=200,20,300,20,300,60")
    viewer.shows(lambda pixels: pixels.any())
    viewer.press("l")
    viewer.drag((40, 60), (40, 200))
    viewer.says("--line line1=40,60,40,200 --zone bay=200,20,300,20,300,60")
    viewer.shows(lambda pixels: count(pixels[170:200, 36:44], YELLOW) >= 25)
    viewer.press("BackSpace", "z")
    for corner in ((100, 100), (180, 100), (140, 180)):
        viewer.click(*corner)
    viewer.press("Return")
    viewer.says("--zone zone1=100,100,180,100,140,180")
    viewer.shows(lambda pixels: count(pixels[170:200, 36:44], YELLOW) == 0)
