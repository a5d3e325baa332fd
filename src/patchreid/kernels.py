"""Compiles numeric loops with Numba on first use."""

import functools
import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered so that they vectorise; infinities and NaN keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}
_first_use = threading.Lock()


def kernel(function: Function) -> Function:
    """Compile `function` without the GIL and cache it on disk.

    Numba is imported at the first call, so jobs that run no kernel do not pay for it. A kernel cannot
    call another kernel (inner functions are fine), so an edit never leaves a stale callee in the cache.
    """

    @functools.cache
    def compiled() -> Callable[..., Any]:
        import numba

        return numba.njit(cache=True, nogil=True, fastmath=_FAST_MATH, error_model="numpy")(function)

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        with _first_use:
            dispatcher = compiled()
        return dispatcher(*arguments)

    return cast(Function, call)
