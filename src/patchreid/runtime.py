"""Keeps every library to the threads that a job or command was given."""

from collections.abc import Iterator
from contextlib import contextmanager

import cv2
import scipy.linalg  # noqa: F401  SciPy has a BLAS of its own, which can be limited only once it is loaded.
import zarr

from patchreid.parallel import available_cores, using_threads


@contextmanager
def running_on(threads: int | None, progress: str | None = None) -> Iterator[None]:
    """Use `threads` threads, or all cores. Our blocks are the only parallel work; kernels start none."""
    count = min(threads or available_cores(), available_cores())
    before = cv2.getNumThreads()
    cv2.setNumThreads(0)
    try:
        with (
            zarr.config.set({"threading.max_workers": count, "async.concurrency": count}),
            using_threads(count, progress),
        ):
            yield
    finally:
        cv2.setNumThreads(before)
