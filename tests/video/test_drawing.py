"""Drawn video has the input's colours and times, in the form that was asked for."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pytest
from clips import EVERY, H264, RATE, UNEVEN, VARIABLE, counting, ffmpeg
from PIL import Image
from probe import Probe
from program import COPY, PATIENCE, PEOPLE, run

LOSSLESS = "-c:v libx264 -preset ultrafast -qp 0"
# No person is so likely, so nothing is painted over the picture. This command draws on YUV planes, and shaders on RGB.
COMMANDS = {"people": (*PEOPLE, "--threshold", 1000), "shader": COPY}
PICTURES = {
    "grey.mp4": f"color=0x808080:64x128:d=0.12 {LOSSLESS}",
    "green709.mp4": "color=0x00ff00:64x128:d=0.12,format=rgb24,scale=out_color_matrix=bt709,format=yuv420p"
    f" -colorspace bt709 -color_primaries bt709 -color_trc bt709 {LOSSLESS}",
    "orange601.mp4": f"color=0xc86e28:64x128:d=0.12 -colorspace smpte170m {LOSSLESS}",
    "full.mp4": f"color=0xc86e28:64x128:d=0.12 -pix_fmt yuvj420p {LOSSLESS}",
    "odd.mp4": f"color=0xc86e28:64x128:d=0.12,scale=65:131,setsar=1 -pix_fmt yuv444p {LOSSLESS}",
    "fast.mp4": f"color=gray:64x128:r=211222/1000:d=0.1 {LOSSLESS}",
    "wide.mp4": f"color=gray:8200x16:d=0.08 {LOSSLESS}",
}


@pytest.fixture(scope="module")
def pictures(folder):
    sources = [words.split(" ", 1) for words in PICTURES.values()]
    inputs = [f"-f lavfi -i {source}" for source, _ in sources]
    ffmpeg(folder, " ".join(inputs + [f"-map {n} {sources[n][1]} {name}" for n, name in enumerate(PICTURES)]))


@pytest.fixture(scope="module")
def drawn(folder, pictures):
    """Gives the drawn copy of one of the pictures."""
    draw = cache(lambda command: run(folder, *COMMANDS[command], *PICTURES, "--draw", command))

    def copy(command, name):
        draw(command)
        return Probe(folder / command / name)

    return copy


@pytest.fixture(scope="module")
def clip(folder):
    counting(folder, {"even.mp4": H264, "uneven.mp4": f"{VARIABLE} {H264}"})
    return folder / "even.mp4"


@pytest.fixture(scope="module")
def pattern(folder):
    ffmpeg(folder, f"-f lavfi -i testsrc2=64x128:d=0.2 {LOSSLESS} pattern.mp4 -frames:v 1 -pix_fmt rgb24 pattern.png")
    return folder / "pattern.mp4"


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("name", ["grey.mp4", "green709.mp4", "orange601.mp4", "full.mp4", "odd.mp4"])
def test_browsers_can_play_it_and_its_colours_are_right(drawn, original, command, name):
    copy, (size, colour) = drawn(command, name), original(name)
    assert (copy.video["codec_name"], copy.video["pix_fmt"].replace("j", "")) == ("h264", "yuv420p")
    assert {"color_range", "color_space", "color_primaries", "color_transfer"} <= copy.video.keys()
    assert copy.size == tuple(side + side % 2 for side in size)
    assert np.abs(copy.rgb() - colour).max() <= 1


@pytest.mark.parametrize(
    ("command", "name", "codec"),
    [("shader", "orange601.mp4", "mjpeg"), ("people", "green709.mp4", "mpeg4"), ("people", "full.mp4", "ffv1")],
)
def test_colours_are_right_where_no_tag_can_state_them(fragsight, folder, tmp_path, original, command, name, codec):
    fragsight(*COMMANDS[command], folder / name, "--draw", "out.avi", "--codec", codec, "--quality", 1)
    # Each of two conversions rounds. A wrong matrix or range is off by seven levels or more.
    assert np.abs(Probe(tmp_path / "out.avi").rgb() - original(name)[1]).max() <= 4


@pytest.fixture(scope="module")
def original(folder, pictures):
    """Gives the size and the colour of one of the pictures."""

    @cache
    def describe(name):
        probe = Probe(folder / name)
        return probe.size, probe.rgb()[0, 8, 8]

    return describe


@pytest.mark.parametrize("command", COMMANDS)
def test_unusual_rates_and_widths_are_drawn(drawn, command):
    assert drawn(command, "fast.mp4").times == pytest.approx([n / 211.222 for n in range(22)], abs=1e-4)
    assert drawn(command, "wide.mp4").size == (8200, 16)


CUTS = {
    "even": ("even.mp4", "out.mp4", (), EVERY),
    "uneven": ("uneven.mp4", "out.mp4", (), UNEVEN),
    "uneven-mkv": ("uneven.mp4", "out.mkv", (), UNEVEN),
    "stride": ("even.mp4", "out.mov", ("--stride", 5), EVERY[::5]),
    "start": ("even.mp4", "out.mp4", ("--start", 1.13, "--end", 2), EVERY[29:50]),
}


@pytest.fixture(scope="module", params=CUTS)
def cut(request, clip, tmp_path_factory):
    source, name, options, numbers = CUTS[request.param]
    place = tmp_path_factory.mktemp("cut")
    run(place, *COPY, clip.with_name(source), "--draw", name, *options)
    return Probe(place / name), numbers


def test_each_frame_is_at_its_own_time(cut):
    copy, numbers = cut
    assert copy.times == pytest.approx([(n - numbers[0]) / RATE for n in numbers], abs=0.001)
    assert copy.numbers() == numbers


def test_it_lasts_to_the_end_of_its_last_frame(cut):
    copy, numbers = cut
    end = numbers[-1] + (numbers[-1] - numbers[-2])
    # The last frame of a variable rate has no length of its own, so it may take up to the mean.
    longest = numbers[-1] + max(end - numbers[-1], (end - numbers[0]) / len(numbers))
    assert (end - numbers[0]) / RATE - 0.002 <= copy.duration <= (longest - numbers[0]) / RATE + 0.002


@pytest.mark.parametrize(
    ("name", "options", "codec"),
    [
        ("out.webm", (), "vp9"),
        ("out.mp4", ("--codec", "hevc"), "hevc"),
        ("out.mkv", ("--codec", "ffv1"), "ffv1"),
        ("out.ts", ("--codec", "hevc"), "hevc"),
    ],
)
def test_the_codec_follows_the_name_and_the_option(fragsight, tmp_path, clip, name, options, codec):
    fragsight(*COPY, clip, "--frames", 5, "--draw", name, *options)
    copy = Probe(tmp_path / name)
    assert (copy.video["codec_name"], len(copy.times)) == (codec, 5)


def test_a_better_quality_is_larger(fragsight, tmp_path, pattern):
    for quality in (5, 45):
        fragsight(*COPY, pattern, "--draw", f"{quality}.mp4", "--quality", quality)
    assert (tmp_path / "5.mp4").stat().st_size > 2 * (tmp_path / "45.mp4").stat().st_size


def test_lossless_keeps_the_planes(fragsight, tmp_path, pattern):
    fragsight(*COMMANDS["people"], pattern, "--draw", "out.mp4", "--lossless")
    assert Probe(tmp_path / "out.mp4").raw("yuv420p") == Probe(pattern).raw("yuv420p")


@pytest.mark.parametrize("options", [(), ("--codec", "ffv1")])
def test_lossless_keeps_rgb_of_an_odd_size(fragsight, tmp_path, options):
    noise = np.random.default_rng(1).integers(0, 256, (2, 67, 65, 3), np.uint8)
    ffmpeg(tmp_path, "-f rawvideo -pix_fmt rgb24 -s 65x67 -i - -c:v png noise.mov", noise.tobytes())
    fragsight(*COPY, "noise.mov", "--draw", "out.mkv", "--lossless", *options)
    np.testing.assert_array_equal(Probe(tmp_path / "out.mkv").rgb(), noise)


def test_it_goes_to_standard_output_as_matroska(fragsight, tmp_path, clip):
    (tmp_path / "piped").write_bytes(fragsight(*COPY, clip, "--draw", "-", "-o", "lines.jsonl").output)
    copy = Probe(tmp_path / "piped")
    assert "matroska" in copy.format["format_name"]
    assert copy.numbers() == EVERY
    assert len((tmp_path / "lines.jsonl").read_text().splitlines()) == len(EVERY)


@pytest.mark.parametrize("name", ["pipe", "out.fifo"])
def test_it_goes_to_a_named_pipe(fragsight, tmp_path, clip, name):
    pipe = tmp_path / name
    os.mkfifo(pipe)
    with ThreadPoolExecutor() as pool:
        reader = os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb")
        os.set_blocking(reader.fileno(), True)
        # While this end is open the reader waits, whether or not the program ever opens the pipe.
        with pipe.open("wb"):
            received = pool.submit(reader.read)
            fragsight(*COPY, clip, "--draw", name)
        with reader:
            (tmp_path / "piped").write_bytes(received.result(PATIENCE))
    assert pipe.is_fifo()
    assert Probe(tmp_path / "piped").numbers() == EVERY


@pytest.mark.parametrize("target", ["out.png", "-"])
def test_a_picture_goes_to_a_name_or_to_standard_output(fragsight, tmp_path, pattern, target):
    output = fragsight(*COPY, pattern.with_suffix(".png"), "--draw", target, "-o", "lines.jsonl").output
    if target == "-":
        (tmp_path / "out.png").write_bytes(output)
    with Image.open(tmp_path / "out.png") as copy, Image.open(pattern.with_suffix(".png")) as source:
        np.testing.assert_array_equal(copy.convert("RGB"), source)


def test_a_file_of_the_user_is_kept(fragsight, tmp_path, clip):
    (tmp_path / "out.mp4").write_text("A holiday")
    for _ in range(2):
        fragsight(*COPY, clip, "--frames", 3, "--draw", "out.mp4")
        assert [file.read_bytes() for file in tmp_path.glob("*.bak*")] == [b"A holiday"]
    assert len(Probe(tmp_path / "out.mp4").times) == 3


@pytest.mark.parametrize(
    ("options", "word"),
    [
        ("--decoder hardware", "hardware"),
        ("--draw out.mp4 --codec h999", "h999"),
        ("--draw out.webm --codec h264", "h264"),
        ("--draw -", "-o"),
        ("--start 2 --end 1", "--end"),
    ],
)
def test_what_cannot_be_done_is_refused_at_once(fragsight, monkeypatch, tmp_path, clip, options, word):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    outcome = fragsight(*COPY, clip, *options.split(), "--device", "0", status=None)
    assert outcome.status > 0
    assert word in outcome.messages
    assert not outcome.output
    assert not list(tmp_path.iterdir())
