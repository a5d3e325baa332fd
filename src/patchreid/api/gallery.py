"""A gallery's features, kept so that each picture is described once."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from patchreid.api.inputs import Picture, content_digest
from patchreid.api.ownership import check_replaceable_store
from patchreid.arrays import Array, Arrays
from patchreid.errors import PatchreidError
from patchreid.parallel import map_blocks, strides
from patchreid.publishing import publishing
from patchreid.stores import Store, StoreWriter

_FORMAT = "patchreid-gallery"
_BATCH = 160


@dataclass(frozen=True, eq=False)
class Gallery:
    """The pictures as they were when `Model.index` read them."""

    pictures: Sequence[Picture]
    cameras: Array
    arrays: Arrays
    digests: Array
    """uint8 [image, 32]: what each picture held."""
    key: str
    """The model and code that the arrays were made with."""
    described: int
    """How many pictures were new."""

    def __len__(self) -> int:
        return len(self.pictures)


def build_gallery(
    pictures: Sequence[Picture],
    cameras: Array,
    key: str,
    describe: Callable[[Sequence[Picture]], Arrays],
    previous: Gallery | None,
    cache: Path | None,
) -> Gallery:
    """Describe only the pictures whose content is in neither `previous` nor `cache`."""
    if cache is not None:
        check_replaceable_store(cache, _FORMAT)
    digests = np.frombuffer(b"".join(map(content_digest, pictures)), np.uint8).reshape(len(pictures), -1)
    arrays: Arrays = {}
    missing, cache_is_current = np.arange(len(pictures)), False

    def keep(rows: Array, values: Arrays) -> None:
        for name, part in values.items():
            if name not in arrays:
                arrays[name] = np.empty((len(pictures), *part.shape[1:]), part.dtype)
            arrays[name][rows] = part

    def reuse(known: Array, read: Callable[[Array], Arrays]) -> Array:
        place_of = {digest.tobytes(): place for place, digest in enumerate(known)}
        places = np.array([place_of.get(digests[row].tobytes(), -1) for row in missing], int)
        found = np.flatnonzero(places >= 0)
        for batch in strides(len(found), _BATCH):
            keep(missing[found[batch]], read(places[found[batch]]))
        return missing[places < 0]

    if previous is not None and previous.key == key:
        if np.array_equal(previous.digests, digests):
            arrays, missing = previous.arrays, missing[:0]
        else:
            missing = reuse(previous.digests, lambda rows: {k: v[rows] for k, v in previous.arrays.items()})
    if cache is not None and cache.exists():
        # A damaged cache is rebuilt.
        with suppress(PatchreidError, KeyError):
            store = Store(cache)
            if store.attributes["key"] == key:
                known, names = store.read("digests"), store.attributes["arrays"]
                missing = reuse(known, lambda rows: {name: store.read_rows(name, rows) for name in names})
                cache_is_current = np.array_equal(known, digests)

    batches = [missing[rows] for rows in strides(len(missing), _BATCH)]
    results = map_blocks(lambda rows: describe([pictures[row] for row in rows]), batches, "indexing")
    for rows, values in zip(batches, results, strict=True):
        keep(rows, values)
    if cache is not None and not cache_is_current:
        attributes = {"format": _FORMAT, "key": key, "arrays": list(arrays)}
        with publishing(cache) as draft, StoreWriter(draft, attributes) as writer:
            writer.put({"digests": digests, **arrays})
    return Gallery(pictures, cameras, arrays, digests, key, len(missing))
