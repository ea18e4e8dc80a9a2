"""Measures the viewer's delay and memory, as docs/architecture.md reports them.

usage: FRAGSIGHT=build/fragsight FAKE_CAMERA=build/tests/libfake_camera.so measure.py delay|memory
"""

import os
import re
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from desktop import Camera, Viewer, virtual_screen

ROOT = Path(__file__).resolve().parents[2]
BLUR = ("shader", ROOT / "assets/pipelines/gaussian.glsl")


def delay(screen: str, folder: Path) -> None:
    with closing(Camera(folder, rate=30)):
        for pipeline in (BLUR, ("track",), ("people",)):
            with closing(Viewer(screen, folder, *pipeline, "--camera-size", "320x240", "--frames", 100)) as viewer:
                viewer.process.wait()
                print(f"{pipeline[0]}: {viewer.messages()}", end="")


def memory(screen: str, folder: Path) -> None:
    def report(moment: str) -> None:
        status = Path(f"/proc/{viewer.process.pid}/status").read_text()
        print(f"{moment}: {int(re.findall(r'VmRSS:.*?([0-9]+)', status)[0]) / 1000:.1f} MB", flush=True)

    frames = b"".join(b"FRAME\n" + os.urandom(64 * 48 * 3 // 2) for _ in range(2000))
    (folder / "noise.y4m").write_bytes(b"YUV4MPEG2 W64 H48 F1000:1 Ip C420jpeg\n" + frames)
    with closing(Viewer(screen, folder, *BLUR, "noise.y4m", "--pause", window=(360, 100))) as viewer:
        viewer.attach()
        for lap in range(1, 7):
            viewer.press("space")
            viewer.until(lambda: "paused" not in viewer.title())
            while not viewer.title().endswith("frame 2000"):
                time.sleep(0.2)
            report(f"{2000 * lap} frames")
        keys = {"1": "people", "2": "faces", "3": "limbs", "4": "track", "5": "scenes", "7": "shader"}
        for lap in range(1, 21):
            for key, name in keys.items():
                viewer.press(key)
                viewer.until(lambda name=name: name in viewer.title())  # type: ignore[misc]
            report(f"{len(keys) * lap} switches")


if __name__ == "__main__":
    for variable in ("FRAGSIGHT", "FAKE_CAMERA"):
        os.environ[variable] = str(Path(os.environ[variable]).resolve())
    with virtual_screen() as screen, tempfile.TemporaryDirectory() as folder:
        {"delay": delay, "memory": memory}[sys.argv[1]](screen, Path(folder))
