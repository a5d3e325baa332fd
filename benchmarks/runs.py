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
from patchreid.project import PROJECT
from patchreid.workflow.plan import Plan
from patchreid.workflow.resources import memory_mb


@dataclass
class Run:
    seconds: float
    teraflops: float
    records: dict


def cold_run(title, target, dataset, settings, baseline, cores=2, keep=None):
    """With `keep`, results stay in that folder, which must not hold this dataset's yet."""
    rate = matmul_rate(cores)
    with tempfile.TemporaryDirectory() as scratch, pinned(cores):
        folder = Path(keep or scratch)
        results = folder / "results" / dataset
        if results.exists():
            sys.exit(f"{results} exists, so the run would not be cold.")
        Path(scratch, "settings.json").write_text(json.dumps(settings))
        command = [
            sys.executable,
            "-m",
            "snakemake",
            "-s",
            PROJECT / "Snakefile",
            "--directory",
            folder,
            target,
        ]
        command += ["--cores", str(cores), "--configfile", Path(scratch, "settings.json")]
        start = time.perf_counter()
        done = subprocess.run(
            command, env=os.environ | {"NUMBA_CACHE_DIR": scratch}, capture_output=True, text=True
        )
        seconds = time.perf_counter() - start
        if done.returncode:
            sys.exit(done.stderr)
        records = {
            path.relative_to(results / "records").with_suffix("").as_posix(): json.loads(path.read_text())
            for path in (results / "records").rglob("*.json")
        }
        disk = sum(path.stat().st_size for path in results.rglob("*"))
    peak = max(record["peak_mb"] for record in records.values()) * 2**20
    measured = (
        f"{seconds:.0f} s = {seconds * rate / 1e12:.1f} TFLOP-equivalents at {rate / 1e9:.0f} GFLOP/s; "
        f"largest job {peak / 1e9:.2f} GB, {_worst_share(dataset, settings, records)}; "
        f"{disk / 1e9:.1f} GB of disk"
    )
    show(title, measured, baseline)
    return Run(seconds, seconds * rate / 1e12, records)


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
