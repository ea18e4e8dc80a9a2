"""The pictures that training starts from."""

import csv
from dataclasses import dataclass
from pathlib import Path

import cv2
import torch
from torch import Tensor

TILE = 64
TILE_FACE = 40
TILES_IN_ROW = 32
BACKGROUND = 256
IMAGE_SUFFIXES = {".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
ANGLES = ("yaw", "pitch", "roll")


class DataError(Exception):
    """The training data cannot be used; the message says why."""


@dataclass
class Faces:
    tiles: Tensor  # 8-bit, N x 1 x TILE x TILE, with the face's box the middle TILE_FACE pixels.
    poses: Tensor  # N x ANGLES, in degrees.


def read_grey(path: Path) -> Tensor:
    pixels = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
    if pixels is None:
        raise DataError(f"{path} cannot be read as an image")
    return torch.from_numpy(pixels)


def read_table(path: Path, columns: tuple[str, ...]) -> list[tuple[int, list[str]]]:
    """The line number and those columns' cells, of each row under the header that is not empty."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeError:
        raise DataError(f"{path} is not UTF-8 text; save it as CSV in UTF-8") from None
    for delimiter in ",;\t":
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        for header in reader:
            names = [cell.strip().lower() for cell in header]
            if not set(columns) <= set(names):
                continue
            rows = [(reader.line_num, [cell.strip() for cell in row] + [""] * len(names)) for row in reader]
            for line, row in rows:
                if any(row[len(names) :]):
                    raise DataError(f"{path}, line {line}: more cells than the header has; quote decimal commas")
            return [(line, [row[names.index(name)] for name in columns]) for line, row in rows if any(row)]
    raise DataError(f"{path} has no header with the columns {', '.join(columns)}")


def number_in(cell: str, place: str, low: float, high: float) -> float:
    try:
        if low <= (number := float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))) <= high:
            return number
    except ValueError:
        pass
    raise DataError(f"{place} is {cell!r}; it must be a number from {low:g} to {high:g}")


def read_faces(folder: Path) -> Faces:
    table = folder / "faces.csv"
    sheets: dict[str, Tensor] = {}
    tiles, poses = [], []
    for line, (sheet, index, *angles) in read_table(table, ("sheet", "index", *ANGLES)):
        place = f"{table}, line {line}"
        tile_number = number_in(index, f"{place}: index", 0, 999_999)
        row, column = divmod(int(tile_number), TILES_IN_ROW)
        pose = [number_in(cell, f"{place}: {name}", -180, 180) for name, cell in zip(ANGLES, angles, strict=True)]
        if sheet not in sheets:
            sheets[sheet] = read_grey(folder / sheet)
        tile = sheets[sheet][TILE * row : TILE * (row + 1), TILE * column : TILE * (column + 1)]
        if not tile_number.is_integer() or tile.shape != (TILE, TILE):
            raise DataError(f"{place}: {sheet} has no tile {index}")
        tiles.append(tile)
        poses.append(pose)
    if not tiles:
        raise DataError(f"{table} lists no faces")
    return Faces(torch.stack(tiles)[:, None], torch.tensor(poses))


def squares_of(image: Tensor) -> list[Tensor]:
    """Squares of BACKGROUND pixels spread over the image, which is first enlarged if it is smaller."""
    scale = max(1, BACKGROUND / min(image.shape))
    size = [max(BACKGROUND, round(scale * side)) for side in image.shape]
    image = torch.from_numpy(cv2.resize(image.numpy(), size[::-1]))
    tops, lefts = (torch.linspace(0, side - BACKGROUND, round(side / BACKGROUND + 0.3)).long() for side in size)
    return [image[top : top + BACKGROUND, left : left + BACKGROUND] for top in tops for left in lefts]


def read_backgrounds(folders: list[Path]) -> list[Tensor]:
    """For each image, in order of name, 8-bit squares: N x 1 x BACKGROUND x BACKGROUND."""
    images = []
    for folder in folders:
        paths = [path for path in sorted(folder.rglob("[!.]*")) if path.suffix.lower() in IMAGE_SUFFIXES]
        if not paths:
            raise DataError(f"{folder} holds no images")
        images += [torch.stack(squares_of(read_grey(path)))[:, None] for path in paths]
    return images
