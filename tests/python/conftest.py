import json
import os
import subprocess
from pathlib import Path

import pytest
from PIL import Image


@pytest.fixture
def fragsight(tmp_path):
    """Runs the program in the test's folder, and gives its standard output."""

    def run(*arguments, status=0):
        done = subprocess.run([os.environ["FRAGSIGHT"], *map(str, arguments)], cwd=tmp_path, capture_output=True)
        assert done.returncode == status, done.stderr
        return done.stdout.decode()

    return run


@pytest.fixture
def results(fragsight):
    """The same, as each input's line by its name."""

    def run(*arguments, status=0):
        lines = map(json.loads, fragsight(*arguments, status=status).splitlines())
        return {Path(line.pop("source")).name: line for line in lines}

    return run


@pytest.fixture
def lean(fragsight):
    return "lean" in fragsight("info")


@pytest.fixture
def footballer():
    """Of odd sides, and few enough colours for a palette."""
    photograph = Image.open(Path(os.environ["FRAGSIGHT_SAMPLE"]).with_name("messi5.jpg"))
    return photograph.resize((227, 141)).quantize(256).convert("RGB")
