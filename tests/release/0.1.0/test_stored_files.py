"""Models, shader tests and half-done runs that 0.1.0 wrote, opened by the program."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from common import MODELS, RUNS, STORED, assert_holds, lines, results_in, run, stored_bytes
from PIL import Image


@pytest.mark.parametrize("name", MODELS)
def test_a_model_gives_what_it_gave(name):
    Path("model.safetensors").write_bytes(stored_bytes(f"models/{name}.safetensors"))
    expected = json.loads(stored_bytes("models/results.json"))[name]
    assert expected[0].get("detections") or expected[0]["label"] == "down"
    assert_holds(lines(MODELS[name], "--model model.safetensors"), expected)


def test_a_pipeline_matches_its_goldens():
    report = run("shader test shaders").splitlines()
    passed = [words[2] for words in map(str.split, report) if words[:1] == ["passed"]]
    assert passed == ["default", "sequence", "floats"]


def test_the_goldens_are_really_compared():
    golden = "shaders/everything.golden/sequence/history.2.npy"
    np.save(golden, np.load(golden) + np.float32(0.01))
    assert "FAILED" in run("shader test shaders --case sequence", status=1)


def blank_out(*names):
    """A stamp holds the options as typed, the inputs' paths and the model's checksum, but no time and nothing of the
    inputs' contents. So a run that did these pictures again would now find nothing in them."""
    for name in names:
        Image.new("L", (64, 64)).save(f"photos/{name}.png")


@pytest.mark.parametrize("name", RUNS)
def test_a_killed_run_resumes_and_ends_as_an_unbroken_one(name):
    unbroken = json.loads(stored_bytes(f"runs/{name}.json"))
    Path("out").mkdir()
    run(RUNS[name])
    assert_holds(results_in(Path("out")), unbroken)
    shutil.rmtree("out")

    shutil.copytree(STORED / "runs" / name, "out")
    done = {path: path.stat().st_mtime_ns for path in Path("out").glob("*/[01].*")}
    assert bool(done) == (name in ("yolo", "draw", "shader"))
    blank_out(0, 1)
    run(RUNS[name], "--resume")
    assert not list(Path("out").rglob("*.bak"))
    assert_holds(results_in(Path("out")), unbroken)
    assert {path: path.stat().st_mtime_ns for path in done} == done


def test_a_finished_run_is_left_alone():
    shutil.copytree(STORED / "runs/finished", "out")
    blank_out(0, 1, 2, 3)
    run(RUNS["csv"], "--resume")
    assert Path("out/results.csv").read_bytes() == stored_bytes("runs/finished/results.csv")


def test_a_stamp_still_refuses_other_options_and_another_model():
    shutil.copytree(STORED / "runs/jsonl", "out")
    run(RUNS["jsonl"], "--resume --overlap 0.3", status=2)
    shutil.copy(STORED / "models/signs-paper.safetensors", "signs.safetensors")
    run(RUNS["jsonl"], "--resume", status=2)
    assert Path("out/results.jsonl").read_bytes() == stored_bytes("runs/jsonl/results.jsonl")
