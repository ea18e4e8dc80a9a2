"""Copies hide what is found, in every frame, and keep the rest."""

import pytest
from clips import BEEP
from PIL import Image
from probe import Probe
from walkers import DETECT, RATE, RED, frames_of, write_clip

SOLID = ("--redact-style", "solid")
SEEN = [*range(8, 12), *range(20, 23)]


@pytest.fixture
def clip(tmp_path):
    frames = frames_of(30, (RED, lambda n: (3, 3) if n in SEEN else None))
    tags = "-metadata location=+48.8+002.2/ -metadata title=Secret -metadata:s:a title=Secret -c:a aac"
    write_clip(tmp_path, "in.mp4", frames, BEEP, tags)
    return Probe(tmp_path / "in.mp4")


@pytest.mark.parametrize("stride", [1, 7])
def test_a_region_is_hidden_before_between_and_after_whatever_the_stride(fragsight, tmp_path, clip, stride):
    lines = fragsight(*DETECT, "in.mp4", "--redact", "out.mp4", *SOLID, "--stride", stride).lines
    assert lines.column("frame") == list(range(0, 30, stride))
    copy = Probe(tmp_path / "out.mp4")
    frames = copy.rgb()
    assert [n for n, frame in enumerate(frames) if abs(frame[24:32, 24:32] - 128).max() < 20] == list(range(3, 28))
    assert frames[:, 48:].max() < 8
    assert copy.times == pytest.approx(clip.times)
    assert copy.beep() == pytest.approx(clip.beep(), abs=0.25 / RATE)
    assert b"Secret" in clip.path.read_bytes()
    assert b"Secret" not in copy.path.read_bytes()
    assert "location" not in copy.format["tags"]


@pytest.mark.parametrize("style", ["blur", "pixelate", "solid"])
def test_the_detector_finds_nothing_in_a_copy(fragsight, clip, style):
    fragsight(*DETECT, "in.mp4", "--redact", "out", "--redact-style", style, "--redact-hold", 0)
    assert fragsight(*DETECT, "out/in.mp4").lines.column("detections") == [[]] * 30


def test_the_default_threshold_is_lower(fragsight, tmp_path):
    Image.fromarray(frames_of(1, ((125, 0, 0), lambda n: (3, 3)))[0]).save(tmp_path / "faint.png")
    assert fragsight(*DETECT, "faint.png").lines[0]["detections"] == []
    fragsight(*DETECT, "faint.png", "--redact", "out.png", *SOLID)
    assert Image.open(tmp_path / "out.png").getpixel((28, 28)) == (128, 128, 128)


def test_copies_with_nothing_hidden_are_named(fragsight, tmp_path, clip):
    for name in ("a.png", "b.png"):
        Image.new("RGB", (64, 64)).save(tmp_path / name)
    assert "to hide in a.png and 1 more" in fragsight(*DETECT, "in.mp4", "a.png", "b.png", "--redact", "out").messages


def test_a_pictures_copy_is_upright_and_has_no_metadata(fragsight, tmp_path):
    exif = Image.Exif()
    exif[0x010E], exif[0x0112] = "Secret", 3
    picture = Image.fromarray(frames_of(1, (RED, lambda n: (0, 0)))[0])
    picture.save(tmp_path / "in.jpg", exif=exif, comment="Secret", quality=100, subsampling=0)
    fragsight(*DETECT, "in.jpg", "--redact", "out", *SOLID)
    assert b"Secret" not in (tmp_path / "out/in.jpg").read_bytes()
    assert Image.open(tmp_path / "out/in.jpg").getpixel((60, 60)) == pytest.approx((128,) * 3, abs=3)


def test_nothing_unprocessed_can_be_taken_for_a_copy(fragsight, tmp_path, clip):
    (tmp_path / "broken.jpg").write_bytes(b"\xff\xd8\xff\xe0 cut short")
    fragsight(*DETECT, "broken.jpg", "in.mp4", "--redact", "out", status=1)
    assert [file.name for file in (tmp_path / "out").glob("[!.]*")] == ["in.mp4"]
    (tmp_path / "out/in.mp4").write_bytes(clip.path.read_bytes())
    assert "could be taken for" in fragsight(*DETECT, "in.mp4", "--redact", "out", status=2).messages
    assert (tmp_path / "out/in.mp4").read_bytes() == clip.path.read_bytes()
