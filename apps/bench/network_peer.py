"""What fragsight-bench's peers for networks share."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from peer_script import read_cases


def cases() -> Iterator[tuple[dict[str, Any], NDArray[np.float32]]]:
    """Each header, and its image as the model's input."""
    for header, data in read_cases():
        image = np.frombuffer(data, np.uint8).reshape(header["shape"])[None, ..., : header["channels"]]
        tensor = image if header["channels_last"] else image.transpose(0, 3, 1, 2)
        yield header, np.ascontiguousarray(tensor, np.float32) / np.float32(255)
