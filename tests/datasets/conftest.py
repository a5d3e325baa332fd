from pathlib import Path

import pytest


@pytest.fixture
def touch(tmp_path):
    """Make empty files in a new folder. Reading a dataset decodes nothing, so names are enough."""

    def make(paths, name="own") -> Path:
        for path in paths:
            file = tmp_path / name / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.touch()
        return tmp_path / name

    return make


@pytest.fixture
def listed(touch):
    """Make a folder whose images.csv holds the given (path, identity, camera) rows."""

    def make(rows, name="own") -> Path:
        folder = touch([row[0] for row in rows], name)
        lines = ["path,identity,camera", *(",".join(row) for row in rows)]
        (folder / "images.csv").write_text("\n".join(lines), encoding="utf-8")
        return folder

    return make
