"""Scores images with link metrics and a structure per pair of camera groups."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from patchreid.arrays import Array
from patchreid.correspondence.scoring import StructureScorer
from patchreid.correspondence.structure import colocated_structure
from patchreid.methods.contract import Explanation, Learned
from patchreid.methods.images import Images
from patchreid.methods.shen.groups import group_numbers
from patchreid.methods.shen.metrics import link_settings, links_of
from patchreid.settings import Settings


def scorer_settings(section: str) -> tuple[str, ...]:
    return "protocol.camera_groups", f"{section}.matching", *link_settings(section)


class PatchScorer:
    """`kind` names a learned structure; None compares co-located patches only."""

    def __init__(
        self, learned: Learned, settings: Settings, section: str, kind: str | None, one_to_one: bool
    ):
        self._patches, self._terms = f"{section}_patches", f"{section}_terms"
        self._links = links = links_of(settings, section)
        self._groups: Mapping[str, Sequence[str]] = settings.protocol.camera_groups if kind else {}
        metrics, matching = learned[f"{section}_metrics"], getattr(settings, section).matching

        @cache
        def between(*pair: int) -> tuple[StructureScorer, Array]:
            if kind is None:
                return StructureScorer(metrics, links, colocated_structure(links), False, matching), np.array(
                    [0, 1]
                )
            fitted = learned[f"{section}_structures"]
            constrained = one_to_one and bool(fitted["one_to_one"][pair])
            scale = fitted[f"{kind}_scale"][pair][int(one_to_one)]
            return StructureScorer(metrics, links, fitted[kind][pair], constrained, matching), scale

        self._between = between

    def score(self, probes: Images, gallery: Images, top: int | None = None) -> Array:
        scores = np.empty((len(probes), len(gallery)))
        for gallery_group, columns in self._by_group(gallery):
            images = gallery.subset(columns)
            patches, terms = images[self._patches], images[self._terms]
            for probe_group, rows in self._by_group(probes):
                scorer, (mean, deviation) = self._between(probe_group, gallery_group)
                raw = scorer.score(probes.subset(rows)[self._patches], patches, terms, top)
                scores[np.ix_(rows, columns)] = (raw - mean) / deviation
        return scores

    def explain(self, probe: Images, image: Images) -> Explanation:
        scorer, (mean, deviation) = self._between(self._by_group(probe)[0][0], self._by_group(image)[0][0])
        matched, gains = scorer.explain(
            probe[self._patches][0], image[self._patches][0], image[self._terms][0]
        )
        contribution = (gains - mean / len(gains)) / deviation
        return Explanation(self._links.probe_grid, self._links.gallery_grid, matched, contribution)

    def _by_group(self, images: Images) -> list[tuple[int, Array]]:
        numbers = group_numbers(images.cameras, self._groups)
        return [(int(number), np.flatnonzero(numbers == number)) for number in np.unique(numbers)]
