"""log Φ of links for pairs of images.

A probe is mapped through each link's form once, so a gallery image needs only its projected patches and one
number per link. Products are taken in integers, so no score depends on the images beside it.
"""

from collections.abc import Iterator

import numpy as np

from patchreid.arrays import Array, Arrays
from patchreid.correspondence.links import Links
from patchreid.kernels import kernel, lanes
from patchreid.metrics.projection import UNIT
from patchreid.parallel import strides


class LinkScorer:
    """Scores the `chosen` links (ascending indices) under the output of `fit_link_metrics`."""

    def __init__(self, metrics: Arrays, links: Links, chosen: Array) -> None:
        self.chosen, self._links = chosen, links
        # All links into a gallery patch follow each other, while it is in the fastest cache.
        self._order = np.argsort(links.gallery[chosen], kind="stable")
        self._forms = lanes.paired(lanes.padded(metrics["forms"], lanes.ROWS, 2))
        self._steps, self._bias = metrics["steps"], metrics["bias"]

    def gallery_terms(self, gallery: Array) -> Array:
        """[image, chosen link]: bias − ½yᵀBy, from projected patches [image, patch, dimension]."""
        factors = self._map(gallery, self._links.gallery, self.chosen, np.empty((0, 0, 0, 0), np.int32))
        return (
            self._bias[self.chosen]
            + factors[:, :, 1].swapaxes(1, 2).reshape(-1, len(self.chosen))[: len(gallery)]
        )

    def tiles(self, probes: Array, gallery: Array, terms: Array) -> Iterator[tuple[slice, slice, Array]]:
        """A few probes, one vector of gallery images, and their log Φ as [probe, chosen link, lane].

        Takes projected patches, and the gallery's terms for all links. Each tile overwrites the one before.
        """
        targets = self._links.gallery
        assert terms.shape[1] == len(targets)
        mapped, factors = self._prepare(probes)
        out = lanes.empty((lanes.ROWS, len(self.chosen), lanes.LANES), np.float32)
        for block in strides(len(gallery), lanes.LANES):
            patches, own_terms = lanes.across(lanes.paired(gallery[block]))[0], lanes.across(terms[block])[0]
            for tile, rows in enumerate(strides(len(probes), lanes.ROWS)):
                _score(
                    mapped[tile], factors[tile], self._order, self.chosen, targets, patches, own_terms, out
                )
                yield rows, block, out[: rows.stop - rows.start]

    def _prepare(self, probes: Array) -> tuple[Array, Array]:
        """The work that depends on the probes alone, with links in the order of their gallery patches.

        Ax as [tile, link, probe, pair], each scaled to the length UNIT; and as [tile, link, 2, probe], what
        undoes that scaling, and −½xᵀBx.
        """
        tiles = -(-len(probes) // lanes.ROWS)
        mapped = lanes.empty((tiles, len(self.chosen), lanes.ROWS, self._forms.shape[-1]), np.int32)
        factors = self._map(probes, self._links.probe, self.chosen[self._order], mapped)
        by_tile = factors.reshape(*factors.shape[:3], -1, lanes.ROWS).transpose(0, 3, 1, 2, 4)
        return mapped, np.ascontiguousarray(by_tile.reshape(-1, *by_tile.shape[2:])[:tiles])

    def _map(self, images: Array, patch_of: Array, links: Array, mapped: Array) -> Array:
        points = lanes.across(lanes.paired(images))
        factors = lanes.empty((len(points), len(links), 2, lanes.LANES), np.float32)
        products = lanes.empty((2 * points.shape[2], lanes.LANES), np.float32)
        _map(
            self._forms,
            self._steps,
            links,
            patch_of,
            points,
            UNIT,
            mapped,
            factors,
            products,
            lanes.empty(points.shape[2:], np.int32),
        )
        return factors


@kernel
def _map(
    forms: Array,
    steps: Array,
    links: Array,
    patch_of: Array,
    points: Array,
    unit: int,
    mapped: Array,
    factors: Array,
    products: Array,
    packed: Array,
) -> None:
    """Apply each link's forms to `points` [block, patch, pair, image]. With no `mapped`, only B."""
    last, pairs = forms.shape[1] - 1, forms.shape[3]
    for place, link in enumerate(links):
        patch = patch_of[link]
        for block in range(len(points)):
            for which in range(last, -1 if len(mapped) else last - 1, -1):
                quadratic, energy = lanes.floats(0), lanes.floats(1)
                for first in range(0, 2 * pairs, lanes.ROWS):
                    dots = lanes.tile(forms, (link, which, first), points, (block, patch))
                    for k in range(0, lanes.ROWS, 2):
                        even, odd = lanes.floats(dots[k]), lanes.floats(dots[k + 1])
                        pair = lanes.load(points, (block, patch, (first + k) >> 1))
                        quadratic = quadratic + (
                            even * lanes.floats(pair << 16 >> 16) + odd * lanes.floats(pair >> 16)
                        )
                        energy = energy + (even * even + odd * odd)
                        lanes.store(products, (first + k,), even)
                        lanes.store(products, (first + k + 1,), odd)
                if which == last:
                    lanes.store(factors, (block, place, 1), quadratic * (-0.5 * steps[link] / unit**2))
            if not len(mapped):
                continue
            length = lanes.root(energy)
            lanes.store(factors, (block, place, 0), length * (steps[link] / unit**3))
            gain = lanes.floats(unit) / length
            for k in range(pairs):
                low = lanes.integers(lanes.load(products, (2 * k,)) * gain)
                high = lanes.integers(lanes.load(products, (2 * k + 1,)) * gain)
                lanes.store(packed, (k,), (high << 16) + (low & 0xFFFF))
            first_tile = block * (lanes.LANES // lanes.ROWS)
            for tile in range(min(lanes.LANES // lanes.ROWS, len(mapped) - first_tile)):
                target = mapped[first_tile + tile, place]
                for k in range(pairs):
                    for row in range(lanes.ROWS):
                        target[row, k] = packed[k, tile * lanes.ROWS + row]


@kernel
def _score(
    mapped: Array,
    factors: Array,
    order: Array,
    chosen: Array,
    targets: Array,
    patches: Array,
    terms: Array,
    out: Array,
) -> None:
    for place in range(len(order)):
        link = chosen[order[place]]
        dots = lanes.tile(mapped, (place,), patches, (targets[link],))
        term = lanes.load(terms, (link,))
        for row in range(lanes.ROWS):
            score = lanes.floats(dots[row]) * factors[place, 0, row] + term + factors[place, 1, row]
            lanes.store(out, (row, order[place]), score)
