"""Files that another library wrote give the result of the plain picture."""

import numpy as np
import pytest
from PIL import Image

PEOPLE = ("people", "in", "--threshold", "-9", "--max", "3", "--scale-step", "1.3")
FINEST_JPEG = {"quality": 100, "subsampling": 0}
# How a camera stores the upright picture, for each EXIF orientation.
STORED = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in").mkdir()
    return tmp_path / "in"


def save_turned(picture, folder, extension, **options):
    for orientation, turn in STORED.items():
        exif = Image.Exif()
        exif[0x112] = orientation
        picture.transpose(turn).save(folder / f"turned{orientation}.{extension}", exif=exif.tobytes(), **options)


def assert_all_equal(lines, folder):
    assert len(lines) == len(list(folder.iterdir()))
    assert len(lines["plain.png"]["detections"]) > 0
    assert {name: line for name, line in lines.items() if line != lines["plain.png"]} == {}


def test_lossless_colour(results, folder, footballer, lean):
    for name in ("plain.png", "UPPER.PNG", "a.bmp", "a.ppm", 'l\'été "x".png'):
        footballer.save(folder / name)
    footballer.save(folder / "really-png.jpg", format="PNG")
    footballer.quantize(256, Image.Quantize.MAXCOVERAGE).save(folder / "palette.png")
    footballer.convert("RGBA").save(folder / "alpha.png")
    if not lean:
        footballer.save(folder / "a.webp", lossless=True)
        footballer.save(folder / "a.tiff", compression="tiff_lzw")
        footballer.convert("CMYK").save(folder / "cmyk.tif")
        save_turned(footballer, folder, "tif")
    save_turned(footballer, folder, "png")
    assert_all_equal(results(*PEOPLE), folder)


def test_lossless_grey(results, folder, footballer, lean):
    grey = footballer.convert("L")
    for name, mode in (("plain.png", "RGB"), ("a.png", "L"), ("alpha.png", "LA"), ("a.pgm", "L"), ("a.bmp", "L")):
        grey.convert(mode).save(folder / name)
    deep = Image.fromarray(np.asarray(grey).astype(np.uint16) * 256 + 127)
    for extension in ("png",) if lean else ("png", "pgm"):
        deep.save(folder / f"16-bit.{extension}")
    assert_all_equal(results(*PEOPLE), folder)


def test_jpeg(results, folder, footballer):
    # Flat grey squares of 8 pixels, which JPEG stores without loss however they are turned.
    squares = footballer.convert("L").resize((29, 18)).resize((232, 144), Image.Resampling.NEAREST).convert("RGB")
    squares.save(folder / "plain.png")
    squares.save(folder / "a.JPEG", **FINEST_JPEG)
    squares.convert("L").save(folder / "grey.jpg", quality=100)
    squares.save(folder / "progressive.jpg", progressive=True, **FINEST_JPEG)
    (folder / "motion-photo.jpg").write_bytes((folder / "a.JPEG").read_bytes() + b"\xff\xda a video")
    save_turned(squares, folder, "jpg", **FINEST_JPEG)
    assert_all_equal(results(*PEOPLE), folder)


def test_cmyk_jpeg_has_its_colours(fragsight, folder, footballer, tmp_path):
    footballer.convert("CMYK").save(folder / "cmyk.jpg", **FINEST_JPEG)
    (folder / "cmyk.jpg").rename(folder / "cmyk.jfif")  # So that its drawing is a PNG.
    fragsight("people", "in", "--threshold", "99", "--draw", "out")
    seen = np.asarray(Image.open(tmp_path / "out/cmyk.jfif.png"), int)
    assert (
        np.abs(seen - np.asarray(footballer)).max() <= 3
    )  # A level each for the inks, the transform and the rounding.


def test_half_a_file_is_an_error(results, folder, footballer):
    for extension in ("jpg", "png", "tif", "webp", "bmp", "ppm"):
        file = folder / f"half.{extension}"
        footballer.save(file)
        file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    (folder / "phone.HEIC").write_bytes(b"\0\0\0\x18ftypheic" + bytes(99))
    assert [name for name, line in results(*PEOPLE, status=1).items() if "error" not in line] == []


def test_what_the_lean_build_would_misread_is_refused(results, folder, lean):
    if not lean:
        pytest.skip("the full build reads it")
    (folder / "16-bit.ppm").write_bytes(b"P6 99 99 65535\n" + bytes(99 * 99 * 6))
    assert "16-bit PNM" in results(*PEOPLE, status=1)["16-bit.ppm"]["error"]


def test_a_panorama_wider_than_any_texture(results, folder, footballer):
    panorama = Image.new("RGB", (40_000, 141), "grey")
    for left in (800, 39_200):
        panorama.paste(footballer, (left, 0))
    panorama.save(folder / "panorama.png")
    near, far = results("people", "in", "--max-size", "96", "--threshold", "-3", "--max", "2")["panorama.png"][
        "detections"
    ]
    assert far["box"][0] - near["box"][0] == pytest.approx(38_400)
    assert far["score"] == near["score"]
