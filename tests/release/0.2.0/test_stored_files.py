"""Shader tests and half-done runs that 0.2.0 wrote. test_commands.py and test_module.py open its models."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from common import RUNS, STORED, assert_holds, outputs_of, run, walk, write_picture


def test_shaders_of_every_dialect_match_their_goldens():
    assert [line.split()[:1] for line in run("shader test shaders").splitlines()].count(["passed"]) == 4


def test_the_goldens_are_really_compared():
    (golden,) = Path("shaders/toy.golden").rglob("*.1.npy")
    np.save(golden, np.load(golden) + np.float32(0.01))
    assert "FAILED" in run("shader test shaders/toy.frag", status=1)


@pytest.mark.parametrize("name", RUNS)
def test_a_killed_run_resumes_and_ends_as_an_unbroken_one(name):
    shutil.copytree(STORED / "runs" / name, "out", dirs_exist_ok=True)
    # These keep their sizes and times, so only a run that did them again would see that they are now black.
    for index in range(2):
        write_picture(f"walk/{index}.ppm", walk(index) * 0)
    assert_holds(outputs_of(RUNS[name], "--resume"), json.loads((STORED / f"outputs/{name}.json").read_text()))

    # A picture with a new time is done again. Its output is replaced only if the stored list names it as fragsight's.
    (output,) = Path("out").glob("*/2.*")
    before = output.read_bytes()
    write_picture("walk/2.ppm", walk(0))
    Path("walk/2.ppm").touch()
    run(RUNS[name], "--resume")
    assert output.read_bytes() != before
    assert not list(Path("out").rglob("*.bak"))


def test_a_stamp_still_refuses_other_options():
    shutil.copytree(STORED / "runs/draw", "out", dirs_exist_ok=True)
    run(RUNS["draw"], "--resume --classes red", status=2)
    assert Path("out/results.csv").read_bytes() == (STORED / "runs/draw/results.csv").read_bytes()
