"""Scores images with the link metrics and the structure of their pair of camera groups."""

from dataclasses import dataclass

import numpy as np

from patchreid.arrays import Array
from patchreid.correspondence.scoring import StructureScorer
from patchreid.correspondence.structure import colocated_structure
from patchreid.methods.contract import Explanation, Learned
from patchreid.methods.images import Images
from patchreid.methods.shen.groups import group_numbers, group_pairs
from patchreid.methods.shen.metrics import LINK_SETTINGS, links_of, metrics_between
from patchreid.methods.shen.projection import PATCHES
from patchreid.settings import Settings

SCORER_SETTINGS = ("protocol.camera_groups", "shen.matching", *LINK_SETTINGS)


@dataclass(frozen=True)
class _Between:
    scorer: StructureScorer
    terms: slice
    mean: float
    deviation: float


class PatchScorer:
    """`kind` names a learned structure; None compares co-located patches only."""

    def __init__(
        self, learned: Learned, settings: Settings, section: str, kind: str | None, one_to_one: bool
    ):
        self._terms, self._links = f"{section}_terms", links_of(settings)
        self._groups = settings.protocol.camera_groups
        self._between = {}
        for number, pair in enumerate(group_pairs(self._groups)):
            metrics, span = metrics_between(learned[f"{section}_metrics"], self._links, number)
            # Log Φ has mean 0 for unrelated patches, so co-located sums need no scale.
            structure, constrained, scale = colocated_structure(self._links), False, (0.0, 1.0)
            if kind:
                fitted = learned[f"{section}_structures"]
                structure, scale = fitted[kind][pair], fitted[f"{kind}_scale"][pair][int(one_to_one)]
                constrained = one_to_one and bool(fitted["one_to_one"][pair])
            scorer = StructureScorer(metrics, self._links, structure, constrained, settings.shen.matching)
            self._between[pair] = _Between(scorer, span, *scale)

    def score(self, probes: Images, gallery: Images, top: int | None = None) -> Array:
        scores = np.empty((len(probes), len(gallery)))
        for gallery_group, columns in self._by_group(gallery):
            images = gallery.subset(columns)
            patches, terms = images[PATCHES], images[self._terms]
            for probe_group, rows in self._by_group(probes):
                own = self._between[probe_group, gallery_group]
                raw = own.scorer.score(probes.subset(rows)[PATCHES], patches, terms[:, own.terms], top)
                scores[np.ix_(rows, columns)] = (raw - own.mean) / own.deviation
        return scores

    def explain(self, probe: Images, image: Images) -> Explanation:
        own = self._between[self._by_group(probe)[0][0], self._by_group(image)[0][0]]
        matched, gains = own.scorer.explain(
            probe[PATCHES][0], image[PATCHES][0], image[self._terms][0, own.terms]
        )
        contribution = (gains - own.mean / len(gains)) / own.deviation
        return Explanation(self._links.probe_grid, self._links.gallery_grid, matched, contribution)

    def _by_group(self, images: Images) -> list[tuple[int, Array]]:
        numbers = group_numbers(images.cameras, self._groups)
        return [(int(number), np.flatnonzero(numbers == number)) for number in np.unique(numbers)]
