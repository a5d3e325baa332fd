"""What the rule files call: each job's inputs, key, threads and resources, and how to run it."""

import atexit
import functools
import gc
import os
import re
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

from patchreid.config import load_config
from patchreid.errors import PatchreidError
from patchreid.methods.contract import Feature, PairFeature, Part
from patchreid.methods.registry import METHODS, NODES
from patchreid.workflow.job import Job
from patchreid.workflow.launcher import launch, start_server
from patchreid.workflow.locks import clear_dead_locks
from patchreid.workflow.plan import Plan, requested_methods, trial_name
from patchreid.workflow.resources import memory_mb, minutes
from patchreid.workflow.terminal import ReportedError, shorten_output

_MEMORY_SHARE = 0.7
_CONTAINER_MEMORY = Path("/sys/fs/cgroup/memory.max")
_CLUSTER_THREADS = 4
# A broken image stops the run before any real work. Ranks keep short the queue that Snakemake examines at
# each step. Scores come last, so that no core waits for the last trial's chain of parts.
_PRIORITIES = {"images": 8, "describe": 7, "compare": 6, "rank": 2, "learn": 1, "score": 0}
_HEAD_START = 3
_NO_RATE_LIMIT = 100  # jobs a second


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
        self.plan = functools.cache(self._plan)
        self._reasons: dict[str, str] = {}
        if not workflow.output_settings.verbose:
            shorten_output(self._reasons)
        if workflow.is_main_process:
            clear_dead_locks()
            workflow.onstart(_handle_sigterm_in_a_thread)
        gc.freeze()  # The libraries' objects would be searched at each collection, and at the exit.

    def stage(self, name: str) -> "Stage":
        """The stage whose jobs `Plan.<name>` makes from the rule's wildcards."""
        return Stage(self, lambda dataset, **others: getattr(self.plan(dataset), name)(**others))

    @property
    def on_cluster(self) -> bool:
        return self.workflow.non_local_exec or self.workflow.remote_exec

    def force_if_outdated(self, job: Job) -> None:
        """What `--forcerun` does. It needs neither Snakemake's metadata nor a trustworthy clock."""
        if reason := job.outdated():
            if not (self._reasons or self.workflow.dryrun or self.on_cluster):
                start_server()  # Its imports overlap with the rest of the planning.
            self.workflow.dag.forcefiles.update(map(str, job.outputs))
            self._reasons[str(job.outputs[0])] = reason

    def _plan(self, dataset: str) -> Plan:
        self._fit_executor()
        # Executors paste wildcards into a shell command, and split them at commas.
        if self.on_cluster and not re.fullmatch(r"[\w.+ -]+", dataset):
            raise PatchreidError(
                f"On a cluster, a dataset's name may hold only letters, digits, spaces and . + - _, "
                f"so {dataset!r} needs another. A symbolic link to its folder will do."
            )
        return Plan(self.config, dataset)

    def _fit_executor(self) -> None:
        """Snakemake chooses the executor only after it has read the Snakefile."""
        workflow = self.workflow
        if workflow.execution_settings is not None:
            # Each job starts its own worker, so a Snakemake per job would only add delay.
            # No profile can say so for the jobs of a cluster group.
            workflow.execution_settings.use_threads = True
        limit = workflow.scheduling_settings and workflow.scheduling_settings.max_jobs_per_timespan
        if not self.on_cluster and limit and limit.max_jobs >= _NO_RATE_LIMIT * limit.timespan:
            # Snakemake's default limit never binds here, but its timers would delay the exit by a second.
            workflow.scheduling_settings.max_jobs_per_timespan = None
        if not self.on_cluster and "mem_mb" not in workflow.global_resources:
            workflow.register_resource("mem_mb", int(_MEMORY_SHARE * _memory_bytes() / 1e6))


class Stage:
    def __init__(self, pipeline: Pipeline, find: Callable[..., Job]) -> None:
        self._pipeline, self._find = pipeline, find

    def job(self, wildcards: Any) -> Job:
        with _plain_errors():
            return self._find(**dict(wildcards.items()))

    def inputs(self, wildcards: Any) -> list[str]:
        job = self.job(wildcards)
        self._pipeline.force_if_outdated(job)
        # None may be `ancient`: when such an input is remade, Snakemake checks no job below it.
        earlier = (*job.needs.values(), *job.after)
        return [str(path) for other in earlier for path in other.outputs]

    def key(self, wildcards: Any) -> str:
        return self.job(wildcards).key

    def threads(self, wildcards: Any) -> int:
        """On one machine, trials share the cores, and so do features while there are trials to fill them."""
        cores = self._pipeline.workflow.resource_settings.cores
        if self._pipeline.on_cluster:
            return cores or _CLUSTER_THREADS
        plan = self._pipeline.plan(wildcards.dataset)
        if wildcards.get("feature"):
            return -(-(cores or 1) // min(len(plan.features), len(plan.trials)))
        return max(1, (cores or 1) // (len(plan.trials) if wildcards.get("trial") else 1))

    def priority(self, wildcards: Any) -> int:
        """The first trial goes ahead, so that the others find its kernels compiled."""
        first = wildcards.get("trial") == trial_name(0)
        return _PRIORITIES[self.job(wildcards).stage] + _HEAD_START * first

    def group(self, wildcards: Any) -> str | None:
        """The cluster job that a step of a trial belongs to."""
        workflow = self._pipeline.workflow
        if workflow.local_exec:
            return None
        name = cluster_group(self._pipeline.plan(wildcards.dataset), wildcards.trial, self.job(wildcards))
        if name:
            # Otherwise each chain of steps that is not connected to the rest would be submitted alone.
            settings = workflow.group_settings
            settings.group_components = {name: sys.maxsize, **settings.group_components}
        return name

    def memory(self, wildcards: Any, threads: int, attempt: int) -> int:
        return memory_mb(self.job(wildcards), threads) * attempt

    def runtime(self, wildcards: Any, attempt: int) -> int:
        return minutes(self.job(wildcards)) * attempt

    def run(self, wildcards: Any, threads: int, log: Any) -> None:
        try:
            launch(self.job(wildcards), threads, Path(log[0]))
        except PatchreidError as error:
            _report(error)
            raise ReportedError(error) from None


def cluster_group(plan: Plan, trial: str, job: Job) -> str | None:
    """A trial is one cluster job, unless it is scored in blocks: then each block is one more."""
    name = f"{plan.name}-{trial}"
    if job.stage == "learn" or len(plan.blocks(trial)) == 1:
        return name
    return None if job.stage == "score" else f"{name}-ranks"


def _handle_sigterm_in_a_thread(log: object) -> None:
    """Snakemake's handler takes a lock, and so hangs if it interrupts the code that holds it."""
    if callable(handler := signal.getsignal(signal.SIGTERM)):
        signal.signal(signal.SIGTERM, lambda *details: threading.Thread(target=handler, args=details).start())


def _memory_bytes() -> int:
    total = psutil.virtual_memory().total
    with suppress(OSError, ValueError):
        return min(total, int(_CONTAINER_MEMORY.read_text()))
    return total


def _report(error: PatchreidError) -> None:
    print(f"Error: {error}", file=sys.stderr, flush=True)


@contextmanager
def _plain_errors() -> Iterator[None]:
    """Snakemake would bury the message in a traceback, whatever we raised. Nothing has run yet."""
    try:
        yield
    except PatchreidError as error:
        _report(error)
        atexit._run_exitfuncs()  # Removes Snakemake's temporary folders.
        os._exit(1)
