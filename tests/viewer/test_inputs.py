"""Playing files and cameras, and what is saved of them."""

import json
import os
import re
import signal

import numpy as np
import pytest
from desktop import WINDOW
from PIL import Image


def grey(level):
    return lambda pixels: abs(pixels[5, 5] - level).max() <= 3


def warns(pixels):
    return (pixels[100:140] == (140, 28, 34)).all(axis=-1).sum() > 2000


def greys_in(fragsight, passthrough, video):
    lines = fragsight("shader", "run", passthrough[1], video).stdout.splitlines()
    return [round(255 * json.loads(line)["textures"]["copy"]["mean"][1]) for line in lines]


def test_a_video_steps_seeks_and_starts_again(view, passthrough, counting_video):
    viewer = view(*passthrough, counting_video, "--pause")
    for keys, frame in [
        ("Right Right Right", 3),
        ("Left", 2),
        ("shift+Right", 12),
        ("End", 19),
        ("Left Left", 17),
        ("Home", 0),
    ]:
        viewer.press(*keys.split())
        viewer.is_titled(f"paused at frame {frame + 1}")
        viewer.shows(grey(10 * frame + 20))
    viewer.click(219, 262)  # The far end of the slider.
    viewer.is_titled("paused at frame 20")
    viewer.press("space")
    viewer.shows(grey(30))


def test_a_compressed_video_steps_back_across_its_key_frames(view, fragsight, passthrough, counting_video):
    fragsight("shader", "run", passthrough[1], counting_video, "--draw", "out")
    viewer = view(*passthrough, f"out/{counting_video}.mp4", "--pause")
    levels = greys_in(fragsight, passthrough, f"out/{counting_video}.mp4")
    for frame in range(19, 8, -1):
        viewer.press("End" if frame == 19 else "Left")
        viewer.is_titled(f"paused at frame {frame + 1}")
        assert viewer.pixels()[5, 5, 1] == pytest.approx(levels[frame], abs=1)


def test_a_file_loses_no_frame_and_a_recording_replaces_nothing(fragsight, passthrough, counting_video, tmp_path):
    (tmp_path / "fragsight-0001.mp4").write_text("mine")
    done = fragsight(
        "view", *passthrough, counting_video, "--rate", 1000, "--record", "--frames", 99, "--window", "400x200"
    )
    assert "20 frames shown, 0 skipped" in done.stderr
    assert (tmp_path / "fragsight-0001.mp4").read_text() == "mine"
    assert greys_in(fragsight, passthrough, "fragsight-0002.mp4") == pytest.approx(range(20, 220, 10), abs=5)


def test_a_recording_is_annotated_and_survives_an_interrupt(view, fragsight, passthrough, photograph, tmp_path):
    viewer = view("track", "photo.png", "--box", "90,70,110,100")
    viewer.press("r")
    viewer.is_titled("recording")
    viewer.process.send_signal(signal.SIGINT)
    assert viewer.process.wait(60) == 0
    fragsight("shader", "run", passthrough[1], "fragsight-0001.mp4", "--save", "out")
    [frame] = (tmp_path / "out").rglob("*.png")
    red, green, _ = np.asarray(Image.open(frame), dtype=int)[120:160, 200].mean(axis=0)
    assert green > 170 and green > red + 80


def test_the_picture_is_shown_under_the_executor_that_a_gpu_takes(view, passthrough, photograph):
    viewer = view(*passthrough, "photo.png", "--executor", "compute")
    viewer.shows(lambda pixels: (pixels == photograph).all())


def test_zoom_pan_help_and_screenshots(view, passthrough, photograph, tmp_path):
    viewer = view(*passthrough, "photo.png", "--save", "shots")
    viewer.drag((100, 100), (130, 120))
    viewer.shows(lambda pixels: (pixels[20:, 30:] == photograph[:-20, :-30]).all())
    viewer.press("0", *["plus"] * 6)
    viewer.shows(lambda pixels: (pixels[4::8, 4::8] == photograph[105:135, 140:180]).all())
    viewer.press("0", "h")
    viewer.shows(lambda pixels: (pixels == (26, 28, 33)).all(axis=-1).mean() > 0.5)
    viewer.press("Escape")
    viewer.shows(lambda pixels: (pixels == photograph).all())
    for number in (1, 2):
        viewer.press("s")
        viewer.says(f"Saved shots/fragsight-000{number}.png")
        shot = Image.open(tmp_path / f"shots/fragsight-000{number}.png")
        assert shot.size == WINDOW and (np.asarray(shot)[:240, :320] == photograph).all()
    viewer.press("Tab")
    viewer.shows(lambda pixels: len(np.unique(pixels[:, 500:])) == 3, WINDOW)


def test_a_folder_as_people_have_them(view, passthrough, photograph, tmp_path):
    folder = tmp_path / "in"
    folder.mkdir()
    exif = Image.Exif()
    exif[0x0112] = 6
    sideways = Image.fromarray(photograph.astype(np.uint8)).transpose(Image.Transpose.ROTATE_90)
    sideways.save(folder / "1 %s ##é.JPG", exif=exif, quality=100, subsampling=0)
    (folder / "2.png").write_text("not a picture")
    Image.new("L", (64, 48), 77).save(folder / os.fsdecode(b"3\xe9.png"))
    Image.new("L", (40_000, 8), 200).save(folder / "10.png")
    viewer = view(*passthrough, "in")
    viewer.is_titled("1 %s ##é.JPG, paused at image 1")
    viewer.shows(lambda pixels: abs(pixels - photograph).mean() < 2)
    viewer.press("Right")
    viewer.says("2.png: the file is damaged")
    viewer.shows(warns)
    viewer.press("Next")
    viewer.is_titled("3\\xE9.png, paused at image 3")
    viewer.shows(grey(77))
    viewer.press("Right")
    viewer.says("10.png is reduced")
    viewer.press("9")
    viewer.shows(lambda pixels: (pixels[119:121] == 200).all())
    assert viewer.quit() == 1


def test_dropped_files(view, passthrough, photograph, counting_video, tmp_path):
    viewer = view("track", counting_video)
    viewer.drop(tmp_path / "copy.glsl")
    viewer.is_titled("shader: count.y4m, paused at frame 1")
    viewer.drop((tmp_path / "photo.png").rename(tmp_path / "my photo.png"))
    viewer.shows(lambda pixels: (pixels == photograph).all())
    (tmp_path / "notes.txt").write_text("text")
    viewer.drop(tmp_path / "notes.txt")
    viewer.says("notes.txt: the file is damaged, or is not an image")
    viewer.is_titled("shader: my photo.png")


def test_a_camera_stalls_vanishes_and_returns(view, passthrough, camera):
    viewer = view(*passthrough, "--camera-size", "64x64")
    viewer.shows(lambda pixels: (pixels[:, 40:280] == 100).all() and (pixels[:, :39] < 30).all())
    camera.level = None
    viewer.says("camera:0 has stalled")
    viewer.shows(warns)
    camera.level = 150
    viewer.shows(lambda pixels: (pixels[:, 40:280] == 150).all())
    camera.unplug()
    viewer.says("camera:0 is disconnected: no camera is at /dev/video0")
    viewer.shows(warns)
    camera.level = 200
    camera.plug()
    viewer.shows(lambda pixels: (pixels[:, 40:280] == 200).all() and (pixels[:, :39] < 30).all())
    camera.level = None
    assert viewer.quit() == 0


def test_a_viewer_that_falls_behind_takes_the_newest_frame(view, passthrough, camera):
    viewer = view(*passthrough, "camera:2", "--pause", "--rate", 15)
    viewer.shows(grey(100))
    camera.level = None
    camera.send(*range(101, 200))
    viewer.says("stalled")
    viewer.press("space")
    viewer.shows(grey(199))
    viewer.quit()
    assert re.search(r"^2 frames shown", viewer.messages(), re.MULTILINE)


def test_a_missing_or_busy_camera_is_named_as_such(fragsight, tmp_path):
    assert "camera:0: no camera is at /dev/video0" in fragsight("view", "limbs", status=2).stderr
    os.mkfifo(tmp_path / "camera")
    (tmp_path / "busy").touch()
    assert "/dev/video3 is in use by another program" in fragsight("view", "limbs", "camera:3", status=2).stderr
