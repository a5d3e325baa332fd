"""Patch matches between images: read where they are kept, searched for where they are not."""

import numpy as np

from patchreid.arrays import Array, Arrays
from patchreid.methods.contract import PairFeature
from patchreid.methods.images import Images
from patchreid.methods.zhao.descriptors import DESCRIPTORS, grid_of
from patchreid.parallel import blocks
from patchreid.salience.adjacency import match_patches
from patchreid.settings import Settings

MATCH_SETTINGS = ("zhao.grid", "zhao.search_height")
_GALLERY_IN_MEMORY = 2048


def _search(probes: Images, gallery: Images, settings: Settings) -> Arrays:
    own, shape = probes["zhao_descriptors"], grid_of(settings).shape
    found = [
        match_patches(own, gallery.subset(block)["zhao_descriptors"], shape, settings.zhao.search_height)
        for block in blocks(len(gallery), _GALLERY_IN_MEMORY)
    ]
    if len(found) == 1:
        return found[0]
    return {name: np.concatenate([arrays.pop(name) for arrays in found], axis=1) for name in MATCHES.arrays}


def patch_matches(probes: Images, gallery: Images, names: tuple[str, ...], settings: Settings) -> list[Array]:
    """The named arrays of `match_patches`. Its arithmetic is exact, so both ways give the same bytes."""
    if probes.source is gallery.source:
        kept = [probes.source.read_pairs(name, probes.rows, gallery.rows) for name in names]
        if present := [array for array in kept if array is not None]:
            return present
    found = _search(probes, gallery, settings)
    return [found[name] for name in names]


MATCHES = PairFeature(
    name="zhao_matches",
    module=__name__,
    settings=MATCH_SETTINGS,
    needs=(DESCRIPTORS,),
    arrays=("distance", "index", "reverse_distance"),
    compressed=("index", "reverse_distance"),
    compare=_search,
    bytes_per_pair=lambda settings: 3 * grid_of(settings).size,
)
