"""The paper's network over a pyramid in PyTorch, as a peer for fragsight-bench: cuDNN, 16 bits and a CUDA graph.

It ends at the outputs on the device, with no list and no read-back. The weights are random, which costs the same.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from peer_script import median_milliseconds
from torch_peer import DEVICE, cases, report

WINDOW = 32


def prepare(image: Tensor) -> Callable[[], object]:
    precision = torch.float16 if DEVICE.type == "cuda" else torch.float32
    network = nn.Sequential(
        *(nn.Conv2d(1, 8, 5), nn.Tanh(), nn.AvgPool2d(2)),
        *(nn.Conv2d(8, 20, 5), nn.Tanh(), nn.AvgPool2d(2)),
        *(nn.Conv2d(20, 120, 5), nn.Tanh(), nn.Conv2d(120, 9, 1)),
    ).to(DEVICE, precision, memory_format=torch.channels_last)
    frame = image[None].to(precision) / 64 - 2
    sizes = [[round(side / 2 ** (level / 2)) for side in image.shape[1:]] for level in range(24)]

    def run() -> list[Tensor]:
        return [network(functional.interpolate(frame, size, mode="bilinear")) for size in sizes if min(size) >= WINDOW]

    if DEVICE.type != "cuda":
        return run
    run()  # cuDNN chooses its kernels.
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        run()

    def replay() -> object:
        graph.replay()
        torch.cuda.synchronize()
        return run  # Keeps alive the tensors that the graph reads.

    return replay


if __name__ == "__main__":
    torch.backends.cudnn.benchmark = True
    with torch.inference_mode():
        for header, pixels in cases():
            report(header, "PyTorch", median_milliseconds(header["seconds"], prepare(pixels)))
