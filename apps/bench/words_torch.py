"""The nearest word in PyTorch, as a peer for fragsight-bench: one matrix product and an argmin, a part at a time.

The vectors are random, which costs the same, and are on the device in the precision that is timed.
"""

from collections.abc import Callable

import torch

from peer_script import median_milliseconds
from torch_peer import DEVICE, cases, report

PART = 65536


def prepare(count: int, word_count: int, length: int, precision: torch.dtype) -> Callable[[], object]:
    vectors, words = (torch.rand(rows, length, device=DEVICE, dtype=precision) for rows in (count, word_count))
    norms = words.square().sum(1)
    doubled = (-2 * words).T

    def run() -> object:
        return torch.cat([torch.addmm(norms, part, doubled).argmin(1) for part in vectors.split(PART)])[-1].item()

    return run


if __name__ == "__main__":
    with torch.inference_mode():
        for header, _ in cases():
            for kind in (torch.float16, torch.float32) if DEVICE.type == "cuda" else (torch.float32,):
                work = prepare(header["vectors"], header["words"], header["length"], kind)
                report(header, f"PyTorch fp{8 * kind.itemsize}", median_milliseconds(header["seconds"], work))
