"""Link scores of training people, under metrics that were fitted on other training people.

A metric ranks the pairs it was fitted on almost perfectly, which would saturate every CMC weight in
Eq. 7 and 11. Each probe is ranked in its own small gallery, so the cost is linear in the probes.
"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from patchreid.arrays import Array
from patchreid.correspondence.links import Links
from patchreid.kernels import kernel, lanes
from patchreid.metrics.kissme import fit_link_metrics, pair_weights
from patchreid.metrics.link_scores import LinkScorer
from patchreid.parallel import blocks, for_blocks, strides
from patchreid.settings import Boosting, LinkMetric

GALLERY = 2 * lanes.LANES
# Scores are int16 in steps of 1/STEPS, which halves the memory that each round of boosting reads.
STEPS = 64


@dataclass(frozen=True)
class View:
    """The training images of one side."""

    patches: Array  # projected, [image, patch, dimension]
    people: Array
    groups: Array


@dataclass(frozen=True)
class HeldOut:
    scores: Array  # int16 log Φ, [probe, link, place in its gallery]
    match: Array  # [probe]: the place of the true match
    rivals: Array  # bool [probe, place]: other people
    groups: Array  # [probe, 2]: the camera group of the probe and of its gallery

    def between(self, probe_group: int, gallery_group: int) -> "HeldOut":
        chosen = np.flatnonzero((self.groups == (probe_group, gallery_group)).all(axis=1))
        span = slice(chosen[0], chosen[-1] + 1) if len(chosen) else slice(0, 0)
        return HeldOut(self.scores[span], self.match[span], self.rivals[span], self.groups[span])

    def true_scores(self) -> Array:
        """log Φ of the correct pairs, [probe, link]."""
        return self.scores[np.arange(len(self.match)), :, self.match] / np.float32(STEPS)

    def ranks(self, totals: Array) -> Array:
        """[probe]: the rank of the true match in `totals` [probe, place]. A tie counts against it."""
        own = totals[np.arange(len(totals)), self.match, None]
        return 1 + ((totals >= own) & self.rivals).sum(axis=1)

    def binary_ranks(self, probe: int, structures: Array) -> Array:
        """[structure]: this probe's rank when the links in each row of `structures` are added up."""
        ranks = np.empty(len(structures), np.int32)
        structures = np.ascontiguousarray(structures, np.uint32)
        rivals = np.packbits(self.rivals[probe], bitorder="little").view("<i8")[0]
        _binary_ranks(self.scores[probe], structures, self.match[probe], rivals, ranks)
        return ranks


def score_held_out(
    probes: View,
    gallery: View,
    same: Array,
    links: Links,
    metric: LinkMetric,
    settings: Boosting,
    rng: np.random.Generator,
) -> HeldOut:
    """`same` is bool [probe, gallery]. The result is ordered by pair of camera groups."""
    people = rng.permutation(np.unique(probes.people))
    folds = min(settings.folds, len(people) // 2)
    fold_of = np.zeros(max(probes.people.max(), gallery.people.max()) + 1, int)
    fold_of[people] = np.arange(len(people)) % folds
    probe_folds, gallery_folds = fold_of[probes.people], fold_of[gallery.people]

    pairs = [(a, b) for a in np.unique(probes.groups) for b in np.unique(gallery.groups)]
    quota = max(2, settings.max_probes // (folds * len(pairs)))
    contests: dict[tuple[int, int, int], list[tuple[slice, Array, Array]]] = defaultdict(list)
    match: list[int] = []
    rivals: list[Array] = []
    groups: list[tuple[int, int]] = []
    for a, b in pairs:
        for fold in range(folds):
            pool = np.flatnonzero((gallery_folds == fold) & (gallery.groups == b))
            entrants = np.flatnonzero(
                (probe_folds == fold) & (probes.groups == a) & same[:, pool].any(axis=1)
            )
            entrants = rng.permutation(entrants)[:quota]
            for block in blocks(len(entrants), GALLERY) if len(entrants) else []:
                own = entrants[block]
                shown, places, distinct = _draw_gallery(same[np.ix_(own, pool)], rng)
                contests[a, b, fold].append((slice(len(match), len(match) + len(own)), own, pool[shown]))
                match += list(places)
                rivals += list(distinct & (probes.people[own, None] != gallery.people[pool[shown]]))
                groups += [(a, b)] * len(own)

    scores = lanes.empty((len(match), len(links), GALLERY), np.int16)
    for (a, b, fold), own_contests in contests.items():
        fit_probes, fit_gallery = ((side != fold) | (folds == 1) for side in (probe_folds, gallery_folds))
        weights = pair_weights(
            same & fit_probes[:, None] & fit_gallery, probes.groups == a, gallery.groups == b
        )
        metrics = fit_link_metrics(probes.patches, gallery.patches, weights, links, metric)
        tasks = [(scores[rows], own, shown) for rows, own, shown in own_contests]
        _fill(tasks, LinkScorer(metrics, links, np.arange(len(links))), probes.patches, gallery.patches)
    return HeldOut(scores, np.array(match), np.array(rivals), np.array(groups))


def _draw_gallery(same: Array, rng: np.random.Generator) -> tuple[Array, Array, Array]:
    """GALLERY columns of `same` that hold a true match for each row, its place, and which are not repeats."""
    matches = np.array([rng.choice(np.flatnonzero(row)) for row in same])
    needed, places = np.unique(matches, return_inverse=True)
    others = rng.permutation(np.setdiff1d(np.arange(same.shape[1]), needed))
    return np.resize(np.concatenate([needed, others]), GALLERY), places, np.arange(GALLERY) < same.shape[1]


def _fill(tasks: list[tuple[Array, Array, Array]], scorer: LinkScorer, probes: Array, gallery: Array) -> None:
    def fill(task: tuple[Array, Array, Array]) -> None:
        out, own, shown = task
        images = gallery[shown]
        terms = scorer.gallery_terms(images)
        for batch in strides(len(own), lanes.LANES):
            for rows, block, scores in scorer.tiles(probes[own[batch]], images, terms):
                _quantise(scores, block.start, out[batch][rows])

    for_blocks(fill, tasks)


@kernel
def _quantise(scores: Array, first: int, steps: Array) -> None:
    for probe in range(len(steps)):
        for link in range(steps.shape[1]):
            lanes.store(
                steps,
                (probe, link, first),
                min(max(lanes.load(scores, (probe, link)) * STEPS, -32767), 32767),
            )


@kernel
def _binary_ranks(scores: Array, structures: Array, match: int, rivals: int, ranks: Array) -> None:
    for structure in range(len(structures)):
        near = far = lanes.integers(0)
        own = 0
        for member in range(structures.shape[1]):
            link = structures[structure, member]
            near = near + lanes.load(scores, (link, 0))
            far = far + lanes.load(scores, (link, lanes.LANES))
            own += scores[link, match]
        ahead = lanes.bits(near > own - 1) | lanes.bits(far > own - 1) << lanes.LANES
        ranks[structure] = 1 + lanes.count_bits(ahead & rivals)
