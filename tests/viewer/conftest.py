import os
import subprocess
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
import pytest
from desktop import Camera, Viewer, environment, virtual_screen
from PIL import Image


@pytest.fixture(scope="session")
def screen():
    with virtual_screen() as name:
        yield name


@pytest.fixture
def view(screen, tmp_path):
    """Opens the viewer in the test's folder."""
    with ExitStack() as viewers:
        yield lambda *words, **options: viewers.enter_context(
            closing(Viewer(screen, tmp_path, *words, **options))
        ).attach()


@pytest.fixture
def fragsight(screen, tmp_path):
    """Runs the program to its end."""

    def run(*arguments, status=0, display=screen):
        command = [os.environ["FRAGSIGHT"], *map(str, arguments)]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment(display), capture_output=True, text=True, timeout=90
        )
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture
def camera(tmp_path):
    with closing(Camera(tmp_path)) as device:
        yield device


@pytest.fixture
def photograph(tmp_path):
    """photo.png, a footballer who fills the stage exactly."""
    picture = Image.open(Path(os.environ["FRAGSIGHT_SAMPLE"]).with_name("messi5.jpg")).crop((100, 40, 420, 280))
    picture.save(tmp_path / "photo.png")
    return np.asarray(picture, dtype=int)


@pytest.fixture
def counting_video(tmp_path):
    """count.y4m: twenty frames, of which the Nth from 0 is the grey 10 N + 20."""
    lumas = [round(16 + (10 * frame + 20) * 219 / 255) for frame in range(20)]
    frames = b"".join(b"FRAME\n" + bytes([luma]) * 64 * 48 + b"\x80" * 64 * 24 for luma in lumas)
    (tmp_path / "count.y4m").write_bytes(b"YUV4MPEG2 W64 H48 F2:1 Ip C420jpeg\n" + frames)
    return "count.y4m"


@pytest.fixture
def passthrough(tmp_path):
    (tmp_path / "copy.glsl").write_text(
        "//!version 1\n//!pass copy\n//!input frame\nvec4 pass(ivec2 p) { return read(frame, p); }\n"
    )
    return "shader", "copy.glsl"
