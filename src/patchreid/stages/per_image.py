"""Writes arrays with one row per image, a batch at a time."""

from collections.abc import Callable

from patchreid.arrays import Arrays
from patchreid.methods.contract import Feature, Part
from patchreid.methods.images import Images
from patchreid.parallel import map_blocks, strides
from patchreid.stores import StoreWriter


def write_per_image(
    store: StoreWriter, images: Images, compute: Callable[[Images], Arrays], node: Feature | Part
) -> None:
    prefix, batches = f"{images.side}/", strides(len(images), node.batch)
    store.put({"rows": images.rows}, prefix)
    results = map_blocks(lambda rows: compute(images.subset(rows)), batches, f"{images.side} images")
    for rows, arrays in zip(batches, results, strict=True):
        store.put_rows(arrays, rows, len(images), prefix, node.compressed)
