"""Makes the manual's pictures of results and intermediate textures, in docs/images.

    PYTHONPATH=build/python python apps/manual/textures.py build/fragsight build/vtest.avi SKIMAGE/data

The last argument is scikit-image's folder of sample pictures, whose credits the pages give. Textures are unpacked as
apps/viewer/shaders/values.glsl does it, from the fragment executor's layouts.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

import fragsight

Array = NDArray[Any]

ROOT = Path(__file__).resolve().parents[2]
SIDE, CAPTION, GAP = 200, 24, 6
MAX_BYTES = 60_000


def save(name: str, panels: dict[str, Array], height: int = SIDE) -> None:
    """Lays BGR or grey pictures side by side, each under its caption."""
    scaled = []
    for picture in panels.values():
        size = (round(picture.shape[1] * height / picture.shape[0]), height)
        resized = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
        scaled.append(Image.fromarray(resized if resized.ndim == 2 else resized[..., ::-1]))
    sheet = Image.new("RGB", (sum(each.width + GAP for each in scaled) - GAP, height + CAPTION), "white")
    left = 0
    for caption, panel in zip(panels, scaled, strict=True):
        sheet.paste(panel, (left, CAPTION))
        ImageDraw.Draw(sheet).text((left + 2, 3), caption, "black", ImageFont.load_default(15))
        left += panel.width + GAP
    path = ROOT / "docs" / "images" / f"{name}.jpg"
    for quality in range(85, 30, -5):
        sheet.save(path, quality=quality, optimize=True)
        if path.stat().st_size <= MAX_BYTES:
            break


def grey(values: Array, low: float = 0, high: float | None = None) -> Array:
    """By default the brightest half per cent is white."""
    top = np.percentile(values, 99.5) if high is None else high
    return np.asarray(np.clip((values - low) / (top - low), 0, 1) * 255, np.uint8)


def heat(values: Array, low: float = 0, high: float | None = None) -> Array:
    return np.asarray(cv2.applyColorMap(grey(values, low, high), cv2.COLORMAP_INFERNO))


def planes(texture: Array, layers: int) -> Array:
    """A texture's layers come one below the other. This puts them side by side in the last axis."""
    return np.concatenate(np.split(texture, layers), axis=2)


def pyramid(texture: Array, layers: int) -> Array:
    """A texel holds eight pixels of a row, and a layer one colour."""
    return np.dstack(np.split(texture.view(np.uint8).reshape(len(texture), -1), layers)[::-1])


def strokes(votes: Array, side: int = 15) -> Array:
    """Draws each cell's histogram of directions as lines that run along the edges."""
    bins = votes.shape[2]
    glyphs = np.zeros((bins, side, side), np.uint8)
    for number, glyph in enumerate(glyphs):
        angle = np.pi * number / bins
        reach = np.array([-np.sin(angle), np.cos(angle)]) * (side // 2)
        start, end = [tuple(np.rint(side // 2 + sign * reach).astype(int).tolist()) for sign in (-1, 1)]
        cv2.line(glyph, start, end, 255, 1, cv2.LINE_AA)
    return grey(np.max([np.kron(votes[..., number], glyph) for number, glyph in enumerate(glyphs)], axis=0))


class Studio:
    """Reads the source pictures, and runs the program in the folder `work`."""

    def __init__(self, program: Path, video: Path, samples: Path, work: Path) -> None:
        self.program, self.video, self.samples, self.work = program, video, samples, work

    def sample(self, name: str) -> Array:
        return np.asarray(cv2.imread(str(self.samples / name)))

    def street(self, number: int) -> Array:
        video = cv2.VideoCapture(str(self.video))
        for _ in range(number):
            video.grab()
        return np.asarray(video.read()[1])

    def run(self, *words: str | Path, status: int = 0) -> None:
        done = subprocess.run([self.program, *words], cwd=self.work, capture_output=True, text=True)
        if done.returncode != status:
            sys.exit(done.stdout + done.stderr)

    def read(self, name: str) -> Array:
        return np.asarray(cv2.imread(str(self.work / name)))

    def drawn(self, image: Array, *command: str | Path) -> Array:
        cv2.imwrite(str(self.work / "in.png"), image)
        self.run(*command, "in.png", "--draw", "drawn.png")
        return self.read("drawn.png")

    def shaded(self, image: Array, pipeline: str) -> Array:
        return self.drawn(image, "shader", "run", ROOT / "assets" / "pipelines" / f"{pipeline}.glsl")


class Pictures(Studio):
    """Each method makes one of the manual's pictures."""

    def results(self) -> None:
        portrait = self.sample("astronaut.png")[:300, 75:375]
        panels = {
            "people": self.drawn(self.street(300)[110:350, 150:450], "people", "--min-size", "64"),
            "faces": self.drawn(portrait, "faces"),
            "faces --redact": fragsight.Redactor(style="pixelate")(portrait, fragsight.FaceDetector()(portrait)),
            "shader run canny.glsl": self.shaded(self.sample("chelsea.png")[:, 90:390], "canny"),
        }
        save("results", panels)

    def detector(self) -> None:
        image = self.street(40)[200:360, 540:700].copy()
        detector = fragsight.PeopleDetector(executor="fragment", scale_step=1.15)
        detector(image)
        atlas = pyramid(detector.texture("pyramid"), 3)
        words = planes(detector.texture("gradients").view(np.uint32), 4)[..., :8]
        gradients = (words >> 16).transpose(1, 0, 2).reshape(words.shape[1], -1)
        votes = planes(detector.texture("histograms"), 8)[:24, :24]
        panels = {
            "pyramid": atlas,
            "gradients": grey(gradients),
            "histograms (first level)": strokes(votes[..., :9] + votes[..., 9:18]),
            "scores": heat(detector.texture("scores"), -5, 1),
            "result": self.drawn(image, "people"),
        }
        save("detector-textures", panels)

    def faces(self) -> None:
        image = self.sample("astronaut.png")[:256, 100:356].copy()
        detector = fragsight.FaceDetector(executor="fragment", cuda="off", min_size=48)
        detector(image)
        first = np.split(detector.texture("layer0").view(np.float16).astype(np.float32), 2)[0]
        panels = {
            "pyramid": pyramid(detector.texture("pyramid"), 1)[..., 0],
            "layer0 (3 of 16 channels)": grey(np.sqrt(first[..., :3])),
            "logits": heat(detector.texture("logits"), -12, 6),
            "result": self.drawn(image, "faces"),
        }
        save("faces-textures", panels, 150)

    def limbs(self) -> None:
        image = self.sample("camera.png")[270:490, 200:420].copy()
        finder = fragsight.LimbFinder(executor="fragment", sizes=[(40, 7)])
        finder(image)
        spectrum = finder.texture("spectrum")
        side = len(spectrum)
        ranks = planes(finder.texture("ranks").view(np.uint16), 3) & 0x7FFF
        panels = {
            "canvas": grey(finder.texture("canvas")[..., 0], high=1),
            "spectrum": heat(np.fft.fftshift(np.log1p(np.hypot(spectrum[..., 0], spectrum[..., 1])))),
            "responses (one mask)": grey(finder.texture("responses")[side : 2 * side, :side], -0.4, 0.4),
            "ranks (best mask)": heat(ranks.max(axis=2)),
            "result": self.drawn(image, "limbs", "--size", "40x7", "--max", "25"),
        }
        save("limbs-textures", panels)

    def keypoint_tracker(self) -> None:
        image = cv2.resize(self.sample("astronaut.png"), (320, 320), interpolation=cv2.INTER_AREA)
        tracker = fragsight.Tracker(method="keypoints", executor="fragment")
        (self.work / "turning").mkdir()
        tracker.add(image, (60, 150, 140, 130))
        for number in range(9):
            turn = cv2.getRotationMatrix2D((160, 160), 4 * number, 1)
            frame = cv2.warpAffine(image, turn, (320, 320), borderMode=cv2.BORDER_REPLICATE)
            cv2.imwrite(str(self.work / "turning" / f"{number}.png"), frame)
            tracker(frame)
        self.run("track", "turning", "--method", "keypoints", "--box", "60,150,140,130", "--draw", "turned")
        marked = cv2.cvtColor(tracker.texture("frame")[:320, :320] // 2, cv2.COLOR_GRAY2BGR)
        for x, y, scale, _ in tracker.texture("keypoints").reshape(-1, 4):
            cv2.circle(marked, (round(x), round(y)), round(scale), (0, 230, 255), 1, cv2.LINE_AA)
        hessians = tracker.texture("hessians")[:, :160, 0]  # Where the filter does not fit, they are 1e30.
        panels = {
            "first frame": self.read("turned/0.png"),
            "integral": heat(tracker.texture("integral")),
            "hessians (first octave)": heat(np.where(hessians < 1e29, hessians, 0)),
            "keypoints (on the frame)": marked,
            "result": self.read("turned/8.png"),
        }
        save("keypoint-tracker-textures", panels)

    def correlation_tracker(self) -> None:
        tracker = fragsight.Tracker(method="correlation", executor="fragment")
        photograph = self.sample("astronaut.png")
        tracker.add(photograph, (182, 90, 84, 84))
        tracker(np.roll(photograph, (6, 10), (0, 1)))
        view = tracker.texture("window_pixels")
        panels = {
            "window_pixels": view[..., 2::-1].copy(),
            "its alpha: colour likelihood": view[..., 3].copy(),
            "window_features (3 of 16)": grey(tracker.texture("window_features")[:, :40, :3]),
            "scores": heat(tracker.texture("scores")[..., 0], high=0.8),
        }
        save("correlation-tracker-textures", panels)

    def scenes(self) -> None:
        image = self.sample("rocket.jpg")
        classifier = fragsight.SceneClassifier(executor="fragment", cuda="off")
        classifier(image)
        gradients = classifier.texture("gradients")
        strength = grey(np.sqrt(gradients >> 5))
        hue = ((gradients & 31) * 180 // 32).astype(np.uint8)
        panels = {
            "frame": classifier.texture("frame"),
            "gradients: strength": strength,
            "gradients: direction as hue": cv2.cvtColor(np.dstack([hue, hue * 0 + 255, strength]), cv2.COLOR_HSV2BGR),
            "result": self.drawn(cv2.resize(image, (400, 267), interpolation=cv2.INTER_AREA), "scenes"),
        }
        save("scenes-textures", panels)

    def shaders(self) -> None:
        cat = self.sample("chelsea.png")[:, 90:390]
        save("shaders", {"input": cat} | {name: self.shaded(cat, name) for name in ("canny", "glow", "equalise")})

    def shader_test(self) -> None:
        """Plants the mistake that the guide does."""
        cat = cv2.resize(self.sample("chelsea.png")[:, 90:390], (101, 101), interpolation=cv2.INTER_AREA)
        cv2.imwrite(str(self.work / "a.png"), cat)
        (self.work / "blur.test").write_text("input a.png\ncase default\n")
        shader = Path(shutil.copy(ROOT / "assets/pipelines/gaussian.glsl", self.work / "blur.glsl"))
        self.run("shader", "test", shader, "--update")
        shader.write_text(shader.read_text().replace("i <= radius", "i < radius"))
        self.run("shader", "test", shader, status=1)
        kinds = ("expected", "actual", "difference")
        save("shader-test", {kind: self.read(f"blur.failures/default/across.0.{kind}.png") for kind in kinds})

    def cameras(self) -> None:
        """Two parts of the sample video stand for two cameras."""
        views = {"door": self.street(40)[130:370, 380:740], "yard": self.street(300)[110:350, 150:510]}
        save("cameras", {name: self.drawn(view, "people", "--min-size", "64") for name, view in views.items()}, 240)

    def signs(self) -> None:
        """Follows the guide to training a detector."""
        subprocess.run([sys.executable, ROOT / "toolkit/training/practice_signs.py", self.work / "signs"], check=True)
        labels = ("--images", "signs/train", "--boxes", "signs/train.csv", "--class", "warning")
        self.run("train", "detector", *labels, "-o", "warning.safetensors")
        self.run("detect", "signs/test", "--model", "warning.safetensors", "--draw", "found")
        found = sorted((self.work / "found").glob("*.png"))[:3]
        save("signs", {path.name: self.read(f"found/{path.name}") for path in found})


def main() -> None:
    names = [name for name in vars(Pictures) if name[0] != "_"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for argument in ("program", "video", "samples"):
        parser.add_argument(argument, type=lambda text: Path(text).resolve())
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    arguments = parser.parse_args()
    for name in arguments.only:
        with tempfile.TemporaryDirectory() as work:
            getattr(Pictures(arguments.program, arguments.video, arguments.samples, Path(work)), name)()


if __name__ == "__main__":
    main()
