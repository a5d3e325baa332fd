"""Walking folders. Paths stay strings here, because every parse of the Snakefile scans the dataset."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from patchreid.errors import PatchreidError

IMAGE_SUFFIXES = (".bmp", ".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".ppm", ".pgm")
_LITTER = {"thumbs.db", "ehthumbs.db", "desktop.ini", "__macosx", "@eadir", "$recycle.bin", "icon\r"}
_MAX_WRAPPERS = 2

Children = list[os.DirEntry[str]]


def is_image_name(name: str) -> bool:
    return name.lower().endswith(IMAGE_SUFFIXES)


def children(folder: Path | str) -> Children:
    """What a folder holds, sorted by name, without the files that operating systems leave around."""
    try:
        with os.scandir(folder) as entries:
            return sorted((entry for entry in entries if not _is_litter(entry.name)), key=lambda e: e.name)
    except OSError as error:
        raise PatchreidError(f"Cannot read the folder {folder}: {error.strerror}.") from None


def walk_files(folder: Path | str, prefix: str = "") -> Iterator[str]:
    """The posix path of every file below a folder, relative to it. Links are followed."""
    for entry in children(folder):
        if not entry.is_dir():
            yield prefix + entry.name
        elif not (entry.is_symlink() and _links_to_ancestor(folder, entry.path)):
            yield from walk_files(entry.path, f"{prefix}{entry.name}/")


def unwrap(
    folder: Path, holds_data: Callable[[Children], bool], enters: Callable[[str], bool] = lambda name: True
) -> Path | None:
    """The shallowest folder that holds the data: this one, or a wrapper that an archive left inside it."""
    level = [folder]
    for _ in range(_MAX_WRAPPERS + 1):
        contents = {candidate: children(candidate) for candidate in level}
        found = [candidate for candidate, entries in contents.items() if holds_data(entries)]
        if len(found) > 1:
            raise PatchreidError(f"{folder} holds more than one dataset: {found[0]} and {found[1]}.")
        if found:
            return found[0]
        level = [
            Path(e.path) for entries in contents.values() for e in entries if e.is_dir() and enters(e.name)
        ]
    return None


def prefix_of(folder: Path, root: Path) -> str:
    """What turns a path relative to `folder` into one relative to `root`."""
    return "".join(f"{part}/" for part in folder.relative_to(root).parts)


def _is_litter(name: str) -> bool:
    return name.startswith(".") or name.lower() in _LITTER


def _links_to_ancestor(folder: Path | str, link: str) -> bool:
    target = os.path.realpath(link)
    return any(os.path.realpath(ancestor) == target for ancestor in (folder, *Path(folder).parents))
