import shutil

import pytest

pytest.register_assert_rewrite("common")

from common import INPUTS, STORED  # noqa: E402


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Each test runs in a copy of inputs/, with a stored detector and the stored pipeline."""
    shutil.copytree(INPUTS, tmp_path, dirs_exist_ok=True)
    shutil.copytree(STORED / "shaders", tmp_path / "shaders")
    shutil.copy(STORED / "models/signs.safetensors", tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path
