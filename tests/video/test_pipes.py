"""Pipes and files on the web lose no frame, and end."""

import os
import signal
import threading

import pytest
from clips import COUNT, H264, counting, facts, true_facts
from program import COPY

CLIPS = {"clip.mkv": H264, "clip.ts": H264, "clip.y4m": "", "clip.mp4": H264, "fast.mp4": f"{H264} -movflags faststart"}


@pytest.fixture(scope="module")
def clips(folder):
    counting(folder, CLIPS, grain=12)
    return {name: (folder / name).read_bytes() for name in CLIPS}


def test_standard_input_can_start_late(fragsight, clips):
    lines = fragsight(*COPY, "-", "--start", 1.13, "--end", 2, feed=clips["clip.ts"]).lines
    assert facts(lines) == true_facts(start=1.13, end=2)


def test_an_mp4_that_needs_seeking_is_an_error_in_a_pipe(fragsight, clips):
    assert len(fragsight(*COPY, "-", feed=clips["clip.mp4"], status=1).lines.errors) == 1


@pytest.mark.parametrize("start", [0, 2])
def test_a_y4m_that_ends_within_a_frame_has_an_error(fragsight, tmp_path, clips, start):
    whole = clips["clip.y4m"]
    (tmp_path / "cut.y4m").write_bytes(whole[:-100])
    (tmp_path / "short.y4m").write_bytes(whole[: whole.rindex(b"FRAME\n")])
    lines = fragsight(*COPY, "-", "cut.y4m", "short.y4m", "--start", start, feed=whole[:-100], status=1).lines
    for name in ["-", "cut.y4m", "short.y4m"]:
        assert facts(lines.of(name).frames) == true_facts(start=start)[:-1], name
        assert len(lines.of(name).errors) == (name != "short.y4m"), name


def test_an_empty_pipe_is_called_so(fragsight, tmp_path):
    names = ["empty.mp4", "empty.h264"]
    for name in names:
        os.mkfifo(tmp_path / name)
        threading.Thread(target=(tmp_path / name).write_bytes, args=(b"",), daemon=True).start()
    assert fragsight(*COPY, "-", *names, status=1).lines.column("error") == ["the pipe is empty"] * 3


def test_pipes_lose_no_frame(fragsight, tmp_path, clips):
    names = ["clip.ts", "clip.y4m", "fast.mp4"]
    for name in names:
        os.mkfifo(tmp_path / name)
        threading.Thread(target=(tmp_path / name).write_bytes, args=(clips[name],), daemon=True).start()
    lines = fragsight(*COPY, "-", *names, feed=clips["clip.mkv"]).lines
    for name in ["-", *names]:
        assert facts(lines.of(name)) == true_facts(), name
    assert not any("dropped" in line for line in lines)


def test_files_on_the_web_lose_no_frame(fragsight, tmp_path, web, clips):
    for name, data in clips.items():
        (tmp_path / name).write_bytes(data)
    urls = [web.url(name) for name in clips]
    urls[0] = urls[0].replace("http:", "HTTP:")
    lines = fragsight(*COPY, *urls).lines
    for url in urls:
        assert facts(lines.of(url)) == true_facts(), url


def test_a_live_pipe_counts_the_frames_that_it_drops(fragsight, clips):
    lines = fragsight(*COPY, "-", "--live", feed=clips["clip.y4m"]).lines
    assert set(facts(lines)) <= set(true_facts())
    assert lines[-1]["frame"] == COUNT - 1
    assert lines.column("dropped") == [line["frame"] - place for place, line in enumerate(lines)]


def test_an_interrupt_ends_the_wait_for_silent_inputs(start, tmp_path, web, clips):
    os.mkfifo(tmp_path / "unopened")
    camera = web.camera("camera", (2, "stall"))
    program = start(*COPY, camera, web.url("silent"), "-", "unopened", "--timeout", 1000)
    program.process.stdin.write(clips["clip.ts"][:1000])
    program.process.stdin.flush()
    # A line shows that the run has begun. Before that, the signal simply kills the program.
    program.wait_for(lambda lines: lines and "silent" in web.requests)
    outcome = program.finish(signal.SIGINT)
    assert (outcome.status, "interrupted" in outcome.messages) == (1, True)
    assert not outcome.lines.errors
