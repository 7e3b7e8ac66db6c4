import pytest


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    """Gives each test its own default store."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("AKIN_DATA", raising=False)
    monkeypatch.delenv("AKIN_TOKEN", raising=False)
