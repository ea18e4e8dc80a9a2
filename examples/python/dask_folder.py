"""Finds the people in a folder of images on Dask workers, one device each. Prints a line of JSON for each image."""

import argparse
import json
import re
import sys
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from uuid import uuid4

import cv2
import numpy as np
from distributed import Client, KilledWorker, Worker, WorkerPlugin, get_worker

import fragsight

SUFFIXES = {".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
Line = dict[str, Any]


def fastest_devices() -> list[int]:
    """This machine's GPUs, or failing those the software renderer."""
    usable = [device for device in fragsight.list_devices() if not device.problem]
    if not usable:
        raise fragsight.DeviceError("no device can be used here; fragsight.list_devices() says why")
    return [device.index for device in usable if not device.software] or [usable[0].index]


def device_for(worker_name: str, devices: list[int]) -> int:
    """By the number that ends the name. Dask counts a machine's workers from 0, and keeps a name through a restart."""
    number = re.search(r"(?:^|-)(\d+)$", worker_name)
    return devices[int(number[1]) % len(devices) if number else 0]


class DetectorOnEachWorker(WorkerPlugin):
    """Dask pickles this for every worker, also for those that join or restart later."""

    def __init__(self, detector: fragsight.Detector) -> None:
        self.name = f"fragsight-{uuid4()}"  # Runs that share a cluster must not replace one another's.
        self.detector = detector

    def setup(self, worker: Worker) -> None:
        self.detector = self.detector.on_device(device_for(str(worker.name), fastest_devices()))
        self.detector.open()

    def teardown(self, worker: Worker) -> None:
        self.detector.close()


def look_at(detector: fragsight.Detector, file: Path) -> Line:
    try:
        data = np.frombuffer(file.read_bytes(), np.uint8)
        image = cv2.imdecode(data, cv2.IMREAD_COLOR) if data.size else None
        if image is None:
            return {"source": str(file), "error": "not an image, or a damaged one"}
        detections = [{"box": list(box), "score": score} for box, score in detector(image)]
    except (OSError, cv2.error, fragsight.ArgumentError, fragsight.OutOfMemoryError) as error:
        return {"source": str(file), "error": str(error)}
    height, width = image.shape[:2]
    return {"source": str(file), "frame": 0, "width": width, "height": height, "detections": detections}


def look_on_worker(files: list[Path], plugin_name: str) -> list[Line]:
    plugin = get_worker().plugins[plugin_name]
    return [look_at(plugin.detector, file) for file in files]  # type: ignore[attr-defined]


def spread(client: Client, detector: fragsight.Detector, files: list[Path], per_task: int) -> Iterator[Line]:
    """A line for each file, in order. Dask gives a lost worker's tasks to the others."""
    plugin = DetectorOnEachWorker(detector)
    parts = [files[start : start + per_task] for start in range(0, len(files), per_task)]
    try:
        client.register_plugin(plugin)
        waiting = deque(zip(parts, client.map(look_on_worker, parts, plugin_name=plugin.name), strict=True))
        while waiting:
            part, future = waiting.popleft()  # Dropping a future frees its result on the worker.
            try:
                yield from future.result()
            except KilledWorker:
                yield from ({"source": str(file), "error": "its task killed one worker after another"} for file in part)
    finally:
        client.unregister_worker_plugin(plugin.name)


def connect(scheduler: str | None, workers: int | None) -> Client:
    if scheduler:
        return Client(scheduler)
    return Client(
        n_workers=workers or len(fastest_devices()),
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    )


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="every worker must see it at the same path")
    cluster = parser.add_mutually_exclusive_group()
    cluster.add_argument("--scheduler", help="the address of a running cluster")
    cluster.add_argument("--workers", type=positive, help="to start on this machine; by default one for each GPU")
    parser.add_argument("--per-task", type=positive, default=32, help="images in a task (default: 32)")
    options = parser.parse_args()
    files = sorted(file for file in options.folder.absolute().rglob("*") if file.suffix.lower() in SUFFIXES)
    if not files:
        parser.error(f"there are no images in {options.folder}")

    failed = False
    with connect(options.scheduler, options.workers) as client:
        for line in spread(client, fragsight.PeopleDetector(), files, options.per_task):
            print(json.dumps(line))
            failed |= "error" in line
    return int(failed)


if __name__ == "__main__":  # Each local worker imports this file.
    sys.exit(main())
