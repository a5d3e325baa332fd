"""Image scores under a structure: the one path that all of Shen et al.'s variants share."""

import numpy as np

from patchreid.arrays import Array, Arrays
from patchreid.correspondence.assignment import UNMATCHED
from patchreid.correspondence.links import Links
from patchreid.correspondence.structure import Matcher, log_probabilities
from patchreid.errors import PatchreidError
from patchreid.kernels import lanes
from patchreid.metrics.link_scores import LinkScorer
from patchreid.parallel import for_blocks, strides
from patchreid.settings import Matching

PROBES_PER_TASK = 64
_GALLERY_PER_TASK = 1600


class StructureScorer:
    """Takes projected patches [image, patch, dimension], and the gallery's terms for all links."""

    def __init__(self, metrics: Arrays, links: Links, structure: Array, one_to_one: bool, settings: Matching):
        offsets = log_probabilities(structure, links, settings)
        chosen = np.flatnonzero(np.isfinite(offsets))
        if not len(chosen):
            raise PatchreidError(
                f"A matching.threshold of {settings.threshold} excludes every link; "
                "lower it, or set relative_threshold to true."
            )
        self._scorer = LinkScorer(metrics, links, chosen)
        self._matcher = Matcher(
            links.subset(chosen), offsets[chosen].astype(np.float32), settings.unmatched_score
        )
        self._one_to_one = one_to_one

    def score(self, probes: Array, gallery: Array, terms: Array, top: int | None = None) -> Array:
        """ψ of Eq. 4 as [probe, gallery image].

        With `top`, each probe's `top` best scores are exact, and the rest may be bounds that lie below them.
        """
        scores = np.empty((len(probes), len(gallery)))

        def fill(task: tuple[slice, slice]) -> None:
            own, span = task
            self._fill(scores[own, span], probes[own], gallery[span], terms[span], top)

        tasks = [
            (own, span)
            for own in strides(len(probes), PROBES_PER_TASK)
            for span in strides(len(gallery), _GALLERY_PER_TASK)
        ]
        for_blocks(fill, tasks, "scoring")
        return scores

    def explain(self, probe: Array, image: Array, terms: Array) -> tuple[Array, Array]:
        """For one pair: each probe patch's gallery patch (or UNMATCHED), and what it adds to the score."""
        _, _, link_scores = next(self._scorer.tiles(probe[None], image[None], terms[None]))
        chosen = self._match(link_scores, 1)[1][0, :, 0]
        gains = (link_scores[0, :, 0] + self._matcher.offsets)[chosen]
        matched = chosen != UNMATCHED
        targets = np.where(matched, self._matcher.links.gallery[chosen], UNMATCHED)
        return targets, np.where(matched, gains, self._matcher.unmatched_score)

    def _fill(self, scores: Array, probes: Array, gallery: Array, terms: Array, top: int | None) -> None:
        for rows, block, link_scores in self._scorer.tiles(probes, gallery, terms):
            images, to_beat = block.stop - block.start, None
            if top and block.start >= top:
                to_beat = np.partition(scores[rows, : block.start], -top)[:, -top, None]
            scores[rows, block] = self._match(link_scores, images, to_beat)[0][:, :images]

    def _match(self, link_scores: Array, images: int, to_beat: Array | None = None) -> tuple[Array, Array]:
        """For the first `images` lanes. Those that cannot reach `to_beat` get a bound."""
        if not self._one_to_one:
            return self._matcher.local(link_scores)
        wanted = np.zeros((len(link_scores), lanes.LANES), bool)
        wanted[:, :images] = True
        if to_beat is None:
            return self._matcher.one_to_one(link_scores, wanted)
        bounds = self._matcher.local(link_scores)[0]
        wanted &= bounds >= to_beat
        totals, chosen = self._matcher.one_to_one(link_scores, wanted)
        return np.where(wanted, totals, bounds), chosen
