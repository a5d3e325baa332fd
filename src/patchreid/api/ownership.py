"""We replace only what we wrote."""

import json
from pathlib import Path

from patchreid.errors import PatchreidError

# Our pages, figures and tables say so within their first bytes.
_HEAD = 400


def check_replaceable_store(path: Path, kind: str) -> None:
    """Allow a new path, an empty folder, or a store of this kind to which nothing was added."""
    if not path.exists() or (path.is_dir() and not any(path.iterdir())):
        return
    files = (file.relative_to(path) for file in path.rglob("*") if not file.is_dir())
    if store_format(path) != kind or not all(map(_belongs_to_zarr, files)):
        raise _refusal(path)


def check_replaceable_file(path: Path, signature: bytes, at_start: bool = False) -> None:
    """Allow a new path, or a file that begins with `signature` or has it near its beginning."""
    if not path.exists():
        return
    if path.is_file():
        with open(path, "rb") as file:
            head = file.read(_HEAD)
        if head.startswith(signature) if at_start else signature in head:
            return
    raise _refusal(path)


def store_format(path: Path) -> str | None:
    try:
        return json.loads((path / "zarr.json").read_bytes())["attributes"]["format"]
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _belongs_to_zarr(file: Path) -> bool:
    return file.name in ("zarr.json", ".DS_Store") or ("c" in file.parts and file.name.isdigit())


def _refusal(path: Path) -> PatchreidError:
    return PatchreidError(
        f"{path} exists and holds something that patchreid did not write; choose another name."
    )
