"""Starts each job in a process of its own, forked from one that has the libraries loaded.

A fresh interpreter costs half a second per job, which is more than most of the jobs take.
"""

import copyreg
import json
import multiprocessing
import multiprocessing.forkserver
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from patchreid.errors import PatchreidError
from patchreid.methods.contract import Feature, Method, PairFeature, Part, Reranking
from patchreid.methods.registry import find_node
from patchreid.project import PACKAGE
from patchreid.workflow.job import Job

if TYPE_CHECKING:
    from patchreid.workflow.worker import Order

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_starting = threading.Lock()

# Nodes hold closures, so they travel by name.
for _kind in (Feature, PairFeature, Part, Method, Reranking):
    copyreg.pickle(_kind, lambda node: (find_node, (node.name,)))


def launch(job: Job, threads: int, log: Path) -> None:
    """Run `job` to its end. A failure raises a PatchreidError with its cause."""
    from patchreid.stages.task import Task  # Zarr is slow to import, and not needed to plan a run.
    from patchreid.workflow.worker import Order

    title = f"{job.folder.name}/{job.name}"
    inputs = {label: need.outputs[0] for label, need in job.needs.items()}
    task = Task(inputs, job.outputs, {"key": job.key, **job.recipe})
    order = Order(title, job.stage, job.sources, task, job.arguments, job.record, log, threads)
    failure = next(filter(None, map(_mismatch, job.needs.values())), None) or _in_worker(order)
    if failure is not None:
        with suppress(OSError):
            log.write_text(f"{failure}\n", encoding="utf-8")
        raise PatchreidError(f"{title} failed: {failure}")


def _mismatch(need: Job) -> str | None:
    """What is wrong, if the output on disk is not the one that was planned with."""
    output = need.outputs[0]
    if reason := need.outdated():
        return f"{output} is out of date ({reason}). Run again."
    # Reading the store reports any damage.
    with suppress(OSError, ValueError, KeyError, TypeError):
        if json.loads((output / "zarr.json").read_bytes())["attributes"]["key"] != need.key:
            return f"{output} comes from another run. Delete it and run again to rebuild it."
    return None


def _in_worker(order: "Order") -> str | None:
    """The cause of the failure, or None."""
    from patchreid.workflow.worker import work

    context = multiprocessing.get_context("forkserver")
    try:
        with _starting:
            start_server()
            receiver, sender = context.Pipe(duplex=False)
            with sender, _main_script_hidden():
                worker = context.Process(target=work, args=(order, sender))
                worker.start()
    except (EOFError, OSError) as error:
        return f"its process could not be started ({error})"
    try:
        return receiver.recv()
    except EOFError:
        return "its process was killed, perhaps for lack of memory"
    finally:
        with _starting:
            worker.join()


@contextmanager
def _main_script_hidden() -> Iterator[None]:
    """Otherwise each worker would import Snakemake's main script again."""
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main


def start_server() -> None:
    """Start the process that workers are forked from, unless it is running. This does not wait for it."""
    multiprocessing.set_forkserver_preload(["patchreid.workflow.warm"])
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"))
    # Workers must run the very source that the keys were computed from.
    paths = [str(PACKAGE.parent), *filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))]
    os.environ["PYTHONPATH"] = os.pathsep.join(dict.fromkeys(paths))
    multiprocessing.forkserver.ensure_running()
