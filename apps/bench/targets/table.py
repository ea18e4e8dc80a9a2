"""Rows as a Markdown table, padded to read in a terminal too."""

from .rows import Row


def number(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def cells_of(row: Row) -> dict[str, str]:
    return {
        "Work": row.name,
        "Measured": "" if row.value is None else number(row.value) + " " * row.unit[:1].isalpha() + row.unit,
        "Floor": number(row.floor),
        "Reach": number(row.reach),
        "Aim": number(row.aim),
        "Meets": row.verdict,
        "MB": number(row.megabytes and round(row.megabytes)),
        "Peers": "; ".join(f"{name} {number(value)}" for name, value in row.peers.items()),
        "Note": row.note,
    }


def table_of(rows: list[Row]) -> str:
    """Leaves out the columns that no row fills."""
    cells = [cells_of(row) for row in rows]
    columns = [[title, *(line[title] for line in cells)] for title in cells[0] if any(line[title] for line in cells)]
    widths = [max(map(len, column)) for column in columns]
    lines = [
        "| " + " | ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)) + " |"
        for line in zip(*columns, strict=True)
    ]
    lines.insert(1, "|" + "|".join("-" * (width + 2) for width in widths) + "|")
    return "\n".join(lines)
