"""ONNX Runtime on all of the CPU's cores, as a peer for fragsight-bench: from floats in host memory to floats there."""

import os
from functools import partial

import onnxruntime

from network_peer import cases
from peer_script import median_milliseconds, write_figure

if __name__ == "__main__":
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = len(os.sched_getaffinity(0))
    note = f"{onnxruntime.__version__} on {options.intra_op_num_threads} CPU threads"
    for header, tensor in cases():
        session = onnxruntime.InferenceSession(header["model"], options, providers=["CPUExecutionProvider"])
        run = partial(session.run, None, {session.get_inputs()[0].name: tensor})
        write_figure(header, "ONNX Runtime", median_milliseconds(header["seconds"], run), "one image", "ms", note)
