"""A video is read as a player shows it."""

import struct

import numpy as np
import pytest
from clips import H264, counting, ffmpeg
from program import COPY, mean, run

WEIGHTS = {"smpte170m": (0.299, 0.114), "bt709": (0.2126, 0.0722), "bt2020nc": (0.2627, 0.0593)}
ORANGE = (200, 110, 40)
MATRICES = [(x, 0, 0, y) for x in (1, -1) for y in (1, -1)] + [(0, x, y, 0) for x in (1, -1) for y in (1, -1)]
# The pixel format, its bits, its chroma's steps, the matrix, the range and the size.
COLOURS = [
    (pixels, bits, steps, matrix, span, size)
    for pixels, bits, steps, size in [
        ("yuv420p", 8, (2, 2), (64, 64)),
        ("yuv420p", 8, (2, 2), (65, 67)),
        ("yuv422p", 8, (2, 1), (64, 64)),
        ("yuv444p", 8, (1, 1), (65, 67)),
        ("yuv420p10le", 10, (2, 2), (64, 64)),
        ("yuv444p10le", 10, (1, 1), (64, 64)),
    ]
    for matrix in ("smpte170m", "bt709")
    for span in ("tv", "pc")
]
GREYS = [
    (pixels, bits, span)
    for pixels, bits in [("gray", 8), ("gray10le", 10), ("gray16le", 16)]
    for span in ("unknown", "pc", "tv")
]
# Linear light in BT.709's primaries, where white is 1.
LIGHTS = [(0.02, 0.02, 0.02), (0.18, 0.18, 0.18), (0.7, 0.7, 0.7), (0.5, 0.2, 0.1)]
HIGHLIGHTS = [(1, 1, 1), (2, 2, 2), (4, 4, 4)]
TRANSFERS = ["smpte2084", "arib-std-b67"]


def luma_code(value, bits, span):
    return round((16 + 219 * value) * 2 ** (bits - 8) if span == "tv" else value * (2**bits - 1))


def codes(rgb, bits, matrix, span):
    (red, _, blue), (kr, kb) = rgb, WEIGHTS[matrix]
    luma = np.dot(rgb, (kr, 1 - kr - kb, kb))
    scale = 224 * 2 ** (bits - 8) if span == "tv" else 2**bits - 1
    chromas = (blue - luma) / (2 - 2 * kb), (red - luma) / (2 - 2 * kr)
    return [luma_code(luma, bits, span), *(round(2 ** (bits - 1) + scale * chroma) for chroma in chromas)]


def flat(values, bits, steps=(1, 1), size=(64, 64)):
    chroma = -(-size[0] // steps[0]) * -(-size[1] // steps[1])
    areas = [size[0] * size[1], chroma, chroma][: len(values)]
    return np.repeat(values, areas).astype("u1" if bits == 8 else "<u2").tobytes()


def hdr_signal(light, transfer):
    """As ITU-R BT.2100 and BT.2087 define it, with HLG on a display of 1,000 nits."""
    to_bt2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]])
    nits = 203 * to_bt2020 @ light
    if transfer == "smpte2084":
        power = (nits / 10000) ** (2610 / 16384)
        return ((3424 / 4096 + 2413 / 128 * power) / (1 + 2392 / 128 * power)) ** (2523 / 32)
    luminance = np.dot(nits / 1000, (0.2627, 0.6780, 0.0593))
    scene = nits / 1000 * luminance ** (1 / 1.2 - 1)
    logarithmic = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), logarithmic)


@pytest.fixture(scope="module")
def lines(folder):
    """The lines of each case of colour."""
    cases = {}
    for case in COLOURS:
        pixels, bits, steps, matrix, span, size = case
        data = flat(codes(np.divide(ORANGE, 255), bits, matrix, span), bits, steps, size)
        cases[case] = data, pixels, size, f"-colorspace {matrix} -color_range {span}"
    for case in GREYS:
        pixels, bits, span = case
        cases[case] = flat([luma_code(0.2, bits, span)], bits), pixels, (64, 64), f"-color_range {span}"
    for transfer in TRANSFERS:
        signals = [hdr_signal(light, transfer) for light in LIGHTS + HIGHLIGHTS]
        data = b"".join(flat(codes(signal, 10, "bt2020nc", "tv"), 10, (2, 2)) for signal in signals)
        tags = f"-colorspace bt2020nc -color_primaries bt2020 -color_trc {transfer} -color_range tv"
        cases[transfer] = data, "yuv420p10le", (64, 64), tags
    inputs = outputs = ""
    for n, (data, pixels, (width, height), tags) in enumerate(cases.values()):
        (folder / f"{n}.raw").write_bytes(data)
        # The input has the tags too, or FFmpeg 7 would convert the values to fit them.
        inputs += f" {tags} -f rawvideo -pix_fmt {pixels} -s {width}x{height} -i {n}.raw"
        outputs += f" -map {n} -c:v ffv1 -threads 1 {tags} {n}.mkv"
    ffmpeg(folder, inputs + outputs)
    found = run(folder, *COPY, *(f"{n}.mkv" for n in range(len(cases)))).lines
    return {case: found.of(f"{n}.mkv") for n, case in enumerate(cases)}


@pytest.mark.parametrize("case", COLOURS, ids=lambda case: f"{case[0]}-{case[3]}-{case[4]}-{case[5][0]}")
def test_colours_follow_the_tags(lines, case):
    [line] = lines[case]
    assert (line["width"], line["height"]) == case[-1]
    # Codes of 8 bits are themselves up to a level off.
    assert mean(line) == pytest.approx(ORANGE, abs=1)


@pytest.mark.parametrize("case", GREYS, ids=lambda case: f"{case[0]}-{case[2]}")
def test_grey_has_the_full_range_unless_it_is_tagged(lines, case):
    [line] = lines[case]
    assert mean(line) == pytest.approx([51] * 3, abs=1)


@pytest.mark.parametrize("transfer", TRANSFERS)
@pytest.mark.parametrize("light", LIGHTS, ids=str)
def test_hdr_is_linear_below_the_highlights(lines, transfer, light):
    assert mean(lines[transfer][LIGHTS.index(light)]) == pytest.approx(
        [255 * part ** (1 / 2.4) for part in light], abs=2
    )


@pytest.mark.parametrize("transfer", TRANSFERS)
def test_hdr_highlights_stay_apart(lines, transfer):
    white, brighter, brightest = (mean(line)[1] for line in lines[transfer][len(LIGHTS) :])
    assert 255 * 0.75 ** (1 / 2.4) < white < brighter < brightest


def turned(picture, matrix):
    """The matrix of an MP4 takes (x, y) to (a x + c y, b x + d y)."""
    a, b, c, d = matrix
    return picture[::d, ::a] if a else picture.T[::b, ::c]


@pytest.fixture(scope="module")
def shapes(folder):
    """A picture of blocks, and what is read of it under each tag."""
    picture = np.kron(np.arange(6).reshape(2, 3) * 40 + 20, np.ones((32, 32), int))
    source = "-f rawvideo -pix_fmt gray -s 96x64 -i -"
    ratios = {"plain": "1", "wide": "2", "narrow": "2/3"}
    outputs = " ".join(f"-vf setsar={ratio} -pix_fmt yuv420p -qp 0 {name}.mp4" for name, ratio in ratios.items())
    ffmpeg(folder, f"{source} {outputs}", picture.astype(np.uint8).tobytes())
    names = {"wide": "wide.mp4", "narrow": "narrow.mp4"}
    for n, matrix in enumerate(MATRICES):
        data = bytearray((folder / "plain.mp4").read_bytes())
        a, b, c, d = (value << 16 for value in matrix)
        struct.pack_into(">5i", data, data.index(b"tkhd") + 44, a, b, 0, c, d)
        names[matrix] = f"turned{n}.mp4"
        (folder / names[matrix]).write_bytes(data)
    found = run(folder, *COPY, *names.values(), "--save", "saved", "--npy", "copy").lines
    files = {case: folder / found.of(name)[0]["textures"]["copy"]["npy"] for case, name in names.items()}
    return picture, {case: np.load(file)[..., 1].astype(int) for case, file in files.items()}


@pytest.mark.parametrize("matrix", MATRICES, ids=str)
def test_rotations_and_mirrors_are_applied(shapes, matrix):
    picture, read = shapes
    np.testing.assert_allclose(read[matrix], turned(picture, matrix), atol=1)


@pytest.mark.parametrize(("name", "width"), [("wide", 192), ("narrow", 64)])
def test_pixels_become_square_and_the_height_stays(shapes, name, width):
    picture, read = shapes
    assert read[name].shape == (64, width)
    np.testing.assert_allclose(read[name][16::32, width // 6 :: width // 3], picture[16::32, 16::32], atol=1)


def test_a_turn_or_a_crop_in_the_bitstream_holds_for_every_frame(fragsight, tmp_path):
    tags = {"turned.ts": "display_orientation=insert:rotate=90", "cropped.ts": "crop_left=8"}
    clips = {name: f"{H264} -bsf:v h264_metadata={tag}" for name, tag in tags.items()}
    counting(tmp_path, clips, count=15, size=(96, 64))
    lines = fragsight(*COPY, *clips).lines
    for name, size in (("turned.ts", (64, 96)), ("cropped.ts", (88, 64))):
        assert [(line["width"], line["height"]) for line in lines.of(name)] == [size] * 15, name
