"""What the rule files call: each job's inputs, key, threads and resources, and how to run it."""

import fcntl
import functools
import os
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil
from snakemake.exceptions import WorkflowError
from snakemake.io import ancient

from patchreid.config import load_config
from patchreid.errors import PatchreidError
from patchreid.methods.contract import Feature, PairFeature, Part
from patchreid.methods.registry import METHODS, NODES
from patchreid.workflow.job import Job
from patchreid.workflow.launcher import launch
from patchreid.workflow.plan import Plan, requested_methods
from patchreid.workflow.resources import memory_mb, minutes

_STATE = Path(".snakemake")
# Always newer than any output. It is an input of every job, and `ancient` for those that are current.
_OUTDATED = _STATE / "settings-code-or-images"
_MEMORY_SHARE = 0.7


class Pipeline:
    method_pattern = "|".join(method.name.lower() for method in METHODS)
    feature_pattern = "|".join(
        name for name, node in NODES.items() if isinstance(node, Feature | PairFeature)
    )
    part_pattern = "|".join(name for name, node in NODES.items() if isinstance(node, Part))

    def __init__(self, workflow: Any, config: Mapping[str, Any]) -> None:
        self.workflow = workflow
        with _plain_errors():
            self.config = load_config(config)
            requested_methods(self.config)
        self.plan = functools.cache(functools.partial(Plan, self.config))
        if workflow.is_main_process:
            _STATE.mkdir(exist_ok=True)
            _OUTDATED.write_text(str(time.time_ns()))
            self._presence = _clear_dead_locks()
        if workflow.local_exec and "mem_mb" not in workflow.global_resources:
            workflow.register_resource("mem_mb", int(_MEMORY_SHARE * psutil.virtual_memory().total / 1e6))

    def stage(self, name: str) -> "Stage":
        """The stage whose jobs `Plan.<name>` makes from the rule's wildcards."""
        return Stage(self, lambda dataset, **others: getattr(self.plan(dataset), name)(**others))


class Stage:
    def __init__(self, pipeline: Pipeline, find: Callable[..., Job]) -> None:
        self._pipeline, self._find = pipeline, find

    def job(self, wildcards: Any) -> Job:
        with _plain_errors():
            return self._find(**dict(wildcards.items()))

    def inputs(self, wildcards: Any) -> list[Any]:
        job = self.job(wildcards)
        needed = [str(path) for need in job.needs.values() for path in (*need.outputs, need.record)]
        earlier = [ancient(str(path)) for other in job.after for path in other.outputs]
        return [*needed, *earlier, ancient(str(_OUTDATED)) if job.is_current() else str(_OUTDATED)]

    def key(self, wildcards: Any) -> str:
        return self.job(wildcards).key

    def threads(self, wildcards: Any) -> int:
        """Trials run side by side on a core each, unless there are cores to spare."""
        cores = self._pipeline.workflow.resource_settings.cores or os.cpu_count() or 1
        if "trial" not in wildcards.keys():  # noqa: SIM118  Wildcards are a list of values.
            return cores
        return max(1, cores // len(self._pipeline.plan(wildcards.dataset).trials))

    def memory(self, wildcards: Any, attempt: int) -> int:
        return memory_mb(self.job(wildcards)) * attempt

    def runtime(self, wildcards: Any, attempt: int) -> int:
        return minutes(self.job(wildcards)) * attempt

    def run(self, wildcards: Any, threads: int, log: Any) -> None:
        try:
            launch(self.job(wildcards), threads, Path(log[0]))
        except PatchreidError as error:
            raise WorkflowError(str(error)) from None


@contextmanager
def _plain_errors() -> Iterator[None]:
    """Snakemake would bury the message in a traceback, whatever we raised. Nothing has run yet."""
    try:
        yield
    except PatchreidError as error:
        print(f"Error: {error}", file=sys.stderr, flush=True)
        os._exit(1)


def _clear_dead_locks() -> object:
    """Remove the locks of a killed Snakemake. A live one holds the returned file until it ends."""
    presence = open(_STATE / "running", "a+")  # noqa: SIM115
    with suppress(OSError):
        with suppress(BlockingIOError):
            fcntl.flock(presence, fcntl.LOCK_EX | fcntl.LOCK_NB)
            for lock in (_STATE / "locks").glob("*.lock"):
                lock.unlink()
        fcntl.flock(presence, fcntl.LOCK_SH)
    return presence
