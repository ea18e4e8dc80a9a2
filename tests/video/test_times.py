"""Frames have the whole video's numbers and times, wherever the reading starts."""

import csv
import json
from functools import cache

import pytest
from clips import EVERY, H264, RATE, UNEVEN, VARIABLE, counting, facts, ffmpeg, true_facts
from probe import Probe
from program import COPY, PEOPLE, run

CLIPS = {
    "even.mp4": H264,
    "even.mkv": H264,
    "even.ts": H264,
    "even.flv": H264,
    "late.mkv": f"{H264} -output_ts_offset 7",
    "fragments.mp4": f"{H264} -movflags frag_keyframe+empty_moov",
    "open-gop.mp4": f"{H264}:open-gop=1",
    "open-gop.ts": f"{H264}:open-gop=1",
    "h264.avi": H264,
    "mpeg4.avi": "-c:v mpeg4 -q:v 1 -g 10 -bf 2",
    "mjpeg.avi": "-c:v mjpeg -q:v 1",
    "mpeg2.mpg": "-c:v mpeg2video -q:v 1 -g 10 -bf 2",
    "raw.h264": H264,
    "raw.hevc": "-c:v libx265 -preset ultrafast -x265-params qp=4:keyint=10:log-level=none",
    "raw.y4m": "",
    "recording.unknown": f"{H264} -f matroska",
    "recording": f"{H264} -f mp4",
    "uneven.mp4": f"{VARIABLE} {H264}",
    "uneven.mkv": f"{VARIABLE} {H264}",
    "uneven.ts": f"{VARIABLE} {H264}",
}


def numbers_in(name):
    return UNEVEN if name.startswith("uneven") else EVERY


@pytest.fixture(scope="module")
def lines(folder):
    counting(folder, CLIPS)
    return cache(lambda *options: run(folder, *COPY, *CLIPS, *options, status=None).lines)


@pytest.mark.parametrize("name", CLIPS)
def test_every_frame_has_its_number_and_time(lines, name):
    assert not lines().of(name).errors
    assert facts(lines().of(name)) == true_facts(numbers_in(name))


@pytest.mark.parametrize("name", CLIPS)
@pytest.mark.parametrize(("start", "end"), [(1.2, 1.6), (1.13, 1.81), (2.9, 99)])
def test_start_and_end_keep_numbers_and_times(lines, name, start, end):
    part = lines("--start", start, "--end", end).of(name)
    assert not part.errors
    assert facts(part) == true_facts(numbers_in(name), start, end)


@pytest.mark.parametrize("name", CLIPS)
def test_a_stride_takes_the_same_frames_after_a_start(lines, name):
    strided = [fact for fact in true_facts(numbers_in(name), 0.5) if fact[0] % 3 == 0]
    assert facts(lines("--start", 0.5, "--stride", 3, "--frames", 6).of(name)) == strided[:6]


def test_a_start_beyond_the_end_gives_no_frame(lines):
    assert lines("--start", 50) == []


def test_hidden_reference_frames_have_no_number(fragsight, tmp_path):
    for step in (1, 2):
        encoder = f"-c:v libvpx -b:v 60k -auto-alt-ref 1 -lag-in-frames 16 -g 30 -pass {step}"
        ffmpeg(tmp_path, f"-f lavfi -i testsrc2=96x64:d=4 {encoder} vp8.webm")
    assert len(Probe(tmp_path / "vp8.webm").packets) > 100
    lines = fragsight(*COPY, "vp8.webm", "--start", 3.5).lines
    assert [fact[:2] for fact in facts(lines)] == [(n, n / RATE) for n in range(88, 100)]


def test_csv_has_the_time_last(fragsight, tmp_path):
    counting(tmp_path, {"clip.mp4": f"{VARIABLE} {H264}"})
    header, *rows = csv.reader(fragsight(*COPY, "clip.mp4", "--format", "csv").output.decode().splitlines())
    assert header[-1] == "time"
    assert [float(row[-1]) for row in rows] == pytest.approx([n / RATE for n in UNEVEN])


def test_coco_has_the_time_on_images(fragsight, tmp_path):
    counting(tmp_path, {"clip.mp4": H264}, size=(64, 128))
    fragsight(*PEOPLE, "clip.mp4", "--start", 1, "--frames", 2, "--format", "coco", "-o", "coco.json")
    images = json.loads((tmp_path / "coco.json").read_text())["images"]
    assert [(image["frame"], image["time"]) for image in images] == [(25, 1), (26, 1.04)]
