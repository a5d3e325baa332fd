import pytest
from samples import write_cameras


@pytest.fixture(scope="session")
def campus(tmp_path_factory):
    """24 people, two shots in each of two cameras."""
    return write_cameras(tmp_path_factory.mktemp("data") / "campus", range(24), (0, 6), shots=2)


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
