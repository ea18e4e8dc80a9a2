"""A real RTSP server, which stops in mid-stream and starts again."""

import signal
from itertools import pairwise

import pytest
from probe import Probe
from program import COPY, mean

SECRET = "hunter2x"


def test_a_camera_comes_back_after_a_restart_and_after_a_stall(start, rtsp, web):
    camera, other = rtsp(), web.camera("other", "flow")
    url = camera.url()
    program = start(*COPY, url, other, "--timeout", 2)
    program.wait_for(lambda lines: len(lines.of(url).frames) >= 5)
    for outages, (stop, resume) in enumerate([(camera.close, camera.start), (camera.freeze, camera.thaw)], 1):
        stop()
        seen = len(program.wait_for(lambda lines, n=outages: len(lines.of(url).errors) >= n).of(other))
        program.wait_for(lambda lines, n=seen: len(lines.of(other)) >= n + 3)
        resume()
        program.wait_for(lambda lines: len(lines.of(url).since_error) >= 5)
    lines = program.finish(signal.SIGINT).lines.of(url)
    assert len(lines.errors) == 2
    for key in ("frame", "time"):
        assert all(before < after for before, after in pairwise(lines.frames.column(key))), lines.frames.column(key)
    assert lines.frames.column("dropped") == sorted(lines.frames.column("dropped"))
    assert all(green > 200 and max(red, blue) < 40 for red, green, blue in map(mean, lines.frames))


def test_an_interrupt_ends_the_wait_for_a_frozen_camera(start, rtsp, tmp_path):
    camera = rtsp()
    program = start(*COPY, camera.url(), "--timeout", 1000, "--draw", "drawn.mp4")
    program.wait_for(lambda lines: lines and lines[-1]["time"] >= 1.5)
    camera.freeze()
    outcome = program.finish(signal.SIGINT)
    assert (outcome.status, "interrupted" in outcome.messages) == (1, True)
    drawn = Probe(tmp_path / "drawn.mp4")
    times = outcome.lines.column("time")
    assert drawn.times == pytest.approx([time - times[0] for time in times], abs=0.002)
    assert drawn.sound["codec_name"] == "aac"
    assert drawn.sound_span[0] < drawn.duration / 2 < drawn.sound_span[1]


def assert_secret_is_kept(folder, outcome):
    assert SECRET.encode() not in outcome.output
    assert SECRET not in outcome.messages
    for path in folder.rglob("*"):
        assert SECRET not in path.name
        assert path.is_dir() or SECRET.encode() not in path.read_bytes(), path


def test_a_password_is_used_and_never_shown(fragsight, start, rtsp, tmp_path):
    camera = rtsp(SECRET)
    outputs = ("--draw", "drawn", "--save", "saved", "-o", "lines.jsonl")
    outcome = fragsight(*COPY, camera.url(SECRET), "--frames", 3, *outputs)
    assert len((tmp_path / "lines.jsonl").read_text().splitlines()) == 3
    assert list(tmp_path.glob("drawn/**/*.mp4"))
    assert_secret_is_kept(tmp_path, outcome)

    outcome = fragsight(*COPY, camera.url(f"{SECRET}-wrong"), status=1)
    assert "password" in outcome.lines[0]["error"]
    assert_secret_is_kept(tmp_path, outcome)

    # A run that is killed leaves its hidden files behind.
    program = start(*COPY, camera.url(SECRET), "--draw", "killed")
    program.wait_for(lambda lines: lines.frames)
    camera.close()
    program.wait_for(lambda lines: lines.errors)
    assert_secret_is_kept(tmp_path, program.finish(signal.SIGKILL))


@pytest.mark.parametrize(
    "words",
    [
        "info URL",
        "URL",
        "people --stride URL",
        "people --list URL",
        "people --model URL x",
        "shader run URL",
        "people --no=URL",
    ],
)
def test_a_usage_error_does_not_show_a_password(fragsight, tmp_path, web, words):
    url = web.url("missing").replace("//", f"//admin:{SECRET}@")
    outcome = fragsight(*words.replace("URL", url).split(), status=None)
    assert outcome.status > 0
    assert_secret_is_kept(tmp_path, outcome)


def test_a_password_on_the_web_is_not_stored(fragsight, tmp_path, web):
    url = web.camera("camera", "flow")
    urls = [url.replace("//", f"//admin:{SECRET}@"), f"{url}?user=admin&pwd={SECRET}", f"{url}x?password={SECRET}"]
    feed = "\n".join(urls).encode()
    outcome = fragsight(*COPY, "--list", "-", "--frames", 2, "--draw", "drawn", "-o", "lines.csv", feed=feed, status=1)
    assert len((tmp_path / "lines.csv").read_text().splitlines()) == 1 + 2 + 2 + 1
    assert_secret_is_kept(tmp_path, outcome)
