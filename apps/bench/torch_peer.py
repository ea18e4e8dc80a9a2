"""What fragsight-bench's PyTorch peers share.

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

import torch
from torch import Tensor

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


def cases() -> Iterator[tuple[dict[str, Any], Tensor]]:
    """Each header, and its image on the device by channel, row and column."""
    Path(sys.argv[2]).touch()
    with Path(sys.argv[1]).open("rb") as file:
        while line := file.readline():
            header = json.loads(line)
            pixels = torch.frombuffer(bytearray(file.read(math.prod(header["shape"]))), dtype=torch.uint8)
            yield header, pixels.to(DEVICE).view(header["shape"]).permute(2, 0, 1).contiguous()


def report(case: dict[str, Any], path: str, value: float, subject: str = "", unit: str = "ms", note: str = "") -> None:
    where = f"{torch.__version__} on {torch.cuda.get_device_name() if DEVICE.type == 'cuda' else 'the CPU'}"
    figure = {"work": case["work"], "subject": subject, "path": path, "value": value, "unit": unit}
    with Path(sys.argv[2]).open("a") as file:
        print(json.dumps(figure | {"note": f"{note}  {where}".strip()}), file=file)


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
