"""The layout with one folder per camera: cam_a/, cam_b/ and so on."""

import re
from collections.abc import Callable
from pathlib import Path

from patchreid.datasets.folders import Children, children, is_image_name, prefix_of, unwrap, walk_files
from patchreid.datasets.listing import Listing
from patchreid.errors import PatchreidError

_CAMERA_FOLDER = re.compile(r"cam_([a-z]|\d+)", re.IGNORECASE)


def is_camera_name(name: str) -> bool:
    return _CAMERA_FOLDER.fullmatch(name) is not None


def holds_cameras(entries: Children) -> bool:
    return any(entry.is_dir() and is_camera_name(entry.name) for entry in entries)


def read_camera_folders(root: Path) -> Listing | None:
    base = unwrap(root, holds_cameras)
    return list_cameras(root, base, is_camera_name) if base else None


def list_cameras(root: Path, base: Path, is_camera: Callable[[str], bool]) -> Listing:
    """List the images in those folders of `base` that are cameras."""
    listing = Listing(root)
    prefix = prefix_of(base, root)
    for entry in children(base):
        if entry.is_dir() and is_camera(entry.name):
            _list_camera(listing, f"{prefix}{entry.name}/", entry.name.lower())
        elif entry.is_dir() or is_image_name(entry.name):
            listing.skip(prefix + entry.name, "outside the camera folders")
    return listing


def _list_camera(listing: Listing, prefix: str, camera: str) -> None:
    count_before = len(listing.entries)
    for path in walk_files(listing.root / prefix):
        if not is_image_name(path):
            listing.skip(prefix + path, "not a supported image type")
        elif identity := _identity_of(path):
            listing.add(prefix + path, identity, camera)
        else:
            listing.skip(prefix + path, "no identity before the underscore")
    if len(listing.entries) == count_before:
        raise PatchreidError(f"The camera folder {listing.root / prefix} holds no images.")


def _identity_of(path: str) -> str:
    """From `<identity>/<anything>.ext`, `<identity>_<anything>.ext` or `<identity>.ext`."""
    folder, slash, _ = path.partition("/")
    return (folder if slash else path.rpartition(".")[0].partition("_")[0]).strip()
