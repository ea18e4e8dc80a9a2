"""The benchmark's JSON: 0.1.0's is still read, and what is written now still has its fields."""

import json
import os
import subprocess
import sys
from pathlib import Path

from common import STORED, stored_bytes

# In place of fragsight-bench, it hands over the figures that 0.1.0 measured.
REPLAY = """#!/bin/sh
case " $* " in *" ceilings "*) name=ceilings ;; *) name=people ;; esac
while [ "$1" != --json ]; do shift; done
cp "$FIGURES/$name.json" "$2"
"""


def stored(name):
    return json.loads(stored_bytes(f"benchmark/{name}.json"))


def test_stored_figures_become_rows():
    Path("fragsight-bench").write_text(REPLAY)
    Path("fragsight-bench").chmod(0o755)
    command = (
        "-m targets --build . --sample person.pgm --seconds 0 --device 0 --python none --json out.json --chart c.svg"
    )
    subprocess.run(
        [sys.executable, *command.split()], env=os.environ | {"FIGURES": str(STORED / "benchmark")}, check=True
    )

    now, then, people = json.loads(Path("out.json").read_text()), stored("targets"), stored("people")
    assert now.keys() >= then.keys()
    assert now["version"] >= 1
    assert now["device"] == people["device"]
    assert people in now["runs"].values()
    (old,) = then["speed"]
    (row,) = (row for row in now["speed"] if row["name"] == old["name"])
    assert row.keys() >= old.keys()
    assert (row["unit"], row["path"], row["lower_is_better"]) == (old["unit"], old["path"], True)
    assert row["value"] == next(figure["value"] for figure in people["figures"] if figure["subject"] == "opencv")
    assert row["peers"] == {figure["path"]: figure["value"] for figure in people["figures"] if figure["peer"]}
    assert "<svg" in Path("c.svg").read_text()


def test_new_figures_have_the_same_fields():
    options = (
        "person.pgm --seconds 0 --executor fragment --no-peers --json new.json people --size 96x136 --model opencv"
    )
    subprocess.run([os.environ["FRAGSIGHT_BENCH"], *options.split()], check=True)
    now = json.loads(Path("new.json").read_text())
    assert (type(now["device"]), type(now["software"])) == (str, bool)
    new, old = (next(f for f in run["figures"] if f["subject"] == "opencv") for run in (now, stored("people")))
    assert {key: type(new[key]) for key in old} == {key: type(value) for key, value in old.items()}
    assert (new["work"], new["unit"], new["peer"]) == ("People, 96x136", "ms", False)
