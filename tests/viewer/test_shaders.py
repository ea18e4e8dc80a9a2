"""Users' own shaders in the window: time, the mouse, tuning, the split, mistakes and slowness."""

import numpy as np
from desktop import STAGE
from PIL import Image

FIRST_SLIDER = 143


def save(folder, name, text):
    (folder / "new").write_text(text)
    (folder / "new").replace(folder / name)


def toy(colour, head=""):
    return f"{head}\nvoid mainImage(out vec4 colour, in vec2 p) {{\n  colour = vec4({colour}, 1);\n}}\n"


def slow(load):
    """With a load of 1, a frame has far more work than a test would wait for."""
    work = "vec4 v = read(slow, p); for (int i = 0; i < int(load * 5e4); ++i) v = sin(v + 1.0); return v;"
    head = f"//!param float load = {load} from 0 to 1\n//!pass slow\n//!repeat 200 from frame\n"
    return f"{head}vec4 pass(ivec2 p) {{ {work} }}\n"


def corner(pixels):
    return tuple(pixels[60, 4])


def test_time_passes_without_a_picture_until_it_is_paused(view, tmp_path):
    save(tmp_path, "clock.glsl", toy("fract(iTime / 4.0), 1, 0"))
    viewer = view("shader", "clock.glsl", "--size", "{}x{}".format(*STAGE))
    first = corner(viewer.shows(lambda pixels: corner(pixels)[1] == 255))
    viewer.shows(lambda pixels: corner(pixels) != first)
    viewer.press("space")
    viewer.is_titled("no picture, paused")
    held = corner(viewer.pixels())
    viewer.press("e")
    viewer.says("executor")
    assert corner(viewer.pixels()) == held


def test_a_videos_time_is_its_own(view, counting_video, tmp_path):
    save(tmp_path, "clock.frag", "uniform float u_time;\nvoid main() { gl_FragColor = vec4(u_time / 5.0, 0, 1, 1); }")
    viewer = view("shader", "clock.frag", counting_video, "--pause")
    viewer.press("Right", "Right")
    viewer.shows(lambda pixels: corner(pixels) == (51, 0, 255))


def test_the_mouse_is_live_and_outlives_a_reload(view, photograph, tmp_path):
    save(tmp_path, "mouse.glsl", toy("floor(iMouse.xy) / 255.0, iMouse.z > 0.0"))
    viewer = view("shader", "mouse.glsl", "photo.png")
    viewer.xdotool("mousemove", 30, 40, "mousedown", 1, "mousemove", 100, 190)
    viewer.shows(lambda pixels: corner(pixels) == (100, 50, 255))
    viewer.xdotool("mouseup", 1, "mousemove", 10, 10)
    viewer.shows(lambda pixels: corner(pixels) == (100, 50, 0))
    save(tmp_path, "mouse.glsl", toy("0, floor(iMouse.xy) / 255.0"))
    viewer.shows(lambda pixels: corner(pixels) == (0, 100, 50))


def test_tuning_a_paused_frame_leaves_previous_as_it_is(view, counting_video, tmp_path):
    save(
        tmp_path,
        "sum.glsl",
        "//!param float blue = 0 from 0 to 1\n//!pass sum\n//!input previous.sum\n"
        "vec4 pass(ivec2 p) { return vec4(read(previous.sum, p).r + 10.0 / 255.0, 0, blue, 1); }\n",
    )
    viewer = view("shader", "sum.glsl", counting_video, "--pause")
    viewer.press("Right")
    viewer.shows(lambda pixels: corner(pixels) == (20, 0, 0))
    viewer.click(420, FIRST_SLIDER)
    assert corner(viewer.shows(lambda pixels: corner(pixels)[2] > 0))[0] == 20
    viewer.click(497, FIRST_SLIDER)
    assert corner(viewer.shows(lambda pixels: corner(pixels)[2] == 255))[0] == 20
    viewer.press("Right")
    viewer.shows(lambda pixels: corner(pixels) == (30, 0, 255))


def test_before_and_after_are_split_at_a_divider(view, photograph, tmp_path):
    save(tmp_path, "half.glsl", "//!pass blue\n//!size frame / 2\nvec4 pass(ivec2 p) { return vec4(0, 0, 1, 1); }\n")
    viewer = view("shader", "half.glsl", "photo.png")

    def split_at(x):
        viewer.shows(
            lambda pixels: (pixels == photograph)[:, : x - 4].all() and (pixels[:, x + 4 :] == (0, 0, 255)).all()
        )

    viewer.press("b")
    split_at(160)
    viewer.drag((161, 100), (60, 100))
    split_at(60)


def test_it_opens_on_a_broken_shader_and_waits_for_the_fix(view, fragsight, photograph, tmp_path):
    save(tmp_path, "mine.frag", toy("0, level, oops", "uniform float level;"))
    assert "mine.frag:3" in fragsight("view", "shader", "mine.frag", "photo.png", "--frames", 1, status=2).stderr
    viewer = view("shader", "mine.frag", "photo.png", "--set", "level=1")
    viewer.says("mine.frag:3")
    viewer.shows(lambda pixels: (pixels == photograph)[-12:].all())
    save(tmp_path, "mine.frag", toy("0, level, 1", "uniform float level;"))
    viewer.shows(lambda pixels: corner(pixels) == (0, 255, 255))
    save(tmp_path, "other.glsl", "//!pass out1\n//!sise 4\n")
    viewer.drop(tmp_path / "other.glsl")
    viewer.says("other.glsl:2")
    assert viewer.quit() == 1


def test_further_inputs_and_deep_pictures_reach_the_shader(view, fragsight, tmp_path):
    Image.fromarray(np.full(STAGE[::-1], 0x8040, np.uint16)).save(tmp_path / "deep.png")
    Image.new("RGB", STAGE, (0, 70, 0)).save(tmp_path / "second.png")
    low_byte = "mod(round(65535.0 * texelFetch(iChannel0, ivec2(p), 0).r), 256.0) / 255.0"
    save(tmp_path, "two.glsl", toy(f"{low_byte}, texelFetch(iChannel1, ivec2(p), 0).g, 0"))
    viewer = view("shader", "two.glsl", "deep.png", "--input", "iChannel1=second.png")
    viewer.shows(lambda pixels: corner(pixels) == (0x40, 70, 0))
    refusal = fragsight("view", "shader", "two.glsl", "deep.png", "--input", "other=second.png", status=2)
    assert "--input other" in refusal.stderr


def test_during_a_slow_frame_it_says_so_and_answers(view, photograph, tmp_path):
    save(tmp_path, "slow.glsl", slow(load=0))
    viewer = view("shader", "slow.glsl", "photo.png")
    viewer.shows(lambda pixels: (pixels == photograph).all())
    viewer.click(497, FIRST_SLIDER)
    viewer.is_titled("photo.png, working")
    viewer.drag((100, 100), (140, 100))
    viewer.shows(lambda pixels: (pixels[:100, 40:] == photograph[:100, :-40]).all())
    assert viewer.title().endswith("working")
    save(tmp_path, "slow.glsl", toy("0, 1, 0"))
    viewer.shows(lambda pixels: tuple(pixels[60, 100]) == (0, 255, 0))
    save(tmp_path, "slow.glsl", slow(load=1))
    viewer.is_titled("photo.png, working")
    assert viewer.quit() == 0


def test_a_zoom_during_the_first_frame_is_kept(view, photograph, tmp_path):
    save(tmp_path, "slow.glsl", slow(load=1))
    viewer = view("shader", "slow.glsl", "photo.png")
    viewer.is_titled("photo.png, working")
    viewer.press("minus", "h")
    # The list of keys shows that both were taken before the frame's end.
    viewer.shows(lambda pixels: (pixels[:100] == (26, 28, 33)).all(axis=2).mean() > 0.5)
    viewer.press("h")
    save(tmp_path, "slow.glsl", toy("0, 1, 0"))
    viewer.shows(lambda pixels: tuple(pixels[60, 160]) == (0, 255, 0) != corner(pixels))
