"""Runs one job inside a worker process."""

import functools
import importlib
import importlib.metadata
import json
import multiprocessing
import multiprocessing.connection
import os
import platform
import resource
import sys
import threading
import time
import traceback
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from patchreid.errors import PatchreidError
from patchreid.publishing import publishing
from patchreid.runtime import running_on
from patchreid.sources import code_hash
from patchreid.stages.task import Task

_LIBRARIES = ("numpy", "scipy", "numba", "opencv-python-headless", "pillow", "zarr", "snakemake")


@dataclass(frozen=True)
class Order:
    title: str
    stage: str
    sources: tuple[str, ...]
    task: Task
    arguments: dict[str, Any]
    record: Path
    log: Path
    threads: int


def work(order: Order, reply: multiprocessing.connection.Connection) -> None:
    """Reply with None, or with the cause of the failure."""
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    try:
        _run(order)
        reply.send(None)
    except KeyboardInterrupt:
        reply.send("interrupted")
    except (PatchreidError, OSError) as error:
        reply.send(str(error))
    except Exception:
        reply.send(traceback.format_exc())


@functools.cache
def versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for name in ("patchreid", *_LIBRARIES):
        found[name] = next((each.version for each in importlib.metadata.distributions(name=name)), "unknown")
    return found


def _run(order: Order) -> None:
    stage = getattr(importlib.import_module(f"patchreid.stages.{order.stage}"), order.stage)
    if code_hash(*order.sources) != order.task.provenance["code"]:
        raise PatchreidError("its source code was edited after the run began. Run again.")
    provenance = order.task.provenance | {"versions": versions()}
    order.record.unlink(missing_ok=True)
    started = time.perf_counter()
    with ExitStack() as stack:
        drafts = tuple(stack.enter_context(publishing(path)) for path in order.task.outputs)
        with running_on(order.threads, progress=f"{order.title}: "):
            messages = (
                stage(replace(order.task, outputs=drafts, provenance=provenance), **order.arguments) or []
            )
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    usage = {"seconds": time.perf_counter() - started, "cpu_seconds": time.process_time(), "peak_mb": peak}
    for message in messages:
        print(f"{order.title}: {message}", file=sys.stderr)
    order.log.write_text("".join(f"{line}\n" for line in (*messages, json.dumps(usage))), encoding="utf-8")
    with publishing(order.record) as draft:
        draft.write_text(
            json.dumps(provenance | usage | {"threads": order.threads, "messages": messages}, indent=1)
        )


def _exit_with_parent() -> None:
    """A job that outlived a killed Snakemake would race with the next run."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
