"""Writes beside a target and renames, so that nobody sees half of a file or store."""

import glob
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def publishing(target: Path) -> Iterator[Path]:
    """Yield a path to write a file or folder to. It replaces `target` if the block succeeds."""
    target.parent.mkdir(parents=True, exist_ok=True)
    prefix = f".{target.name}.partial-"
    for abandoned in target.parent.glob(glob.escape(prefix) + "*"):
        _remove(abandoned)
    draft = target.with_name(prefix + secrets.token_hex(4) + target.suffix)
    replaced = draft.with_name(draft.name + ".old")
    try:
        yield draft
        # A folder cannot be renamed over one that has content.
        if draft.is_dir() and target.exists():
            target.rename(replaced)
        draft.replace(target)
    finally:
        if replaced.exists() and not target.exists():
            replaced.rename(target)
        _remove(draft)
        _remove(replaced)


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
