"""Any image file or array as 8-bit RGB."""

import warnings
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageOps, UnidentifiedImageError

from patchreid.arrays import Array
from patchreid.datasets.folders import is_image_name, walk_files
from patchreid.errors import PatchreidError

MAX_PIXELS = 50_000_000
_FORMATS = ("BMP", "PNG", "JPEG", "TIFF", "WEBP", "PPM")

# Pillow warns about damaged metadata, which does not matter, and about sizes that we refuse anyway.
warnings.filterwarnings("ignore", module=r"PIL\.")


def find_images(folder: Path) -> list[Path]:
    """Every image below a folder, sorted."""
    return [Path(folder, path) for path in walk_files(folder) if is_image_name(path)]


def read_image(path: Path | str) -> Array:
    """Decode a file, upright, as uint8 [H, W, 3] RGB. Alpha is dropped."""
    try:
        with Image.open(path, formats=_FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            ImageOps.exif_transpose(image, in_place=True)
            return as_rgb(_pixels(image))
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        reason = f"it has more than the limit of {MAX_PIXELS:,} pixels"
    except UnidentifiedImageError:
        reason = f"it is damaged, or none of {', '.join(_FORMATS)}"
    except (OSError, SyntaxError, ValueError, EOFError) as error:
        reason = getattr(error, "strerror", None) or f"it is damaged or cut off ({error})"
    raise PatchreidError(f"Cannot read the image {path}: {reason}.")


def as_rgb(array: ArrayLike) -> Array:
    """Grey or RGB, with or without alpha, in uint8, uint16 or floats from 0 to 1, as uint8 [H, W, 3]."""
    image = np.asarray(array)
    if image.ndim not in (2, 3) or image.size == 0 or (image.ndim == 3 and image.shape[2] > 4):
        raise PatchreidError(
            f"An image must have the shape [H, W] or [H, W, 1 to 4], not {list(image.shape)}."
        )
    image = np.atleast_3d(image)
    colours = image[..., :3] if image.shape[2] >= 3 else image[..., [0, 0, 0]]
    return np.ascontiguousarray(_as_uint8(colours))


def resize(image: Array, size: tuple[int, int]) -> Array:
    """Scale to (height, width): by area along an axis that shrinks, cubically along one that grows."""
    import cv2  # Slow to import, and not needed to check a dataset.

    height, width = size
    shrunk = (min(height, image.shape[0]), min(width, image.shape[1]))
    for shape, interpolation in ((shrunk, cv2.INTER_AREA), ((height, width), cv2.INTER_CUBIC)):
        if image.shape[:2] != shape:
            image = cv2.resize(image, shape[::-1], interpolation=interpolation)
    return image


def _pixels(image: Image.Image) -> Array:
    # Pillow's own conversion would clip deep grey images to white.
    if image.mode.startswith("I"):
        return np.clip(np.array(image), 0, 65535).astype(np.uint16)
    return np.array(image if image.mode in ("F", "RGB") else image.convert("RGB"))


def _as_uint8(image: Array) -> Array:
    if image.dtype == np.uint8:
        return image
    if image.dtype.type is np.uint16:
        return (image >> 8).astype(np.uint8)
    if image.dtype.kind != "f":
        raise PatchreidError(f"An image must be uint8, uint16 or floats from 0 to 1, not {image.dtype}.")
    if not (image.min() >= 0 and image.max() <= 1):
        raise PatchreidError(f"A float image must lie from 0 to 1, not from {image.min()} to {image.max()}.")
    return np.rint(image * 255).astype(np.uint8)
