"""A hash of a module's source, and of everything in the package that it imports."""

import functools
import hashlib
import re
from pathlib import Path

from patchreid.project import PACKAGE

_IMPORT = re.compile(
    r"^\s*(?:from (patchreid[\w.]*) import (\([^)]*\)|.*)|import (patchreid[\w.]*))", re.MULTILINE
)
# The schema only declares settings. Their values are part of every key.
_NOT_CODE = {"patchreid.settings"}


@functools.cache
def code_hash(*modules: str) -> str:
    digest = hashlib.sha256()
    for module in sorted(imported_by(*modules)):
        digest.update(module.encode() + b"\0" + _source(module).encode() + b"\0")
    return digest.hexdigest()


def imported_by(*modules: str) -> set[str]:
    found: set[str] = set()
    waiting = list(modules)
    while waiting:
        if (module := waiting.pop()) not in found | _NOT_CODE:
            found.add(module)
            waiting += direct_imports(module)
    return found


def file_hash(*paths: Path) -> str:
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in sorted(paths))).hexdigest()


@functools.cache
def direct_imports(module: str) -> list[str]:
    # A pattern is many times faster than parsing, and a test holds the two equal for every module.
    names = []
    for parent, members, plain in _IMPORT.findall(_source(module)):
        names += [parent or plain, *(f"{parent}.{member}" for member in re.findall(r"\b[a-z_]\w*", members))]
    return [name for name in names if _path(name).is_file()]


@functools.cache
def _source(module: str) -> str:
    return _path(module).read_text(encoding="utf-8")


def _path(module: str) -> Path:
    path = PACKAGE.joinpath(*module.split(".")[1:])
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
