"""Starts each job in a process of its own, forked from one that has the libraries loaded.

A fresh interpreter costs half a second per job, which is more than most of the jobs take.
"""

import copyreg
import multiprocessing
import os
import threading
from contextlib import suppress
from pathlib import Path

from patchreid.errors import PatchreidError
from patchreid.methods.contract import Feature, Method, PairFeature, Part, Reranking
from patchreid.methods.registry import find_node
from patchreid.project import PACKAGE
from patchreid.workflow.job import Job

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_starting = threading.Lock()

# Nodes hold closures, so they travel by name.
for _kind in (Feature, PairFeature, Part, Method, Reranking):
    copyreg.pickle(_kind, lambda node: (find_node, (node.name,)))


def launch(job: Job, threads: int, log: Path) -> None:
    """Run `job` to its end. A failure raises a PatchreidError with its cause."""
    from patchreid.stages.task import Task  # Zarr is slow to import, and not needed to plan a run.
    from patchreid.workflow.worker import Order, work

    title = f"{job.folder.name}/{job.name}"
    for need in job.needs.values():
        if not need.is_current():
            raise PatchreidError(
                f"{need.outputs[0]} is not what {title} needs. Something changed; run again."
            )
    inputs = {label: need.outputs[0] for label, need in job.needs.items()}
    task = Task(inputs, job.outputs, {"key": job.key, **job.recipe})
    order = Order(title, job.stage, task, job.arguments, job.record, log, threads)

    context = multiprocessing.get_context("forkserver")
    with _starting:
        _prepare_server()
        receiver, sender = context.Pipe(duplex=False)
        worker = context.Process(target=work, args=(order, sender))
        worker.start()
        sender.close()
    try:
        failure = receiver.recv()
    except EOFError:
        failure = "its process was killed, perhaps for lack of memory"
    with _starting:
        worker.join()
    if failure is not None:
        with suppress(OSError):
            log.write_text(f"{failure}\n", encoding="utf-8")
        raise PatchreidError(f"{title} failed: {failure}")


def _prepare_server() -> None:
    multiprocessing.set_forkserver_preload(["patchreid.workflow.warm"])
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"))
    # Workers must run the very source that the keys were computed from.
    paths = [str(PACKAGE.parent), *filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))]
    os.environ["PYTHONPATH"] = os.pathsep.join(dict.fromkeys(paths))
