"""Spreads fixed blocks of work over threads.

BLAS runs on one thread inside each block, and blocks never depend on the thread count, so every
sum is taken in the same order on 1 core or 80.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import pairwise
from typing import TypeVar

from threadpoolctl import threadpool_limits
from tqdm import tqdm

Item = TypeVar("Item")
Result = TypeVar("Result")

# Worker threads see these defaults, so nested maps run in line and stay quiet.
_threads: ContextVar[int] = ContextVar("threads", default=1)
_progress: ContextVar[str | None] = ContextVar("progress", default=None)


@contextmanager
def using_threads(count: int, progress: str | None = None) -> Iterator[None]:
    """Let `map_blocks` use `count` threads. With a `progress` prefix, slow maps draw a bar."""
    threads_token, progress_token = _threads.set(count), _progress.set(progress)
    try:
        with threadpool_limits(1):
            yield
    finally:
        _threads.reset(threads_token)
        _progress.reset(progress_token)


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def blocks(count: int, most: int) -> list[slice]:
    """Cut range(count) into the fewest near-equal slices of at most `most` items."""
    pieces = max(1, -(-count // most))
    return [slice(*ends) for ends in pairwise(count * piece // pieces for piece in range(pieces + 1))]


def strides(count: int, length: int) -> list[slice]:
    """Cut range(count) into slices of exactly `length` items, and a shorter last one."""
    return [slice(start, min(start + length, count)) for start in range(0, count, length)]


def map_blocks(work: Callable[[Item], Result], items: Iterable[Item], label: str = "") -> Iterator[Result]:
    """Yield `work(item)` in order, holding only a few results at a time."""
    items = list(items)
    return with_progress(_map_ahead(work, items, min(_threads.get(), len(items))), len(items), label)


def with_progress(items: Iterable[Item], count: int, label: str) -> Iterator[Item]:
    """Draws a bar if progress was asked for and the items take over two seconds."""
    prefix = _progress.get()
    if prefix is None or not label:
        return iter(items)
    return iter(tqdm(items, f"{prefix}{label}", count, leave=False, delay=2, mininterval=1))


def for_blocks(work: Callable[[Item], object], items: Iterable[Item], label: str = "") -> None:
    """`map_blocks` for work that writes its own result."""
    deque(map_blocks(work, items, label), maxlen=0)


def _map_ahead(work: Callable[[Item], Result], items: list[Item], threads: int) -> Iterator[Result]:
    if threads <= 1:
        yield from map(work, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        running: deque[Future[Result]] = deque()
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > threads + 1:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
