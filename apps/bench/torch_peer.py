"""What fragsight-bench's PyTorch peers share."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor

from peer_script import read_cases, write_figure

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


def cases() -> Iterator[tuple[dict[str, Any], Tensor]]:
    """Each header, and its image on the device by channel, row and column."""
    for header, data in read_cases():
        pixels = torch.frombuffer(data, dtype=torch.uint8)
        yield header, pixels.to(DEVICE).view(header["shape"]).permute(2, 0, 1).contiguous()


def report(case: dict[str, Any], path: str, value: float, subject: str = "", unit: str = "ms", note: str = "") -> None:
    where = f"{torch.__version__} on {torch.cuda.get_device_name() if DEVICE.type == 'cuda' else 'the CPU'}"
    write_figure(case, path, value, subject, unit, f"{note}  {where}".strip())
