"""Images as users pass them: folders, files or arrays."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from patchreid.arrays import Array
from patchreid.datasets.images import as_rgb, find_images, read_image
from patchreid.datasets.listing import MAX_IMAGES
from patchreid.errors import PatchreidError

Picture = Path | Array
Pictures = str | os.PathLike[str] | Array | Iterable[str | os.PathLike[str] | Array]
Cameras = str | Sequence[str] | None


def list_pictures(given: Pictures) -> list[Picture]:
    """One entry per image, in the order given. A folder stands for the images below it, sorted."""
    one_array = isinstance(given, np.ndarray) and given.dtype.kind in "buif" and _is_one_image(given)
    items = [given] if one_array or isinstance(given, str | os.PathLike) else given
    pictures: list[Picture] = []
    for item in items:
        if not isinstance(item, str | os.PathLike):
            pictures.append(np.asarray(item))
        elif (path := Path(item).expanduser()).is_file():
            pictures.append(path)
        elif not path.is_dir():
            raise PatchreidError(f"{path} does not exist.")
        elif found := find_images(path):
            pictures += found
        else:
            raise PatchreidError(f"{path} holds no images.")
    if not 0 < len(pictures) <= MAX_IMAGES:
        raise PatchreidError(f"Give from 1 to {MAX_IMAGES:,} images at a time, not {len(pictures):,}.")
    return pictures


def list_cameras(given: Cameras, count: int) -> Array:
    cameras = [given or ""] * count if given is None or isinstance(given, str) else [*map(str, given)]
    if len(cameras) != count:
        raise PatchreidError(f"There are {count} images but {len(cameras)} cameras.")
    return np.array(cameras)


def pixels(picture: Picture) -> Array:
    return read_image(picture) if isinstance(picture, Path) else as_rgb(picture)


def content_digest(picture: Picture) -> bytes:
    """Depends on what the picture holds, not on its name or date."""
    if isinstance(picture, Path):
        with open(picture, "rb") as file:
            return hashlib.sha256(file.read()).digest()
    return hashlib.sha256(f"{picture.shape}{picture.dtype}".encode() + picture.tobytes()).digest()


def _is_one_image(array: Array) -> bool:
    """[N, H, W] is a stack of grey images, since no person is 4 pixels wide."""
    return array.ndim <= 2 or (array.ndim == 3 and array.shape[2] <= 4)
