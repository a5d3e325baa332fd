"""Decoding a whole dataset once, so that a bad image stops the run before any heavy work."""

import hashlib
from pathlib import Path

from patchreid.datasets.images import read_image
from patchreid.datasets.table import Dataset
from patchreid.parallel import map_blocks


def check_images(dataset: Dataset) -> list[list[str]]:
    """Decode every image, and return the groups of paths with the same pixels but different identities."""
    rows_by_pixels: dict[bytes, list[int]] = {}
    for row, digest in enumerate(map_blocks(_pixel_digest, dataset.files(), "checking images")):
        rows_by_pixels.setdefault(digest, []).append(row)
    return sorted(
        sorted(dataset.paths[row] for row in rows)
        for rows in rows_by_pixels.values()
        if len({dataset.identities[row] for row in rows}) > 1
    )


def dataset_notes(dataset: Dataset, duplicates: list[list[str]]) -> list[str]:
    """What the user should be told about a checked dataset."""
    twins = (f"Identical images under different identities: {', '.join(group)}." for group in duplicates)
    return [*dataset.notes, *twins]


def _pixel_digest(path: Path) -> bytes:
    image = read_image(path)
    return hashlib.sha256(str(image.shape).encode() + image.tobytes()).digest()
