"""Kills the workflow at random moments, and checks that it still ends with the undisturbed numbers.

python benchmarks/crashes.py [--kills 24] [--seed 0]
"""

import argparse
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import islice
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from project_copy import Role, Workspace, processes

# None is the whole process group, as a terminal or a batch system would signal it.
BLOWS: tuple[tuple[Role | None, signal.Signals], ...] = (
    ("snakemake", signal.SIGKILL),
    ("job", signal.SIGKILL),
    (None, signal.SIGKILL),
    (None, signal.SIGINT),
    ("snakemake", signal.SIGTERM),
    ("fork server", signal.SIGKILL),  # Last, because the run may survive it.
)
CORES = ("--cores", "2")
# A run has 44 jobs, so the kills in one folder reach from the first stage to the last.
MOST_JOBS_PER_KILL = 7


def strike(run: subprocess.Popen[str], role: Role | None, blow: signal.Signals) -> bool:
    """False if the run was over before the signal could matter."""
    if role is None and run.poll() is None:
        os.killpg(run.pid, blow)
    while role and run.poll() is None:
        for process in processes(run, role):
            with suppress(psutil.NoSuchProcess):
                process.send_signal(blow)
                # A job may have finished its work already, so jobs are struck until the run stops.
                if role != "job":
                    return True
        time.sleep(0.02)
    return run.wait(timeout=300) != 0


def finished_jobs(workspace: Workspace) -> set[tuple[Path, bytes]]:
    return {(path, path.read_bytes()) for path in workspace.results.glob("records/**/[!.]*.json")}


def disturb(workspace: Workspace, role: Role | None, blow: signal.Signals, rng: random.Random) -> bool:
    """Start a run, and strike a moment after a random number of its jobs have finished."""
    run = workspace.start(*CORES)
    assert run.stdout
    progress = (line for line in run.stdout if "steps (" in line)
    passed = list(islice(progress, rng.randrange(MOST_JOBS_PER_KILL)))
    time.sleep(rng.uniform(0, 0.3 if passed else 3))
    struck = strike(run, role, blow)
    run.communicate(timeout=300)
    return struck


def main(kills: int, seed: int, scratch: Path) -> bool:
    empty, rng = Workspace.create(scratch / "empty"), random.Random(seed)
    undisturbed = empty.copy(scratch / "undisturbed")
    undisturbed.run(*CORES)
    count, recovered = 0, True
    while count < kills:
        workspace, finished = empty.copy(scratch / f"from-kill-{count}"), set()
        for role, blow in BLOWS:
            if disturb(workspace, role, blow, rng):
                count += 1
                print(f"{count}: {blow.name} to {role or 'all'}, {len(finished_jobs(workspace))} jobs done")
            finished |= finished_jobs(workspace)
            if rng.random() < 0.5:
                shutil.rmtree(workspace.folder / ".snakemake", ignore_errors=True)
        workspace.run(*CORES)
        same, drafts = workspace.numbers() == undisturbed.numbers(), len(workspace.drafts())
        redone = len(finished - finished_jobs(workspace))
        print(f"{'Same' if same else 'DIFFERENT'} numbers, {drafts} drafts left, {redone} jobs redone")
        recovered &= same and not drafts
    return recovered


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=24)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(not main(options.kills, options.seed, Path(folder)))
