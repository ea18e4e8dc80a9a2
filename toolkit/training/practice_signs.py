#!/usr/bin/env python3
"""Draws labelled practice pictures of road signs, for docs/guides/train-a-detector.md. Needs only Python itself."""

import argparse
import csv
import math
import random
import struct
import zlib
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

Point = tuple[float, float]
Colour = tuple[int, int, int]
Shape = tuple[Sequence[Point], Colour]  # Convex.
Box = tuple[float, float, float, float]  # Left, top, right, bottom.

WIDTH, HEIGHT = 400, 300
RED, BLUE, WHITE, BLACK, GREY = (200, 30, 35), (20, 75, 170), (240, 240, 235), (25, 25, 25), (120, 122, 125)


def regular(corners: int, radius: float, drop: float = 0) -> list[Point]:
    angles = (2 * math.pi * corner / corners for corner in range(corners))
    return [(radius * math.sin(angle), drop - radius * math.cos(angle)) for angle in angles]


def rectangle(left: float, top: float, right: float, bottom: float) -> list[Point]:
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def arrow(way: int) -> list[Shape]:
    head = [(0.75 * way, 0.0), (0.1 * way, -0.5), (0.1 * way, 0.5)]
    shaft = rectangle(-0.65 * way, -0.15, 0.2 * way, 0.15)
    return [(regular(32, 1), WHITE), (regular(32, 0.93), BLUE), (head, WHITE), (shaft, WHITE)]


# Each about two units wide, its outline first.
SIGNS: dict[str, list[Shape]] = {
    "warning": [
        (regular(3, 1.25, 0.3), RED),
        (regular(3, 0.85, 0.3), WHITE),
        (rectangle(-0.07, -0.15, 0.07, 0.35), BLACK),
        (regular(8, 0.09, 0.53), BLACK),
    ],
    "no-entry": [(regular(32, 1), RED), (rectangle(-0.7, -0.17, 0.7, 0.17), WHITE)],
    "turn-left": arrow(-1),
    "turn-right": arrow(1),
}


def placed(points: Sequence[Point], centre: Point, size: Point, turn: float) -> list[Point]:
    cos, sin = math.cos(turn), math.sin(turn)
    stretched = ((x * size[0], y * size[1]) for x, y in points)
    return [(centre[0] + x * cos - y * sin, centre[1] + x * sin + y * cos) for x, y in stretched]


def street(chance: random.Random) -> list[Shape]:
    """Sky, ground, houses, and clutter in the signs' own colours and shapes."""

    def any_colour() -> Colour:
        return chance.randrange(30, 230), chance.randrange(30, 230), chance.randrange(30, 230)

    horizon = chance.uniform(0.5, 0.8) * HEIGHT
    shapes: list[Shape] = [
        (rectangle(0, 0, WIDTH, HEIGHT), (160, 195, 230)),
        (rectangle(0, horizon, WIDTH, HEIGHT), GREY),
    ]
    for _ in range(5):
        left, top, width = chance.randrange(-40, WIDTH), chance.randrange(int(horizon) - 30), chance.randrange(50, 130)
        shapes.append((rectangle(left, top, left + width, horizon), any_colour()))
        glass = any_colour()
        for x in range(left + 7, left + width - 16, 22):
            shapes += [(rectangle(x, y, x + 11, y + 16), glass) for y in range(top + 8, int(horizon) - 20, 30)]
    for _ in range(25):
        centre = chance.uniform(0, WIDTH), chance.uniform(0, HEIGHT)
        radius, turn = chance.uniform(5, 32), chance.choice([0, chance.uniform(0, math.pi)])
        outline = regular(chance.choice([3, 4, 16]), 1)
        for part in chance.choice([[1.0], [1.0, 0.65]]):
            size = part * radius, part * radius * chance.uniform(0.6, 1.1)
            shapes.append((placed(outline, centre, size, turn), chance.choice([RED, BLUE, WHITE, any_colour()])))
    return shapes


def add_signs(shapes: list[Shape], chance: random.Random) -> list[tuple[str, Box]]:
    """Puts up to four side by side, each turned, narrowed and faded a little."""
    labels = []
    lane = WIDTH / 4
    for place in range(4):
        if chance.random() < 0.15:
            continue
        name = chance.choice([*SIGNS, "warning"])
        radius = chance.uniform(20, 43)
        centre = (place + 0.5) * lane + chance.uniform(-1, 1) * (43 - radius), chance.uniform(50, HEIGHT - 70)
        size, turn = (radius * chance.uniform(0.8, 1), radius), chance.gauss(0, 0.07)
        light, haze = chance.uniform(0.45, 0.85), chance.uniform(0, 38)
        shapes.append((rectangle(centre[0] - 2, centre[1], centre[0] + 2, centre[1] + 3.5 * radius), BLACK))
        for points, colour in SIGNS[name]:
            red, green, blue = (int(value * light + haze) for value in colour)
            shapes.append((placed(points, centre, size, turn), (red, green, blue)))
        xs, ys = zip(*placed(SIGNS[name][0][0], centre, size, turn), strict=True)
        labels.append((name, (min(xs), min(ys), max(xs), max(ys))))
    return labels


def fill(pixels: bytearray, points: Sequence[Point], colour: bytes) -> None:
    crossings: dict[int, list[float]] = {}
    for (x1, y1), (x2, y2) in pairwise([*points, points[0]]):
        for y in range(max(math.ceil(min(y1, y2)), 0), min(math.ceil(max(y1, y2)), HEIGHT)):
            crossings.setdefault(y, []).append(x1 + (x2 - x1) * (y - y1) / (y2 - y1))
    for y, xs in crossings.items():
        left, right = max(math.ceil(min(xs)), 0), min(math.ceil(max(xs)), WIDTH)
        if left < right:
            pixels[3 * (y * WIDTH + left) : 3 * (y * WIDTH + right)] = colour * (right - left)


def render(shapes: list[Shape], chance: random.Random) -> bytes:
    """RGB rows: noise, plus two half-bright copies a little apart, which softens the edges.

    No byte can overflow, so whole pictures are added as long integers.
    """
    length = 3 * WIDTH * HEIGHT
    total = int.from_bytes(chance.randbytes(length).translate(bytes(value % 12 for value in range(256))), "big")
    for shift in (0.25, 0.75):
        pixels = bytearray(length)
        for points, colour in shapes:
            fill(pixels, [(x - shift, y - shift) for x, y in points], bytes(min(value, 244) // 2 for value in colour))
        total += int.from_bytes(pixels, "big")
    return total.to_bytes(length, "big")


def png(pixels: bytes) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    rows = b"".join(b"\0" + pixels[start : start + 3 * WIDTH] for start in range(0, len(pixels), 3 * WIDTH))
    header = struct.pack(">IIBBBBB", WIDTH, HEIGHT, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows, 1)) + chunk(b"IEND", b"")


def write_set(folder: Path, count: int) -> None:
    """The pictures in the folder, and their boxes beside it."""
    folder.mkdir(parents=True)
    chance = random.Random(folder.name)
    with folder.with_suffix(".csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["image", "class", "xmin", "ymin", "xmax", "ymax"])
        for number in range(1, count + 1):
            image = f"{folder.name}-{number:02}.png"
            shapes = street(chance)
            labels = add_signs(shapes, chance)
            (folder / image).write_bytes(png(render(shapes, chance)))
            table.writerows([[image, name, *map(round, box)] for name, box in labels] or [[image]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new folder, to hold train/, train.csv, test/ and test.csv")
    folder = parser.parse_args().folder
    if folder.exists():
        parser.error(f"{folder} exists already; name a new folder")
    write_set(folder / "train", 50)
    write_set(folder / "test", 20)


if __name__ == "__main__":
    main()
