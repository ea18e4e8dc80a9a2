"""Makes videos whose frames show their own numbers, as a grey level."""

import functools
import os
import shlex
import subprocess

import numpy as np
from program import PATIENCE, mean

# Of the libraries that the program is built with.
FFMPEG_4 = os.environ.get("FRAGSIGHT_FFMPEG", "").startswith("4.")
RATE = 25
COUNT = 75
EVERY = list(range(COUNT))
# The variable-rate clips keep these frames of the others, each at its own time.
UNEVEN = [n for n in EVERY if n < 20 or (n < 50 and n % 5 == 0) or n >= 62]
VARIABLE = "-vf 'select=lt(n\\,20)+lt(n\\,50)*not(mod(n\\,5))+gte(n\\,62)' -fps_mode vfr"
H264 = "-c:v libx264 -preset veryfast -qp 8 -g 10 -bf 2 -x264-params b-adapt=0:scenecut=0"
INTRA = "-c:v libx264 -preset veryfast -qp 8 -g 1"
# It is silent but for a tone that starts at 1.4 s.
BEEP = "-f lavfi -i 'aevalsrc=between(t\\,1.4\\,1.6)*0.8*sin(2*PI*1000*t):s=48000:d=3'"


@functools.cache
def knows_fps_mode():
    """FFmpeg 5.1 gave the option that name."""
    return b"-fps_mode" in subprocess.run(["ffmpeg", "-h", "long"], capture_output=True).stdout


def ffmpeg(folder, words, feed=b""):
    if not knows_fps_mode():
        words = words.replace("-fps_mode", "-vsync")
    command = ["ffmpeg", "-v", "error", "-y", *shlex.split(words)]
    done = subprocess.run(command, cwd=folder, input=feed, capture_output=True, timeout=PATIENCE)
    assert done.returncode == 0, done.stderr
    return done.stdout


def counting(folder, outputs, *, count=COUNT, size=(64, 64), grain=0, inputs=""):
    """Writes each named output with its options. Grain makes the frames large without moving their means."""
    width, height = size
    random = np.random.default_rng(1)
    frames = []
    for number in range(count):
        half = random.integers(-grain, grain + 1, (height // 2, width))
        luma = 40 + 2 * (number % COUNT) + np.vstack([half, -half])
        frames.append(luma.astype(np.uint8).tobytes() + b"\x80" * (width * height // 2))
    source = f"-f rawvideo -pix_fmt yuv420p -s {width}x{height} -r {RATE} -i - {inputs}"
    ffmpeg(folder, " ".join([source, *(f"{options} {name}" for name, options in outputs.items())]), b"".join(frames))


def number_of_luma(luma):
    return round((luma - 40) / 2)


def shown(lines):
    """The numbers in the pictures of these lines."""
    return [number_of_luma(16 + mean(line)[1] * 219 / 255) for line in lines]


def facts(lines):
    """Each line's number, its time, and the number in its picture."""
    return [(line["frame"], round(line["time"], 3), *shown([line])) for line in lines]


def true_facts(numbers=EVERY, start=0, end=np.inf):
    return [(frame, n / RATE, n) for frame, n in enumerate(numbers) if start <= n / RATE < end]
