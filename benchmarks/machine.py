"""The matrix-multiply rate that every ratio is taken against."""

import os
import time
from contextlib import contextmanager

import numpy as np
from threadpoolctl import threadpool_limits


def best_time(work, repeats=3):
    """The shortest of several runs, after one to warm up."""
    work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def matmul_rate(cores):
    """float32 FLOP per second."""
    matrix = np.random.default_rng(0).random((3000, 3000), np.float32)
    with threadpool_limits(cores):
        return 2 * 3000**3 / best_time(lambda: matrix @ matrix)


@contextmanager
def pinned(cores):
    """Keep this thread, and what it starts, on that many cores."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:cores])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def show(what, measured, baseline):
    print(f"| {what} | {measured} | {baseline} |", flush=True)
