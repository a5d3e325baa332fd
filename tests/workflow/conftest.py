import shutil

import pytest
from project_copy import Workspace


@pytest.fixture(scope="session")
def undisturbed(tmp_path_factory):
    """The six methods over two trials, on one core. Tests only read it."""
    workspace = Workspace.create(tmp_path_factory.mktemp("undisturbed") / "my $work")
    workspace.run()
    return workspace


@pytest.fixture
def finished(undisturbed, tmp_path):
    return undisturbed.copy(tmp_path / "a copy")


@pytest.fixture
def fresh(finished):
    """The same images, and no results."""
    shutil.rmtree(finished.results)
    shutil.rmtree(finished.folder / ".snakemake")
    return finished
