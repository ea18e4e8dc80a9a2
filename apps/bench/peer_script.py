"""What the scripts that fragsight-bench runs share.

The first argument is a file that holds, for each case, a line of JSON and then the image's 8-bit pixels. The second is
one to write, with a line of JSON for each figure.
"""

import json
import math
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any


def read_cases() -> Iterator[tuple[dict[str, Any], bytearray]]:
    Path(sys.argv[2]).touch()
    with Path(sys.argv[1]).open("rb") as file:
        while line := file.readline():
            header = json.loads(line)
            yield header, bytearray(file.read(math.prod(header["shape"])))


def write_figure(case: dict[str, Any], path: str, value: float, subject: str, unit: str, note: str) -> None:
    figure = {"work": case["work"], "subject": subject, "path": path, "value": value, "unit": unit, "note": note}
    with Path(sys.argv[2]).open("a") as file:
        print(json.dumps(figure), file=file)


def median_milliseconds(seconds: float, work: Callable[[], object]) -> float:
    """Over `seconds` and at least five calls, after as long unmeasured."""
    for _ in range(2):
        times: list[float] = []
        start = time.perf_counter()
        while time.perf_counter() - start < seconds or len(times) < 5:
            before = time.perf_counter()
            work()
            times.append(1000 * (time.perf_counter() - before))
    return statistics.median(times)
