"""Cold runs of the workflow: an empty folder, and no compiled kernel."""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from machine import matmul_rate, pinned, show

from patchreid.config import load_config
from patchreid.workflow.plan import Plan
from patchreid.workflow.resources import memory_mb


@dataclass
class Run:
    seconds: float
    teraflops: float
    unchanged_seconds: float
    """Of the same command again."""


def timed_command(*arguments, folder, environment=None):
    """The seconds that `patchreid` takes with these arguments."""
    command = [sys.executable, "-m", "patchreid", *map(str, arguments)]
    start = time.perf_counter()
    done = subprocess.run(
        command, cwd=folder, env=os.environ | (environment or {}), capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(done.stderr)
    return time.perf_counter() - start


def timed_workflow(target, settings, cores, folder, environment=None):
    Path(folder).mkdir(parents=True, exist_ok=True)
    Path(folder, "settings.json").write_text(json.dumps(settings))
    options = "--cores", cores, "--configfile", "settings.json"
    return timed_command("run", target, *options, folder=folder, environment=environment)


def cold_run(title, target, dataset, settings, baseline, cores=2, keep=None):
    """With `keep`, results stay in that folder, which must not hold this dataset's yet."""
    os.sync()  # Or an earlier run's files would be written during this one.
    rate = matmul_rate(cores)
    with tempfile.TemporaryDirectory() as scratch, pinned(cores):
        folder = Path(keep or scratch)
        results = folder / "results" / dataset
        if results.exists():
            sys.exit(f"{results} exists, so the run would not be cold.")
        seconds, again = (
            timed_workflow(target, settings, cores, folder, {"NUMBA_CACHE_DIR": scratch}) for _ in range(2)
        )
        records = {
            path.relative_to(results / "records").with_suffix("").as_posix(): json.loads(path.read_text())
            for path in (results / "records").rglob("*.json")
        }
        disk = sum(path.stat().st_size for path in results.rglob("*"))
    rate = max(rate, matmul_rate(cores))  # A rate that a busy moment lowered would flatter us.
    peak = max(record["peak_mb"] for record in records.values()) * 2**20
    measured = (
        f"{seconds:.0f} s = {seconds * rate / 1e12:.1f} TFLOP-equivalents at {rate / 1e9:.0f} GFLOP/s; "
        f"largest job {peak / 1e9:.2f} GB, {_worst_share(dataset, settings, records)}; "
        f"{disk / 1e9:.1f} GB of disk"
    )
    show(title, measured, baseline)
    return Run(seconds, seconds * rate / 1e12, again)


def _worst_share(dataset, settings, records):
    """The job that came nearest to the memory that its rule declares."""
    jobs, shares = [Plan(load_config(settings), dataset).cmc()], {}
    while jobs:
        job = jobs.pop()
        if job.name not in shares:
            shares[job.name] = (
                records[job.name]["peak_mb"] * 1.049 / memory_mb(job, records[job.name]["threads"])
            )
            jobs += job.needs.values()
    return f"no job over {max(shares.values()):.0%} of its declared memory"
