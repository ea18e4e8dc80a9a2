"""A shader's further inputs, and a shader that never finishes."""

import signal
import time

import pytest
from clips import counting
from PIL import Image

PAIR = """//!image other
//!pass pair
//!input frame, other
vec4 pass(ivec2 p) { return vec4(read(frame, p).g, read(other, p).g, 0, 0); }"""


def pairs(lines):
    return [[round(255 * mean) for mean in line["textures"]["pair"]["mean"][:2]] for line in lines.frames]


@pytest.fixture(autouse=True)
def pair(tmp_path):
    (tmp_path / "pair.glsl").write_text(PAIR)


def test_a_further_video_keeps_step_with_the_frames(fragsight, tmp_path):
    counting(tmp_path, {"long.mp4": ""}, count=12)
    counting(tmp_path, {"short.mp4": ""}, count=9)
    options = ("--input", "other=short.mp4", "--stride", 3, "--start", 0.01)
    lines = fragsight("shader", "run", "pair.glsl", "long.mp4", *options, status=1).lines
    (frame, other), (later, other_later) = pairs(lines)
    assert abs(frame - other) <= 1 and abs(later - other_later) <= 1 and later > frame + 3
    assert ["'other'" in line["error"] and "no frame 9" in line["error"] for line in lines if "error" in line] == [True]


def test_a_further_folder_pairs_its_pictures_and_one_picture_serves_all(fragsight, tmp_path):
    for side, levels in {"left": (1, 2, 3), "right": (11, 12, 13)}.items():
        (tmp_path / side).mkdir()
        for number, level in enumerate(levels):
            Image.new("L", (4, 4), level).save(tmp_path / side / f"{number}.png")
    run = ("shader", "run", "pair.glsl", "left")
    assert pairs(fragsight(*run, "--input", "other=right").lines) == [[1, 11], [2, 12], [3, 13]]
    assert pairs(fragsight(*run, "--input", "other=right/1.png", "--shard", "1/2").lines) == [[2, 12]]
    assert "--input other=PATH" in fragsight(*run, status=2).messages
    assert "only other" in fragsight(*run, "--input", "otter=right", status=2).messages
    assert "input" in fragsight(*run, "--input", "other=right", "-o", "right/0.png", status=2).messages

    (tmp_path / "two.frag").write_text("uniform sampler2D a, b;\nuniform float k;\nvoid main() {}")
    notes = fragsight("shader", "run", "two.frag", "left").messages
    assert (notes.count("'b' is the frame too"), notes.count("0 unless they are set: k")) == (1, 1)


def test_a_signal_ends_a_shader_that_stalls(start, tmp_path):
    # The first pictures give a line, and the last would take minutes on any device.
    code = "vec4 v = read(frame, p); for (int i = 0; i < 60000; ++i) v = sin(v + i); return v;"
    slow = "//!pass slow\n//!input frame\n//!repeat frame.width from frame\n"
    (tmp_path / "slow.glsl").write_text(slow + f"vec4 pass(ivec2 p) {{ {code} }}")
    for name, side in {"0.png": 1, "1.png": 1, "2.png": 1, "3.png": 1000}.items():
        Image.new("L", (side, side)).save(tmp_path / name)
    program = start("shader", "run", "slow.glsl", "0.png", "1.png", "2.png", "3.png", "--threads", 1)
    program.wait_for(lambda lines: len(lines) > 0)
    time.sleep(1)  # Nothing tells from outside that the last one has started.
    outcome = program.finish(signal.SIGTERM)
    assert (outcome.status, "has not finished a frame" in outcome.messages) == (1, True)
