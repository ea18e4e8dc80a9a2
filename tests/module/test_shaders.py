"""What users' shaders take and give beyond textures: vectors, further inputs, deep pictures, lists and stages."""

import json
import pickle
from pathlib import Path

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fragsight

CORNERS = Path(__file__).parents[2] / "assets" / "pipelines" / "corners.glsl"
BLANK = np.zeros((2, 3), np.uint8)
COPY = "//!pass copy\n//!input frame\nvec4 pass(ivec2 p) { return read(frame, p); }"


@pytest.fixture
def shader(tmp_path):
    def write(text, name="p.glsl"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


def test_vectors_and_matrices_are_sequences(shader):
    text = "//!param mat2 m = 1\n//!param vec2 v = 0 from 0 to 9\n//!pass a\n"
    file = shader(text + "vec4 pass(ivec2 p) { return vec4(m * v, v); }")
    pipeline = fragsight.ShaderPipeline(file, parameters={"m": np.array([[1, 2], [3, 4]])})
    pipeline.set("v", (1, 2))
    for wrong, cure in [((5, 10), "from 0 to 9"), ((5, 5, 5), "takes 2 numbers"), (5, "takes 2 numbers")]:
        with pytest.raises(fragsight.ArgumentError, match=cure):
            pipeline.set("v", wrong)
    for each in (pipeline, pickle.loads(pickle.dumps(pipeline))):
        assert each(BLANK)["a"][0, 0].tolist() == [5, 11, 1, 2]
    assert [(each.name, each.value) for each in pipeline.declared_parameters()[-2:]] == [("v[0]", 1), ("v[1]", 2)]


def test_a_shadertoy_takes_its_time_its_mouse_and_a_bound_array(shader):
    colour = "vec4(iTime, iMouse.y, texture(iChannel0, p).r, texture(iChannel1, p).r)"
    file = shader(f"void mainImage(out vec4 c, vec2 p) {{ c = {colour}; }}")
    pipeline = fragsight.ShaderPipeline(file, at=1, mouse=(0, 0), channels="rgb")
    pipeline.bind("iChannel1", np.full((1, 1, 3), (13107, 0, 0), np.uint16))
    assert_allclose(pipeline(fragsight.Frame(BLANK, time=2))["image"][0, 0], [3, 1.5, 0, 0.2], atol=1e-6)


def test_lists_and_stages_are_as_their_own_commands_give_them(shader, footballer, lines):
    file = shader("//!stage arms = limbs\n//!set angles = 2\n//!set max_limbs = 3\n//!stage place = scenes")
    (line,) = lines("shader", "run", file, "footballer.png")
    (limbs,) = lines("limbs", "footballer.png", "--angles", 2, "--max", 3)
    (scene,) = lines("scenes", "footballer.png")
    assert (line["textures"], line["stages"]["place"]["label"]) == ({}, scene["label"])
    assert [limb["segment"] for limb in line["stages"]["arms"]] == [limb["segment"] for limb in limbs["detections"]]
    found = fragsight.ShaderPipeline(file)(footballer)
    assert (found["place"].label, [type(limb) for limb in found["arms"]]) == (scene["label"], [fragsight.Limb] * 3)

    corners = fragsight.ShaderPipeline(CORNERS)(footballer)["corners"]
    (line,) = lines("shader", "run", CORNERS, "footballer.png")
    assert len(corners) > 10
    assert [{"point": list(each.point), "score": each.score} for each in corners] == line["stages"]["corners"]


def test_a_list_is_drawn_counted_and_resumed(program, tmp_path, footballer):
    program("shader", "run", CORNERS, "footballer.png", "--draw", "drawn.png", "-o", "whole.jsonl")
    points = json.loads((tmp_path / "whole.jsonl").read_text())["stages"]["corners"]
    drawn = cv2.imread(str(tmp_path / "drawn.png"))
    assert all(tuple(drawn[int(each["point"][1]), int(each["point"][0])]) == (0, 230, 255) for each in points)
    assert (drawn == footballer).mean() > 0.7

    cv2.imwrite(str(tmp_path / "flat.png"), BLANK)
    for inputs in (["footballer.png"], ["footballer.png", "flat.png"]):
        program("shader", "run", CORNERS, *inputs, "-o", "counts.csv", "--resume")
    rows = [row.split(",")[4] for row in (tmp_path / "counts.csv").read_text().splitlines()]
    assert rows == ["corners_count", str(len(points)), "0"]


@pytest.mark.parametrize(
    ("name", "dtype", "channels"),
    [
        ("a.png", np.uint16, 1),
        ("a.png", np.uint16, 4),
        ("a.png", np.uint8, 4),
        ("a.tiff", np.uint8, 4),
        ("a.tiff", np.float32, 4),
        ("a.pfm", np.float32, 3),
        ("a.npy", np.uint16, 4),
        ("a.npy", np.float64, 3),
    ],
)
def test_a_picture_arrives_with_its_depth_and_alpha(shader, program, tmp_path, name, dtype, channels):
    white = np.iinfo(dtype).max if np.issubdtype(dtype, np.integer) else 1
    stored = (np.random.default_rng(1).random((5, 7, channels)) * (white if white > 1 else 20)).astype(dtype)
    rgb = stored[..., [0, 0, 0]] if channels == 1 else stored[..., [2, 1, 0, 3][:channels]]
    if name.endswith(".npy"):
        np.save(tmp_path / name, rgb)
    else:
        assert cv2.imwrite(str(tmp_path / name), stored)
    program("shader", "run", shader(COPY), name, "--save", "out", "--npy", "copy", "--draw", "drawn")
    copy = np.load(tmp_path / "out" / f"{name}.copy.npy")
    assert_allclose(copy[..., : rgb.shape[2]], rgb / white, rtol=1e-6)
    assert channels == 4 or (copy[..., 3] == 1).all()


def test_a_tiff_of_logarithms_arrives_as_floats(shader, lines, tmp_path):
    sgi_log = 34676
    cv2.imwrite(
        str(tmp_path / "a.tiff"), np.full((4, 4, 3), (2, 3, 5), np.float32), [cv2.IMWRITE_TIFF_COMPRESSION, sgi_log]
    )
    (line,) = lines("shader", "run", shader(COPY), "a.tiff")
    # The encoding has 8 bits for each of a colour's two coordinates.
    assert_allclose(line["textures"]["copy"]["mean"], [5, 3, 2, 1], rtol=0.03)


def test_a_shader_without_a_picture_takes_a_size(shader, lines, refusal, tmp_path):
    text = "uniform float u_time, u_frame;\nuniform vec2 u_mouse;\nuniform vec3 tint;\n"
    file = shader(text + "void main() { gl_FragColor = vec4(u_time, u_frame, u_mouse.y, tint.b); }", "glow.frag")
    options = ("--size", "32x16", "--at", 1, "--mouse", "0,5", "--set", "tint=0,0,0.5")
    (still,) = lines("shader", "run", file, *options, "--save", "out")
    assert still["textures"]["image"]["mean"] == [1, 0, 10.5, 0.5]
    assert_array_equal(cv2.imread(str(tmp_path / "out" / "glow.image.png")), np.full((16, 32, 3), (255, 0, 255)))
    film = lines("shader", "run", file, *options, "--end", 0.75, "--fps", 4, "--draw", "film.mp4")
    assert [line["textures"]["image"]["mean"][:2] for line in film] == [[1, 0], [1.25, 1], [1.5, 2]]
    assert cv2.VideoCapture(str(tmp_path / "film.mp4")).get(cv2.CAP_PROP_FRAME_COUNT) == 3
    assert "--size" in refusal("shader", "run", file)
    assert "only one" in refusal("shader", "run", file, "footballer.png", "--size", "8x8")
    assert "takes 3 numbers" in refusal("shader", "run", file, "--size", "8x8", "--set", "tint=1,2")
