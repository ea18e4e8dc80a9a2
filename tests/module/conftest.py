import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import cv2
import pytest


@pytest.fixture(scope="session")
def footballer():
    """BGR, with a person and a face, and of odd sides."""
    photograph = cv2.imread(str(Path(os.environ["FRAGSIGHT_SAMPLE"]).with_name("messi5.jpg")))
    image = cv2.resize(photograph, (329, 205), interpolation=cv2.INTER_AREA)
    image.flags.writeable = False
    return image


@pytest.fixture
def program(tmp_path, footballer):
    """Runs `fragsight` in the test's folder, which holds footballer.png, and gives its standard output."""
    cv2.imwrite(str(tmp_path / "footballer.png"), footballer)

    def run(*arguments):
        done = subprocess.run([os.environ["FRAGSIGHT"], *map(str, arguments)], cwd=tmp_path, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.decode()

    return run


@pytest.fixture
def refusal(tmp_path):
    """Runs `fragsight`, which must not start, and gives what it says."""

    def run(*arguments):
        done = subprocess.run([os.environ["FRAGSIGHT"], *map(str, arguments)], cwd=tmp_path, capture_output=True)
        assert (done.returncode, done.stdout) == (2, b""), done.stderr
        return done.stderr.decode()

    return run


@pytest.fixture
def lines(program):
    """The same, parsed."""
    return lambda *arguments: [json.loads(line) for line in program(*arguments).splitlines()]


@pytest.fixture
def script():
    """Runs Python source in a new interpreter, which must end well and silently, and gives the words it printed."""

    def run(source, stdin=b"", **environment):
        preamble = "import os, pickle, sys, threading\nimport numpy as np\nimport fragsight\n"
        preamble += "image = np.random.default_rng(1).integers(0, 256, (136, 72), np.uint8)\n"
        command = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", preamble + textwrap.dedent(source)]
        done = subprocess.run(command, input=stdin, capture_output=True, timeout=120, env=os.environ | environment)
        complaints = [line for line in done.stderr.decode().splitlines() if line and "libEGL warning" not in line]
        assert (done.returncode, complaints) == (0, [])
        return done.stdout.decode().split()

    return run
