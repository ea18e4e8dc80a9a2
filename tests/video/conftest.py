from contextlib import ExitStack, closing
from functools import partial

import pytest
from program import Running, run
from rtsp_camera import RtspCamera
from web_server import WebServer


@pytest.fixture
def fragsight(tmp_path):
    """Runs the program in the test's folder, to its end."""
    return partial(run, tmp_path)


@pytest.fixture
def start(tmp_path):
    """Starts the program in the test's folder."""
    with ExitStack() as programs:
        yield lambda *arguments: programs.enter_context(closing(Running(tmp_path, *arguments)))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """For what the tests of one file share, since starting a program takes longer than its work."""
    return tmp_path_factory.mktemp("clips")


@pytest.fixture
def web(tmp_path):
    """Serves the test's folder."""
    with closing(WebServer(tmp_path)) as server:
        yield server


@pytest.fixture
def rtsp():
    """Starts a camera."""
    with ExitStack() as cameras:
        yield lambda password=None: cameras.enter_context(closing(RtspCamera(password)))
