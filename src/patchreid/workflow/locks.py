"""Tells the locks of a killed Snakemake from those of a live one."""

import fcntl
import os
from contextlib import suppress
from pathlib import Path

_STATE = Path(".snakemake")


def clear_dead_locks() -> None:
    """Remove Snakemake's locks if no other run is alive here, and count as alive until this process ends."""
    # Where the file system refuses, the locks stay until `snakemake --unlock`.
    with suppress(OSError):
        _STATE.mkdir(exist_ok=True)
        presence = os.open(_STATE / "running", os.O_RDWR | os.O_CREAT, 0o666)
        with suppress(BlockingIOError):
            fcntl.flock(presence, fcntl.LOCK_EX | fcntl.LOCK_NB)
            for lock in (_STATE / "locks").glob("*.lock"):
                lock.unlink()
        fcntl.flock(presence, fcntl.LOCK_SH)
