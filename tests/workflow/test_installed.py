"""`patchreid run` from an installed package, away from the checkout."""

import subprocess
import sys
from dataclasses import replace

import pytest
from project_copy import copy_project


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *map(str, arguments), "--no-deps"], check=True)


@pytest.fixture
def install(tmp_path, monkeypatch):
    def install(requirement, workspace):
        target = tmp_path / "site packages"
        pip("install", "--no-compile", "--target", target, requirement)
        monkeypatch.setenv("PYTHONPATH", str(target))
        return replace(workspace, program=(str(target / "bin/patchreid"), "run")), target / "patchreid"

    return install


def test_a_wheel_runs_concurrent_jobs_where_it_cannot_write(
    fresh, undisturbed, install, tmp_path, monkeypatch
):
    pip("wheel", "--wheel-dir", tmp_path, copy_project(tmp_path / "project"))
    installed, package = install(next(tmp_path.glob("*.whl")), fresh)
    # Root ignores permissions, but cannot make a folder where a file is.
    for module in list(package.rglob("__init__.py")):
        module.with_name("__pycache__").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)

    assert str(package / "packaged/profiles/default") in installed.run("--cores", "2", methods=["PatMatch"])
    scores = {name: content for name, content in installed.numbers().items() if "patmatch" in name}
    assert len(scores) == 4
    assert scores.items() <= undisturbed.numbers().items()
    assert list((tmp_path / "cache/numba").rglob("*.nbi"))


def test_an_install_from_git_has_the_profile_and_reuses_a_checkouts_results(finished, install, tmp_path):
    project = copy_project(tmp_path / "project")
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for command in (["init"], ["add", "."], ["commit", "--message", "Test"]):
        subprocess.run([*git, *command], cwd=project, check=True, capture_output=True)
    installed, package = install(f"git+{project.as_uri()}", finished)

    output = installed.run("--dry-run", "--profile", "slurm")
    assert str(package / "packaged/workflow/profiles/slurm") in output
    assert "Nothing to be done" in output
