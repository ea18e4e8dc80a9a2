"""Damage gives an error line and costs no later frame its number."""

import pytest
from clips import COUNT, EVERY, H264, INTRA, RATE, UNEVEN, VARIABLE, counting, facts, true_facts
from probe import Probe
from program import COPY, run

CLIPS = {
    "intra.mp4": INTRA,
    "intra.mkv": f"{INTRA} -cluster_time_limit 200",
    "intra.ts": INTRA,
    "mjpeg.avi": "-c:v mjpeg -q:v 1",
    "gop.mp4": H264,
    "gop.mkv": f"{H264} -cluster_time_limit 200",
    "gop.ts": H264,
    "mpeg2.ts": "-c:v mpeg2video -q:v 1 -g 10 -bf 2",
    "gop.avi": "-c:v mpeg4 -q:v 1 -g 10",
    "uneven.mp4": f"{VARIABLE} {H264}",
}
# A hole takes the packets from the first of these to before the second, in the order of decoding.
HOLES = {"short": (12, 15), "key": (10, 11), "long": (12, 35)}
CASES = [(hole, name) for hole in HOLES for name in CLIPS if (hole, name) != ("long", "uneven.mp4")]


def numbers_in(name):
    return UNEVEN if name.startswith("uneven") else EVERY


@pytest.fixture(scope="module")
def holed(folder):
    counting(folder, CLIPS, grain=12)
    packets = {name: Probe(folder / name).packets for name in CLIPS}
    for hole, name in CASES:
        start, end = (int(packets[name][n]["pos"]) for n in HOLES[hole])
        data = bytearray((folder / name).read_bytes())
        data[start:end] = bytes(end - start)
        (folder / f"{hole}-{name}").write_bytes(data)
    return [f"{hole}-{name}" for hole, name in CASES]


@pytest.fixture(scope="module")
def whole(folder, holed):
    return run(folder, *COPY, *holed, status=1).lines


@pytest.fixture(scope="module")
def sought(folder, holed):
    return run(folder, *COPY, *holed, "--start", 2.5, status=None).lines


@pytest.mark.parametrize(("hole", "name"), CASES)
def test_frames_around_a_hole_keep_their_numbers(whole, hole, name):
    lines = whole.of(f"{hole}-{name}")
    assert lines.errors
    found, truth = facts(lines.frames), true_facts(numbers_in(name))
    assert found[:7] == truth[:7]
    # Pictures that are predicted from lost ones may be wrong until a key frame, but not their numbers and times.
    clear = HOLES[hole][1] + 15
    assert found[clear - len(truth) :] == truth[clear:]
    assert {fact[:2] for fact in found} < {fact[:2] for fact in truth}


@pytest.mark.parametrize(("hole", "name"), CASES)
def test_a_start_beyond_a_hole_keeps_the_numbers(sought, hole, name):
    assert facts(sought.of(f"{hole}-{name}").frames) == true_facts(numbers_in(name), 2.5)


@pytest.mark.usefixtures("holed")
def test_a_broadcast_goes_on_after_a_hole_that_is_longer_than_ffmpeg_searches(fragsight, folder, tmp_path):
    data, packets = (folder / "intra.ts").read_bytes(), Probe(folder / "intra.ts").packets
    start, end = (int(packets[n]["pos"]) for n in (12, 15))
    (tmp_path / "holed.ts").write_bytes(data[:start] + bytes(188 * 1000) + data[end:])
    lines = fragsight(*COPY, "holed.ts", status=1).lines
    assert lines.errors
    assert facts(lines.frames)[-50:] == true_facts()[-50:]


@pytest.mark.usefixtures("holed")
def test_a_file_that_is_cut_short_has_an_error_after_its_frames(fragsight, folder, tmp_path):
    names = ["intra.mkv", "mjpeg.avi"]
    for name in names:
        data = (folder / name).read_bytes()
        (tmp_path / name).write_bytes(data[: len(data) // 2])
    lines = fragsight(*COPY, *names, status=1).lines
    for own in map(lines.of, names):
        assert "error" in own[-1]
        assert COUNT // 3 < len(own.frames) < COUNT
        assert facts(own.frames)[:-1] == true_facts()[: len(own.frames) - 1]


@pytest.mark.usefixtures("holed")
def test_a_broadcast_that_starts_between_key_frames_is_not_damaged(fragsight, folder, tmp_path):
    cut = int(Probe(folder / "gop.ts").packets[4]["pos"])
    (tmp_path / "joined.ts").write_bytes((folder / "gop.ts").read_bytes()[cut:])
    lines = fragsight(*COPY, "joined.ts").lines
    assert facts(lines) == [(frame, frame / RATE, frame + 10) for frame in range(COUNT - 10)]


def test_gaps_in_a_variable_rate_are_not_damage(fragsight, tmp_path):
    clips = {f"gaps.{kind}": f"{VARIABLE} {H264}" for kind in ("mp4", "mkv", "ts")}
    clips["gaps.avi"] = f"{VARIABLE} -c:v mjpeg -q:v 1"
    counting(tmp_path, clips)
    lines = fragsight(*COPY, *clips).lines
    for name in clips:
        assert facts(lines.of(name)) == true_facts(UNEVEN), name


def test_a_recording_that_goes_on_in_another_stream_does_not_pass_for_whole(fragsight, tmp_path):
    # The first part is long, so that FFmpeg takes it for the main stream.
    counting(tmp_path, {"a.ts": H264, "b.ts": f"{H264} -mpegts_start_pid 300"}, count=4 * COUNT)
    (tmp_path / "joined.ts").write_bytes((tmp_path / "a.ts").read_bytes() + (tmp_path / "b.ts").read_bytes())
    lines = fragsight(*COPY, "joined.ts", "--stride", COUNT, status=1).lines
    assert lines.frames.column("frame") == [0, COUNT, 2 * COUNT, 3 * COUNT]
    assert "another stream" in lines[-1]["error"]
