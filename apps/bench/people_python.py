"""The default people detector through the Python module, for fragsight-bench to set beside the same call from C++."""

from functools import partial

import numpy as np

import fragsight
from peer_script import median_milliseconds, read_cases, write_figure

if __name__ == "__main__":
    for header, data in read_cases():
        image = np.frombuffer(data, np.uint8).reshape(header["shape"])
        with fragsight.PeopleDetector(device=header["device"], executor=header["executor"]) as detector:
            detector(image)  # Compiles and allocates.
            time = median_milliseconds(header["seconds"], partial(detector, image))
        write_figure(header, "from Python", time, "default-colour", "ms", header["executor"])
