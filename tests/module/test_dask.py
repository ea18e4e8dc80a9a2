"""examples/python/dask_folder.py, on a local cluster."""

import json
import os
import runpy
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import fragsight

cv2 = pytest.importorskip("cv2")
psutil = pytest.importorskip("psutil")
distributed = pytest.importorskip("distributed")

EXAMPLE = Path(__file__).parents[2] / "examples/python/dask_folder.py"
PATIENCE = 300  # Seconds. Only a hang takes so long.


def kill_reader(pipe, run, replacement):
    """Waits until one of the run's workers is in the middle of reading `pipe`, and kills it there."""
    with pipe.open("wb"):
        while True:
            for worker in psutil.Process(run.pid).children(recursive=True):
                if any(os.path.realpath(link) == str(pipe) for link in Path(f"/proc/{worker.pid}/fd").iterdir()):
                    replacement.replace(pipe)
                    worker.kill()
                    return worker


def test_two_workers_give_what_one_process_does_though_one_is_killed(tmp_path):
    read, street = cv2.VideoCapture(os.environ["FRAGSIGHT_SAMPLE"]).read()
    assert read
    folder = tmp_path.resolve() / "images"
    (folder / "deeper").mkdir(parents=True)
    expected = {}
    detector = fragsight.PeopleDetector()
    for index in range(12):
        file = folder / ("deeper" if index > 9 else "") / f"{index:02}.png"
        image = street[180:350, 200 + 3 * index : 310 + 3 * index]
        cv2.imwrite(str(file), image)
        expected[str(file)] = [{"box": list(box), "score": score} for box, score in detector(image)]
    assert len(set(map(str, expected.values()))) > 6
    (folder / "03-empty.jpg").touch()
    (folder / "04-text.jpg").write_text("not a picture")
    (folder / "05-gone.png").symlink_to("nothing")
    (folder / "notes.txt").touch()
    pipe = folder / "08.png"
    replacement = pipe.replace(tmp_path / "08.png")
    os.mkfifo(pipe)

    command = [sys.executable, EXAMPLE, folder, "--workers", "2", "--per-task", "2"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as run:
        with ThreadPoolExecutor() as pool:
            killing = pool.submit(kill_reader, pipe, run, replacement)
            try:
                output, messages = run.communicate(timeout=PATIENCE)
            finally:
                run.kill()
                if pipe.is_fifo():  # Lets the other thread go.
                    os.close(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK))
        assert not killing.exception(), messages
    assert not killing.result().is_running()
    assert run.returncode == 1, messages

    lines = [json.loads(line) for line in output.splitlines()]
    assert [line["source"] for line in lines] == sorted(line["source"] for line in lines)
    assert [(line["source"], line["detections"]) for line in lines if "error" not in line] == list(expected.items())
    errors = {Path(line["source"]).name: line["error"] for line in lines if "error" in line}
    assert list(errors) == ["03-empty.jpg", "04-text.jpg", "05-gone.png"]
    assert "No such file" in errors["05-gone.png"]


def test_the_workers_of_a_machine_take_its_devices_in_turn():
    device_for = runpy.run_path(str(EXAMPLE))["device_for"]
    names = ["0", "1", "2", "rack7-0", "rack7-1", "rack7", "tcp://127.0.0.1:40001"]
    assert [device_for(name, [1, 3]) for name in names] == [1, 3, 1, 1, 3, 1, 1]


def test_runs_that_share_a_cluster_keep_their_own_detectors(tmp_path, footballer):
    spread = runpy.run_path(str(EXAMPLE))["spread"]
    files = [tmp_path / "a.png"] * 4
    cv2.imwrite(str(files[0]), footballer[:140, 100:180])
    local = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.Client(**local, scheduler_kwargs={"dashboard": False}) as client:
        lax, strict = (spread(client, fragsight.PeopleDetector(threshold=limit), files, 1) for limit in (-50, 50))
        pairs = list(zip(lax, strict, strict=True))
        assert [(bool(one["detections"]), bool(other["detections"])) for one, other in pairs] == [(True, False)] * 4
        plugins = client.run(lambda dask_worker: list(dask_worker.plugins))
    assert "fragsight" not in str(plugins)
