import pytest

pytest.register_assert_rewrite("common")

from common import fill_folder  # noqa: E402


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    fill_folder()
