"""ncnn on Vulkan, as a peer for fragsight-bench: from floats in host memory to floats there.

ncnn reads no ONNX. It takes NAME.ncnn.param and NAME.ncnn.bin from beside the model, as `pnnx NAME.onnx` leaves them.
"""

from pathlib import Path

import ncnn
import numpy as np
from numpy.typing import NDArray

from network_peer import cases
from peer_script import median_milliseconds, write_figure


def milliseconds(model: Path, tensor: NDArray[np.float32], seconds: float) -> float | None:
    """None if ncnn cannot load the network."""
    with ncnn.Net() as net:
        net.opt.use_vulkan_compute = ncnn.get_gpu_count() > 0
        stem = model.with_suffix("")
        if net.load_param(f"{stem}.ncnn.param") != 0 or net.load_model(f"{stem}.ncnn.bin") != 0:
            return None

        def run() -> None:
            with net.create_extractor() as extractor:
                extractor.input(net.input_names()[0], ncnn.Mat(tensor[0]))
                for name in net.output_names():
                    extractor.extract(name)

        return median_milliseconds(seconds, run)


if __name__ == "__main__":
    for header, tensor in cases():
        model = Path(header["model"])
        if not model.with_suffix(".ncnn.param").exists():
            print(f"  Skipped ncnn for {model.name}: convert it first, with `pnnx {model}`")
            continue
        time = milliseconds(model, tensor, header["seconds"])
        if time is None:
            print(f"  Skipped ncnn for {model.name}: it cannot load the converted network")
            continue
        note = f"{ncnn.__version__} on {'Vulkan' if ncnn.get_gpu_count() > 0 else 'the CPU'}"
        write_figure(header, "ncnn", time, "one image", "ms", note)
