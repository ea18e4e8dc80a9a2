"""The GPU's bandwidths and rates of arithmetic, as PyTorch's libraries reach them."""

from collections.abc import Callable
from typing import Any

import torch

from peer_script import median_milliseconds
from torch_peer import DEVICE, cases, report

LARGE = 1 << 30
SIDE = 8192


def measure(case: dict[str, Any]) -> None:
    def rate(subject: str, amount: float, unit: str, work: Callable[[], object]) -> None:
        def finished() -> None:
            work()
            torch.cuda.synchronize()

        report(case, "PyTorch", 1000 * amount / median_milliseconds(case["seconds"], finished), subject, unit)

    source, target = (torch.randint(256, [LARGE], dtype=torch.uint8, device=DEVICE) for _ in range(2))
    pinned = source[: LARGE // 16].cpu().pin_memory()
    rate("memory", 2 * LARGE / 1e9, "GB/s", lambda: target.copy_(source))
    rate("upload", len(pinned) / 1e9, "GB/s", lambda: target[: len(pinned)].copy_(pinned))
    rate("download", len(pinned) / 1e9, "GB/s", lambda: pinned.copy_(target[: len(pinned)]))

    def product(subject: str, precision: torch.dtype) -> None:
        matrix = torch.randn(SIDE, SIDE, device=DEVICE, dtype=precision)
        rate(subject, 2 * SIDE**3 / 1e12, "TFLOP/s", lambda: matrix @ matrix)

    product("fp32", torch.float32)
    product("fp16", torch.float16)


if __name__ == "__main__":
    for header, _ in cases():
        if DEVICE.type == "cuda":
            measure(header)
