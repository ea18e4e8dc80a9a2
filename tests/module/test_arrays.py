"""Arrays in and out, against NumPy."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import fragsight

RANDOM = np.random.default_rng(1)
COLOUR = RANDOM.integers(0, 256, (21, 30, 4), np.uint8)
VIEWS = {
    "whole": lambda a: a,
    "without alpha": lambda a: a[..., :3],
    "packed": lambda a: a[..., :3].copy(),
    "cropped": lambda a: a[3:17, 5:22],
    "every other row": lambda a: a[::2],
    "every third column": lambda a: a[:, ::3],
    "upside down": lambda a: a[::-1],
    "all reversed": lambda a: a[::-1, ::-1, ::-1],
    "transposed": lambda a: a.transpose(1, 0, 2),
    "by columns": np.asfortranarray,
    "one channel": lambda a: a[..., 1],
    "one channel kept": lambda a: a[..., 1:2],
    "grey crop": lambda a: a[..., 0].copy()[2:9, 1:8],
    "one row": lambda a: a[4][None],
    "broadcast": lambda a: np.broadcast_to(a[0], a.shape),
    "swapped bytes": lambda a: a.astype(a.dtype.newbyteorder()),
    "unaligned": lambda a: np.frombuffer(b"x" + a.tobytes(), a.dtype, offset=1).reshape(a.shape),
}


@pytest.fixture(scope="module")
def copiers(tmp_path_factory):
    file = tmp_path_factory.mktemp("shaders") / "copy.glsl"
    file.write_text("//!version 1\n//!pass copy\n//!input frame\nvec4 pass(ivec2 p) { return read(frame, p); }\n")
    return {order: fragsight.ShaderPipeline(file, channels=order, outputs=["frame"]) for order in ("bgr", "rgb")}


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
@pytest.mark.parametrize("order", ["bgr", "rgb"])
def test_any_view_reaches_the_device_red_first(copiers, view, dtype, order):
    image = VIEWS[view](COLOUR.astype(dtype))
    before = image.copy()
    channels = np.atleast_3d(image)[..., :3]
    expected = np.broadcast_to(channels if order == "rgb" else channels[..., ::-1], (*image.shape[:2], 3))
    assert_array_equal(copiers[order](image)["frame"][..., :3], expected)
    assert_array_equal(image, before)


def test_results_outlast_later_calls_and_the_pipeline():
    convolver = fragsight.Convolver([[[2]]])
    first = convolver(COLOUR)[0]
    convolver(COLOUR[::-1])
    del convolver
    assert_allclose(first, 2.0 * COLOUR, atol=1e-2)


@pytest.mark.parametrize(
    ("image", "words"),
    [
        (None, "is None; check that it was read"),
        ("photo.jpg", "is a str"),
        ([[1], [2, 3]], "is a list"),
        (np.zeros((9, 9)), "dtype float64; convert it to uint8"),
        (np.zeros((9, 9), np.float32), "dtype float32"),
        (np.zeros((9, 9), bool), "dtype bool"),
        (np.zeros(9, np.uint8), r"shape \(9,\)"),
        (np.zeros((9, 9, 2), np.uint8), r"shape \(9, 9, 2\)"),
        (np.zeros((3, 9, 9), np.uint8), r"shape \(3, 9, 9\)"),
        (np.zeros((1, 9, 9, 3), np.uint8), r"shape \(1, 9, 9, 3\)"),
        (np.zeros((0, 9, 3), np.uint8), "empty"),
        (np.zeros((9, 0), np.uint8), "empty"),
        (np.zeros((200, 200), np.uint8), "megapixels"),
    ],
)
def test_unfit_images(image, words):
    with pytest.raises(fragsight.ArgumentError, match=words):
        fragsight.PeopleDetector(channels="rgb", max_megapixels=0.01)(image)


def convolved(image, kernel, mode):
    height, width = kernel.shape
    padded = np.pad(image.astype(float), [((side - 1) // 2, side // 2) for side in (height, width)], mode)
    return np.einsum("yxji,ji->yx", np.lib.stride_tricks.sliding_window_view(padded, kernel.shape), kernel[::-1, ::-1])


@pytest.mark.parametrize(("border", "mode"), [("reflect", "reflect"), ("replicate", "edge"), ("zero", "constant")])
def test_convolution(border, mode):
    kernels = [RANDOM.normal(size=(5, 3)), RANDOM.normal(size=(2, 6))]
    convolver = fragsight.Convolver(kernels, border=border)
    images = [COLOUR[..., 0].astype(dtype) for dtype in (np.uint8, np.int16, np.int64, np.float16, np.float64, bool)]
    for image, results in zip(images, convolver.convolve_all(images), strict=True):
        for kernel, result in zip(kernels, results, strict=True):
            assert_allclose(result, convolved(image, kernel, mode), atol=1e-2)
    assert_allclose(convolver(COLOUR[..., :2])[1][..., 1], convolved(COLOUR[..., 1], kernels[1], mode), atol=1e-2)
    with pytest.raises(fragsight.ArgumentError, match="real numbers"):
        convolver(np.zeros((4, 4), complex))


def test_codebook():
    words, vectors = RANDOM.normal(size=(20, 7)), RANDOM.normal(size=(7, 300)).T
    distances = ((vectors[:, None] - words) ** 2).sum(2)
    codebook = fragsight.Codebook(words)
    words[:] = 0
    nearest, squared = codebook(vectors)
    assert_allclose(squared, distances[np.arange(300), nearest], rtol=1e-5)
    assert_allclose(squared, distances.min(1), rtol=2.1e-3)  # CUDA may choose a word 0.1% further.
    with pytest.raises(fragsight.ArgumentError, match="rows, columns"):
        codebook(vectors[0])


def test_k_means():
    truth = np.arange(300) % 3
    points = (50 * np.eye(3, 8)[truth] + RANDOM.normal(size=(300, 8))).astype(np.float32)
    centres, labels, objectives = fragsight.k_means(points[:, :5], 3)
    assert_array_equal(labels, labels[:3][truth])
    assert_allclose(centres, [points[labels == label, :5].mean(0) for label in range(3)], atol=1e-3)
    assert_allclose(objectives[-1], ((points[:, :5] - centres[labels]) ** 2).sum(), rtol=1e-4)


def test_shader_parameters_history_and_mistakes(tmp_path):
    file = tmp_path / "sum.glsl"
    file.write_text(
        "//!version 1\n//!param float gain = 2 from 0 to 9  // Of each frame\n"
        "//!pass total\n//!input frame, previous.total\n//!format r32f\n"
        "vec4 pass(ivec2 p) { return gain * read(frame, p) + float(frameIndex > 0) * read(previous.total, p); }\n"
    )
    image = RANDOM.random((5, 6), np.float32)
    pipeline = fragsight.ShaderPipeline(file, parameters={"gain": 3})
    assert_allclose(pipeline(image)["total"], 3 * image, rtol=1e-6)
    pipeline.set("gain", 4)
    assert_allclose(pipeline(image)["total"], 7 * image, rtol=1e-6)
    pipeline.reset()
    assert_allclose(pipeline(image)["total"], 4 * image, rtol=1e-6)
    with pytest.raises(fragsight.ArgumentError, match="gain"):
        pipeline.set("gain", 10)
    assert pipeline.declared_parameters() == [("gain", "float", 4, 2, 0, 9, "Of each frame")]
    file.write_text(file.read_text().replace("gain * read", "gian * read"))
    with pytest.raises(fragsight.ShaderError, match=r"sum\.glsl:6"):
        fragsight.ShaderPipeline(file).open()


@pytest.mark.parametrize("mode", ["P", "CMYK", "YCbCr"])
def test_pillow_images_that_hold_no_levels_of_light_are_refused(mode):
    image = Image.fromarray(COLOUR[..., :3]).convert(mode)
    with pytest.raises(fragsight.ArgumentError, match=f"mode {mode}; .*RGB"):
        fragsight.PeopleDetector(channels="rgb")(image)


@pytest.mark.parametrize("image", [COLOUR, COLOUR[..., 0]])
def test_one_image_is_not_taken_for_a_batch_of_its_rows(image):
    batch_calls = (
        fragsight.Convolver([np.eye(3)]).convolve_all,
        fragsight.LimbFinder().find_all,
        fragsight.SceneClassifier().classify_all,
    )
    for call in batch_calls:
        with pytest.raises(fragsight.ArgumentError, match="is one image"):
            call(image)


def test_messages_name_the_true_size_and_the_way_to_load_a_model():
    with pytest.raises(fragsight.ArgumentError, match=r"has 0\.04 megapixels"):
        fragsight.PeopleDetector(max_megapixels=0.01)(np.zeros((200, 200), np.uint8))
    with pytest.raises(fragsight.ArgumentError, match=r"HogModel\.load"):
        fragsight.HogModel("people.safetensors")


@pytest.mark.parametrize("side", [20_000, 1_000_000])
def test_a_huge_broadcast_array_is_refused_before_it_is_copied(side):
    image = np.broadcast_to(np.uint8(7), (side, side, 3))
    calls = [fragsight.PeopleDetector(), fragsight.SceneClassifier(), fragsight.Convolver([np.eye(3)]).convolve]
    tracemalloc.start()
    for call in calls if side < 1_000_000 else [*calls, fragsight.Frame]:
        with pytest.raises(fragsight.ArgumentError, match="the limit is"):
            call(image)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6
