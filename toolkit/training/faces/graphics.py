"""Backgrounds of lettering and line art, which people's pictures hold and landscapes lack."""

import random
import string

import cv2
from torch import Tensor

from data import BACKGROUND

FONTS = (cv2.FONT_HERSHEY_SIMPLEX, cv2.FONT_HERSHEY_DUPLEX, cv2.FONT_HERSHEY_TRIPLEX, cv2.FONT_HERSHEY_SCRIPT_COMPLEX)


def write_text(square: Tensor, chance: random.Random) -> None:
    height = chance.randint(8, 48)
    font, ink, thickness = chance.choice(FONTS), chance.choice((0, 0, 255)), chance.randint(1, 1 + height // 7)
    letters = chance.choice((string.ascii_lowercase, string.ascii_uppercase, string.printable[:94])) + "    "
    for baseline in range(height, BACKGROUND + height, round(height * chance.uniform(1, 1.8))):
        text = "".join(chance.choices(letters, k=50))
        cv2.putText(square.numpy(), text, (0, baseline), font, height / 28, ink, thickness, cv2.LINE_AA)


def draw_shapes(square: Tensor, chance: random.Random) -> None:
    reach = chance.randint(8, 60)
    for _ in range(chance.randint(10, 6000 // reach)):
        x, y = chance.randrange(BACKGROUND), chance.randrange(BACKGROUND)
        axes = (chance.randint(1, reach), chance.randint(1, reach))
        ink, thickness = chance.choice((0, chance.randrange(256))), chance.choice((cv2.FILLED, 1, 1, 2, 3))
        if chance.random() < 0.2:
            cv2.rectangle(square.numpy(), (x, y), (x + axes[0], y + axes[1]), ink, thickness)
        else:
            turn, arc = chance.uniform(0, 360), chance.choice((60, 120, 360))
            cv2.ellipse(square.numpy(), (x, y), axes, turn, 0, arc, ink, thickness, cv2.LINE_AA)


def make_graphics(count: int, photographs: Tensor, chance: random.Random) -> Tensor:
    """Squares like `photographs`, drawn on plain grey or on one of those."""
    squares = photographs[[chance.randrange(len(photographs)) for _ in range(count)]]
    for square in squares:
        if chance.random() < 0.7:
            square.fill_(chance.randint(100, 255))
        chance.choice((write_text, draw_shapes))(square[0], chance)
    return squares
