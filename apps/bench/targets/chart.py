"""The speed rows as an SVG: each one's floor, time and fastest peer on a logarithmic axis."""

import math
from html import escape

from .rows import Row

LEFT, WIDTH, TOP, PITCH = 250, 560, 50, 24
MARKS = {
    "floor": '<path d="M0 -7V7" stroke="#555" stroke-width="2"/>',
    "fragsight": '<circle r="5" fill="#0072b2"/>',
    "fastest peer": '<rect x="-4.5" y="-4.5" width="9" height="9" fill="#d55e00"/>',
}


def milliseconds_of(row: Row) -> dict[str, float]:
    values = zip(MARKS, (row.floor, row.value, min(row.peers.values(), default=None)), strict=True)
    return {mark: value if row.unit == "ms" else 1000 / value for mark, value in values if value}


def chart_of(rows: list[Row]) -> str:
    lines = {row.name: milliseconds_of(row) for row in rows if row.value is not None}
    powers = [math.log10(value) for line in lines.values() for value in line.values()]
    first, last = math.floor(min(powers)), math.floor(max(powers)) + 1
    bottom = TOP + PITCH * len(lines)

    def x_of(value: float) -> float:
        return round(LEFT + WIDTH * (math.log10(value) - first) / (last - first), 1)

    def mark(name: str, x: float, y: float) -> str:
        return f'<g transform="translate({x} {y})">{MARKS[name]}</g>'

    parts = ['<rect width="100%" height="100%" fill="white"/>']
    for index, name in enumerate(MARKS):
        x = LEFT + 110 * index
        parts += [mark(name, x, 18), f'<text x="{x + 10}" y="22">{name}</text>']
    for tick in (10.0**power for power in range(first, last + 1)):
        parts.append(f'<path d="M{x_of(tick)} {TOP - 12}V{bottom - 10}" stroke="#ddd"/>')
        parts.append(f'<text x="{x_of(tick)}" y="{bottom + 8}" text-anchor="middle">{tick:g} ms</text>')
    for index, (title, line) in enumerate(lines.items()):
        y = TOP + PITCH * index
        parts.append(f'<text x="{LEFT - 12}" y="{y + 4}" text-anchor="end">{escape(title)}</text>')
        parts.append(f'<path d="M{x_of(min(line.values()))} {y}H{x_of(max(line.values()))}" stroke="#aaa"/>')
        parts += [mark(name, x_of(value), y) for name, value in line.items()]
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="{LEFT + WIDTH + 40}" height="{bottom + 20}"'
    return "\n".join([f'{head} font-family="sans-serif" font-size="13">', *parts, "</svg>\n"])
