"""Several videos are decoded side by side, yet their lines are in order and can be resumed."""

import signal

import pytest
from clips import COUNT, H264, VARIABLE, counting, shown
from program import COPY, HISTORY, mean, run, wait_until

LENGTH = 300
CLIPS = {
    "a.mp4": H264,
    "b.mkv": f"{H264} -frames:v 5",
    "c.ts": H264,
    "d.mp4": f"{VARIABLE} {H264}",
    "e.avi": "-c:v mpeg4 -q:v 1 -g 10 -bf 2",
}


@pytest.fixture(scope="module")
def videos(folder):
    counting(folder, CLIPS, count=LENGTH)
    return [folder / name for name in CLIPS]


@pytest.fixture(scope="module")
def unbroken(folder, videos):
    run(folder, *COPY, *videos, "--threads", 8, "-o", "unbroken.jsonl")
    return (folder / "unbroken.jsonl").read_bytes()


def test_lines_are_in_the_order_of_the_inputs(fragsight, videos, unbroken):
    outcome = fragsight(*COPY, *videos, "--threads", 8)
    counts = [LENGTH, 5, LENGTH, LENGTH - 36, LENGTH]
    expected = [(str(video), frame) for video, count in zip(videos, counts, strict=True) for frame in range(count)]
    assert [(line["source"], line["frame"]) for line in outcome.lines] == expected
    assert shown(outcome.lines.of(videos[2])) == [frame % COUNT for frame in range(LENGTH)]
    assert outcome.output == unbroken


@pytest.mark.parametrize(("threads", "share"), [(1, 0.1), (8, 0.1), (8, 0.55)])
def test_a_killed_run_resumes_to_the_same_bytes(fragsight, start, tmp_path, videos, unbroken, threads, share):
    arguments = (*COPY, *videos, "--threads", threads, "-o", "out.jsonl")
    program = start(*arguments)

    def written():
        try:
            return sum(file.stat().st_size for file in tmp_path.iterdir())
        except FileNotFoundError:
            return 0

    wait_until(lambda: written() > share * len(unbroken))
    if program.finish(signal.SIGKILL).status != -signal.SIGKILL:
        pytest.skip("The run ended before it could be killed.")
    fragsight(*arguments, "--resume")
    assert (tmp_path / "out.jsonl").read_bytes() == unbroken


def test_each_video_has_its_own_history(fragsight, videos):
    lines = fragsight(*HISTORY, *videos, "--threads", 8, "--frames", 30).lines
    for video in videos:
        now, before, _ = zip(*map(mean, lines.of(video)), strict=True)
        assert before == (0, *now[:-1])
        assert len(set(now)) == len(now)
