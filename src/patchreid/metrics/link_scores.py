"""log Φ of links for pairs of images, in blocks that fit the processor's cache.

Links are grouped by gallery patch, so one matrix product serves all links into that patch, and a gallery
image needs only its projected patches and one number per link.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from patchreid.arrays import Array, Arrays
from patchreid.correspondence.links import Links
from patchreid.kernels import kernel
from patchreid.metrics.projection import UNIT, by_patch
from patchreid.parallel import strides

# Few enough that their products with a block of the gallery stay in the processor's cache.
_PROBES_PER_PRODUCT = 16


@dataclass(frozen=True)
class PreparedProbes:
    mapped: list[Array]  # xᵀA, in steps, for each gallery patch, as [probe, link into it, dimension]
    terms: Array  # −½xᵀBx as [probe, link]


class LinkScorer:
    """Scores the `chosen` links (ascending indices) under the output of `fit_link_metrics`."""

    def __init__(self, metrics: Arrays, links: Links, chosen: Array) -> None:
        self.chosen = chosen
        self._links = links.subset(chosen)
        self._order = np.argsort(self._links.gallery, kind="stable")
        self._forms, self._steps, self._bias = (
            metrics["forms"],
            metrics["steps"][chosen],
            metrics["bias"][chosen],
        )
        patches, starts = np.unique(self._links.gallery[self._order], return_index=True)
        self._starts = np.append(starts, len(chosen))
        self._groups = [
            (int(patch), slice(*self._starts[k : k + 2].tolist())) for k, patch in enumerate(patches)
        ]

    def gallery_terms(self, gallery: Array) -> Array:
        """[image, link]: bias − ½yᵀBy, from projected patches [image, patch, dimension]."""
        # BLAS rounds a ragged edge differently, and an image's terms should not depend on its batch.
        padded = np.arange(-(-len(gallery) // 16) * 16) % len(gallery)
        quadratic = np.empty((len(self.chosen), len(padded)), np.float32)
        for patch, group in self._groups:
            y = gallery[padded, patch].T.astype(np.float32, order="C")
            mapped = self._form(group, -1).reshape(-1, len(y)) @ y
            quadratic[self._order[group]] = np.einsum("ldv,dv->lv", mapped.reshape(-1, *y.shape), y)
        return self._bias - quadratic.T[: len(gallery)] * (self._steps * np.float32(0.5 / UNIT**2))

    def prepare(self, probes: Array) -> PreparedProbes:
        """Do the work that depends on the projected probes alone."""
        x = by_patch(probes)
        mapped_by_patch = []
        terms = np.empty((len(probes), len(self.chosen)), np.float32)
        for _, group in self._groups:
            own = x[self._links.probe[self._order[group]]]
            mapped = np.empty((len(probes), *own.shape[::2]), np.float32)
            by_link = np.matmul(own, self._form(group, 0), out=mapped.transpose(1, 0, 2))
            quadratic = by_link if self._forms.shape[1] == 1 else own @ self._form(group, 1)
            terms[:, self._order[group]] = np.einsum("lud,lud->ul", quadratic, own)
            mapped_by_patch.append(mapped)
        return PreparedProbes(mapped_by_patch, terms * (self._steps * np.float32(-0.5)))

    def scores(self, probes: PreparedProbes, gallery: Array, terms: Array) -> Iterator[Array]:
        """For each probe in turn, log Φ as [link, gallery image]. Each array overwrites the one before.

        `terms` are this scorer's `gallery_terms` of the projected `gallery`.
        """
        columns = [gallery[:, patch].astype(np.float32).T for patch, _ in self._groups]
        terms = np.ascontiguousarray(terms.T)
        scores, steps = np.empty_like(terms), self._steps / np.float32(UNIT)
        products = np.empty(
            (len(self.chosen) * min(len(probes.terms), _PROBES_PER_PRODUCT), len(gallery)), np.float32
        )
        for own in strides(len(probes.terms), _PROBES_PER_PRODUCT):
            count, own_terms = own.stop - own.start, probes.terms[own]
            for (_, group), mapped, y in zip(self._groups, probes.mapped, columns, strict=True):
                rows = mapped[own].reshape(-1, len(y))
                np.matmul(rows, y, out=products[group.start * count : group.stop * count])
            for probe in range(count):
                _collect(products, steps, self._starts, self._order, probe, own_terms, terms, scores)
                yield scores

    def _form(self, group: slice, which: int) -> Array:
        """Converting a group when it is needed is faster than reading a float32 copy of all from memory."""
        return self._forms[self.chosen[self._order[group]], which].astype(np.float32)


@kernel
def _collect(
    products: Array,
    steps: Array,
    starts: Array,
    order: Array,
    probe: int,
    probe_terms: Array,
    terms: Array,
    scores: Array,
) -> None:
    for group in range(len(starts) - 1):
        first, size = starts[group], starts[group + 1] - starts[group]
        for member in range(size):
            link = order[first + member]
            row = first * len(probe_terms) + probe * size + member
            own, step = probe_terms[probe, link], steps[link]
            for image in range(scores.shape[1]):
                scores[link, image] = products[row, image] * step + terms[link, image] + own
