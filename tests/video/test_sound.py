"""Drawn video keeps its sound, in step with its frames."""

from functools import cache

import pytest
from clips import BEEP, FFMPEG_4, H264, RATE, counting, ffmpeg
from probe import Probe
from program import COPY, run

CLIPS = {
    "aac.mp4": "-c:a aac",
    "adts.ts": "-c:a aac",
    "pcm.mov": "-c:a pcm_s16le",
    "vorbis.mkv": "-c:a libvorbis -ar 44100",
    "mulaw.mov": "-c:a pcm_mulaw -ar 8000",
    "ac3.mkv": "-c:a ac3 -ac 6",
}
# This is a quarter of a frame, and less than one packet of AAC, so that a forgotten delay of an encoder shows.
IN_STEP = 0.25 / RATE


@pytest.fixture(scope="module")
def beeps(folder):
    """When each clip's tone starts, which its encoder may have moved."""
    counting(folder, {name: f"{H264} {options}" for name, options in CLIPS.items()}, inputs=BEEP)
    return cache(lambda name: Probe(folder / name).beep())


@pytest.fixture(scope="module", params=[(0, 3), (1.12, 2)], ids=["whole", "cut"])
def drawn(request, folder, beeps):
    start, end = request.param
    run(folder, *COPY, *CLIPS, "--draw", f"from{start}", *(("--start", start, "--end", end) if start else ()))
    return folder / f"from{start}", start, end


@pytest.mark.parametrize("name", CLIPS)
def test_sound_is_aac_and_in_step(beeps, drawn, name):
    place, start, end = drawn
    [file] = place.glob(name.split(".")[0] + "*")
    copy = Probe(file)
    assert copy.sound["codec_name"] == "aac"
    assert copy.beep() == pytest.approx(beeps(name) - start, abs=IN_STEP)
    # Sound is cut between packets, of which mu-law's are the longest, at 0.128 s.
    assert copy.sound_span == pytest.approx((0, end - start), abs=0.13)


@pytest.mark.usefixtures("beeps")
def test_aac_is_copied(fragsight, folder, tmp_path):
    fragsight(*COPY, folder / "aac.mp4", "--draw", "out.mp4", "--stride", 10)
    packets = "-vn -c copy -f adts -"
    assert ffmpeg(tmp_path, f"-i out.mp4 {packets}") == ffmpeg(folder, f"-i aac.mp4 {packets}")


@pytest.mark.parametrize(
    ("name", "target"), [("adts.ts", "out.mkv"), ("vorbis.mkv", "out.mp4"), ("ac3.mkv", "out.webm")]
)
def test_sound_comes_through_a_pipe(fragsight, folder, tmp_path, beeps, name, target):
    if FFMPEG_4 and target == "out.mkv":
        pytest.skip("FFmpeg 4 puts re-encoded AAC some 40 ms late in Matroska")
    fragsight(*COPY, "-", "--draw", target, feed=(folder / name).read_bytes())
    assert Probe(tmp_path / target).beep() == pytest.approx(beeps(name), abs=IN_STEP)


def test_a_broadcasts_aac_goes_into_a_live_recording(fragsight, folder, tmp_path, beeps):
    fragsight(*COPY, "-", "--live", "--draw", "out.mp4", feed=(folder / "adts.ts").read_bytes())
    assert beeps("adts.ts") > 0
    assert Probe(tmp_path / "out.mp4").sound["codec_name"] == "aac"


@pytest.mark.parametrize("parts", ["aa", "ab", "ba"])
def test_sound_follows_on_where_recordings_were_joined(fragsight, tmp_path, parts):
    counting(tmp_path, {"a.ts": f"{H264} -c:a aac", "b.ts": f"{H264} -c:a aac -output_ts_offset 1000"}, inputs=BEEP)
    (tmp_path / "joined.ts").write_bytes(b"".join((tmp_path / f"{part}.ts").read_bytes() for part in parts))
    fragsight(*COPY, "joined.ts", "--draw", "out.mp4", "--stride", 25)
    assert Probe(tmp_path / "out.mp4").sound_span == pytest.approx((0, 6), abs=0.13)


@pytest.mark.usefixtures("beeps")
@pytest.mark.parametrize(("target", "codec"), [("out.ts", "aac"), ("out.mpg", "mp2")])
def test_sound_is_encoded_as_the_container_needs(fragsight, folder, tmp_path, target, codec):
    fragsight(*COPY, folder / "pcm.mov", "--draw", target, "--end", 1)
    assert Probe(tmp_path / target).sound["codec_name"] == codec
