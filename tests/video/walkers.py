"""Clips of coloured squares, which the toy detector finds exactly."""

from pathlib import Path

import numpy as np
from clips import ffmpeg

TOY = Path(__file__).parents[1] / "data/networks/toys/yolox.onnx"
DETECT = ("detect", "--model", TOY, "--names", "red,green,blue")
RED, BLUE = (255, 0, 0), (0, 0, 255)
RATE = 10


def frames_of(count, *walkers):
    """A walker is a colour, and a function that gives its cell of 8 pixels in each frame where it is seen."""
    frames = np.zeros((count, 64, 64, 3), np.uint8)
    for number, frame in enumerate(frames):
        for colour, cell_at in walkers:
            if cell := cell_at(number):
                x, y = cell
                frame[8 * y : 8 * y + 8, 8 * x : 8 * x + 8] = colour
    return frames


def write_clip(folder, name, frames, inputs="", options=""):
    source = f"-f rawvideo -pix_fmt rgb24 -s 64x64 -r {RATE} -i - {inputs}"
    ffmpeg(folder, f"{source} -c:v libx264 -qp 0 -pix_fmt yuv420p {options} {name}", frames.tobytes())
