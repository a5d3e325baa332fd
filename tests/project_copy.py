"""Runs Snakemake on a tiny generated dataset, from the checkout or from a copy that may be edited."""

import json
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import psutil

from patchreid.config import merged
from patchreid.datasets.demo import write_demo
from patchreid.project import PROJECT

# Nothing may pass a name through a shell unquoted.
DATASET = "o'neil $set; (a&b)"
SETTINGS = {"trials": 2, "shen": {"projection": {"dimensions": 8}, "boosting": {"max_rounds": 3}}}
_PROJECT_FOLDERS = ("src", "workflow", "profiles", "config")
_PROJECT_FILES = ("Snakefile", "pyproject.toml", "environment.yml", "README.md", ".gitignore")

Role = Literal["snakemake", "fork server", "job"]


def copy_project(target: Path) -> Path:
    """Dates and __pycache__ are kept, so that no kernel is compiled again."""
    for name in _PROJECT_FOLDERS:
        shutil.copytree(PROJECT / name, target / name)
    for name in _PROJECT_FILES:
        shutil.copy2(PROJECT / name, target / name)
    return target


@dataclass(frozen=True)
class Workspace:
    """A working folder with one dataset. Keyword arguments of its runs are settings."""

    folder: Path
    program: tuple[str, ...] = (sys.executable, "-m", "snakemake", "-s", str(PROJECT / "Snakefile"))

    @classmethod
    def create(cls, folder: Path, people: int = 12) -> "Workspace":
        workspace = cls(folder)
        write_demo(workspace.images, people)
        return workspace

    def copy(self, folder: Path) -> "Workspace":
        return replace(self, folder=shutil.copytree(self.folder, folder))

    def using(self, project: Path) -> "Workspace":
        return replace(self, program=(*self.program[:-1], str(project / "Snakefile")))

    @property
    def images(self) -> Path:
        return self.folder / "data" / DATASET

    @property
    def results(self) -> Path:
        return self.folder / "results" / DATASET

    def start(self, *options: str, **settings: Any) -> subprocess.Popen[str]:
        """In a process group of its own, as a shell would start it."""
        (self.folder / "settings.json").write_text(json.dumps(merged(SETTINGS, settings)))
        arguments = [f"results/{DATASET}/cmc.csv", "--configfile", "settings.json", "--cores", "1", *options]
        return subprocess.Popen(
            [*self.program, *arguments],
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            process_group=0,
        )

    def run(self, *options: str, succeeds: bool = True, **settings: Any) -> str:
        """What it printed."""
        process = self.start(*options, **settings)
        output = process.communicate()[0]
        assert (process.returncode == 0) == succeeds, output
        return output

    def planned(self, *options: str, **settings: Any) -> set[str]:
        return jobs_in(self.run("--dry-run", *options, **settings))

    def numbers(self) -> dict[str, bytes]:
        """Every table, and every chunk of scores: on so few people, the tables alone would hide a lot."""
        files = [*self.results.rglob("*.csv"), *self.results.glob("trials/*/scores/*/*.zarr/scores/c/*/*")]
        return {str(path.relative_to(self.results)): path.read_bytes() for path in files}

    def drafts(self) -> list[Path]:
        return list(self.results.rglob(".*.partial-*"))


def jobs_in(output: str) -> set[str]:
    """The jobs that a run announced, such as trials/00/shen_metrics."""
    return set(re.findall(r"^\w+: results/[^/]+/(\S+)\.(?:zarr|csv) \(", output, re.MULTILINE))


def processes(run: subprocess.Popen[str], role: Role) -> list[psutil.Process]:
    with suppress(psutil.NoSuchProcess):
        snakemake = psutil.Process(run.pid)
        servers = [child for child in snakemake.children() if "forkserver" in " ".join(child.cmdline())]
        jobs = [job for server in servers for job in server.children()]
        return {"snakemake": [snakemake], "fork server": servers, "job": jobs}[role]
    return []
