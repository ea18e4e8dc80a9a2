"""Live streams are read side by side, and come back after a stall or a break."""

import signal
from itertools import pairwise

import pytest
from probe import Probe
from program import COPY, HISTORY, mean, wait_until


def assert_rising(lines):
    for key in ("frame", "time"):
        assert all(before < after for before, after in pairwise(lines.frames.column(key))), lines.frames.column(key)
    assert lines.frames.column("dropped") == sorted(lines.frames.column("dropped"))


def test_streams_are_read_side_by_side_each_with_its_history(start, web):
    greys = {web.camera(f"camera{grey}", "flow", grey=grey): grey for grey in (30, 100, 170)}
    program = start(*HISTORY, *greys, "--threads", 1)
    lines = program.wait_for(lambda lines: all(len(lines.of(url)) >= 8 for url in greys))
    for url, grey in greys.items():
        own = lines.of(url)
        now, before, _ = zip(*map(mean, own), strict=True)
        assert now == pytest.approx([grey + frame % 3 * 10 for frame in own.column("frame")], abs=1)
        assert before == (0, *now[:-1])
        assert_rising(own)


def test_a_run_that_is_too_slow_drops_frames_and_counts_them(start, tmp_path, web):
    (tmp_path / "slow.glsl").write_text(
        "//!pass slow\n//!input frame\n//!size 512, 512\n"
        "vec4 pass(ivec2 p) { vec4 v = read(frame, p / 8); for (int i = 0; i < 30; ++i) v = sin(v + 1.0); return v; }\n"
    )
    program = start("shader", "run", "slow.glsl", web.camera("flood", "flow", pause=0))
    lines = program.wait_for(lambda lines: len(lines) > 5 and lines[-1]["dropped"] > 0)
    assert lines.column("dropped") == [line["frame"] - place for place, line in enumerate(lines)]


def test_the_last_frame_before_a_silence_is_not_held_back(start, web):
    program = start(*COPY, web.camera("camera", (4, "stall")), "--timeout", 1000)
    program.wait_for(lambda lines: 3 in lines.column("frame"))
    outcome = program.finish(signal.SIGINT)
    assert (outcome.status, "interrupted" in outcome.messages) == (1, True)
    assert not outcome.lines.errors


@pytest.mark.parametrize("trouble", ["break", "stall"])
def test_an_outage_gives_one_error_and_the_stream_comes_back(start, web, trouble):
    url = web.camera("camera", (5, trouble), "refuse", "refuse", "flow")
    lines = start(*COPY, url, "--timeout", 1.5).wait_for(lambda lines: len(lines.since_error) >= 3)
    assert len(lines.errors) == 1
    assert ("stall" in lines.errors[0]["error"]) == (trouble == "stall")
    assert_rising(lines)


def test_a_silent_stream_does_not_hold_up_the_others(start, web):
    stalled, good = web.camera("stalled", (2, "stall")), web.camera("good", "flow")
    program = start(*COPY, web.url("silent"), stalled, good, "--timeout", 1000, "--threads", 1)
    assert not program.wait_for(lambda lines: lines.of(stalled) and len(lines.of(good)) >= 10).errors


def test_reconnect_limits_the_attempts_in_a_row(fragsight, web):
    url = web.camera("camera", (3, "break"), "refuse", (3, "break"), "refuse", (3, "break"), "refuse")
    lines = fragsight(*COPY, url, "--reconnect", 2, status=1).lines
    assert web.cameras["camera"].connections == 7
    assert len(lines.errors) == 3
    assert_rising(lines)


def test_streams_that_never_open_end_the_run(fragsight, web):
    urls = [web.camera("refusing", "refuse"), web.url("missing"), web.url("silent")]
    lines = fragsight(*COPY, *urls, "--timeout", 0.3, status=1).lines
    assert sorted(lines.errors.column("source")) == sorted(urls)


def test_a_stream_that_starts_late_joins_one_that_is_up(start, web):
    late = web.camera("late", "refuse", "refuse", "refuse", "flow")
    lines = start(*COPY, late, web.camera("up", "flow")).wait_for(lambda lines: len(lines.of(late).frames) >= 2)
    assert lines.errors.column("source") == [late]


def test_an_interrupt_ends_the_wait_to_reconnect(start, web):
    program = start(*COPY, web.camera("camera", (2, "break"), "refuse"))
    wait_until(lambda: len(web.requests) >= 3)
    outcome = program.finish(signal.SIGINT)
    assert (outcome.status, "interrupted" in outcome.messages) == (1, True)
    assert len(outcome.lines.errors) == 1


def test_reconnections_leave_no_descriptors_or_threads(start, web):
    def held_after(errors):
        program.wait_for(lambda lines: len(lines.errors) >= errors and len(lines.since_error) >= 3)
        return program.count("fd"), program.count("task")

    breaks = [(2, "break")] * 30
    url = web.camera("camera", (2, "break"), "flow", *breaks, "flow", pause=0.005)
    program = start(*COPY, url)
    before = held_after(1)
    web.cameras["camera"].hang_up()
    wait_until(lambda: web.cameras["camera"].connections == len(breaks) + 3)
    assert held_after(len(breaks) + 2) == before


def test_a_second_run_keeps_what_the_first_saw(fragsight, tmp_path, web):
    arguments = (*COPY, web.camera("camera", "flow"), "--draw", "seen.mp4", "-o", "seen.jsonl", "--frames")
    assert "its first frame came at 2" in fragsight(*arguments, 4).messages
    first = [(tmp_path / name).read_bytes() for name in ("seen.mp4", "seen.jsonl")]
    assert "seen-2.mp4" in fragsight(*arguments, 2).messages
    assert [(tmp_path / name).read_bytes() for name in ("seen.mp4", "seen.jsonl.bak")] == first
    assert len(Probe(tmp_path / "seen-2.mp4").packets) == 2


def test_a_recording_is_in_its_place_after_a_kill(start, tmp_path, web):
    program = start(*COPY, web.camera("camera", "flow"), "--draw", "seen.mp4")
    program.wait_for(lambda lines: lines and lines[-1]["time"] > 2)
    program.finish(signal.SIGKILL)
    assert Probe(tmp_path / "seen.mp4").packets
