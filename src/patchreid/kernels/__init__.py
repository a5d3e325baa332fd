"""Compiles numeric loops with Numba on first use."""

import fcntl
import functools
import inspect
import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered so that they vectorise; infinities and NaN keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}
# Numba notices edits to a kernel's own file only, so the cache is also named after the vectors' source.
_EDITION = zlib.crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("lane*.py")))))


def kernel(function: Function) -> Function:
    """Compile `function` without the GIL and cache it on disk.

    A kernel cannot call another kernel (inner functions are fine), so an edit never leaves a stale callee
    in the cache. For the same reason it reads nothing from other modules, apart from `lanes`.
    """
    function.__qualname__ += f"_{_EDITION:08x}"
    dispatcher: Any = None
    imported_date = os.stat(inspect.getfile(function)).st_mtime_ns

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        nonlocal dispatcher
        if dispatcher is None:
            dispatcher = _compile(function, arguments, imported_date)
        return dispatcher(*arguments)

    return cast(Function, call)


def _compile(function: Callable[..., Any], arguments: tuple[Any, ...], imported_date: int) -> Any:
    import numba  # Slow to import, and not needed to plan a run.

    import patchreid.kernels.lane_operations  # noqa: F401

    with open(inspect.getfile(function)) as source:
        # Jobs that start together wait for one of them to compile. Where locks are refused, each compiles.
        with suppress(OSError):
            fcntl.flock(source, fcntl.LOCK_EX)
        # Numba would file the code that we imported under the date of a later edit.
        unedited = os.fstat(source.fileno()).st_mtime_ns == imported_date
        dispatcher = numba.njit(cache=unedited, nogil=True, fastmath=_FAST_MATH, error_model="numpy")(
            function
        )
        dispatcher.compile(tuple(map(numba.typeof, arguments)))
    return dispatcher
