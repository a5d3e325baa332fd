"""The part that learns the correspondence structures, one for each ordered pair of camera groups."""

import numpy as np

from patchreid.arrays import Array, Arrays
from patchreid.correspondence.boosting import HISTORY, binary_structures, boost, simple_average
from patchreid.correspondence.held_out import STEPS, HeldOut, View, score_held_out
from patchreid.correspondence.links import Links
from patchreid.correspondence.structure import (
    Matcher,
    adjacency_structure,
    initial_structure,
    log_probabilities,
)
from patchreid.kernels.lanes import LANES
from patchreid.methods.contract import Learned, Part, generator
from patchreid.methods.images import Training
from patchreid.methods.shen.groups import group_count, group_numbers
from patchreid.methods.shen.metrics import LINK_SETTINGS, MAX_IMAGES, links_of
from patchreid.methods.shen.projection import PATCHES, PROJECTION
from patchreid.settings import Matching, Settings

KINDS = ("boosted", "simple_average")
# A pair of groups with fewer training probes than this keeps Eq. 6.
_MIN_PROBES = 4


def structures_part(section: str) -> Part:
    """For the metric under `<section>.metric`."""
    name = f"{section}_structures"

    def fit(training: Training, learned: Learned, settings: Settings) -> Arrays:
        own, metric = settings.shen, getattr(settings, section).metric
        groups = settings.protocol.camera_groups
        rng, links, count = generator(settings, name), links_of(settings), group_count(groups)
        training = training.at_most(MAX_IMAGES, rng)
        probes, gallery = (
            View(images[PATCHES], images.people, group_numbers(images.cameras, groups))
            for images in (training.probes, training.gallery)
        )
        held_out = score_held_out(probes, gallery, training.same, links, metric, own.boosting, rng)

        fitted = {kind: np.tile(initial_structure(links), (count, count, 1)) for kind in KINDS}
        history = np.full((count, count, own.boosting.max_rounds + 1, len(HISTORY)), np.nan)
        kept_round, one_to_one = np.zeros((count, count), int), np.ones((count, count), bool)
        for pair in np.ndindex(count, count):
            between = held_out.between(*pair)
            if groups and pair[0] == pair[1]:
                one_to_one[pair] = False
                for kind in KINDS:
                    fitted[kind][pair] = adjacency_structure(links)
            elif len(between.match) >= _MIN_PROBES:
                binary = binary_structures(between, links, own.boosting.binary_ranges)
                boosted = boost(between, binary, links, own.search_range, own.boosting, own.matching, rng)
                fitted["boosted"][pair], kept_round[pair] = boosted.structure, boosted.kept_round
                fitted["simple_average"][pair] = simple_average(binary, links)
                history[pair][: len(boosted.history)] = boosted.history
        for kind in KINDS:
            fitted[f"{kind}_scale"] = _scales(held_out, fitted[kind], one_to_one, links, own.matching)
        return fitted | {"history": history, "kept_round": kept_round, "one_to_one": one_to_one}

    own_settings = f"{section}.metric", "shen.boosting", "shen.matching"
    return Part(
        name=name,
        module=__name__,
        settings=("seed", "protocol.camera_groups", *own_settings, *LINK_SETTINGS),
        needs=(PROJECTION,),
        fit=fit,
    )


def _scales(
    held_out: HeldOut, structures: Array, one_to_one: Array, links: Links, matching: Matching
) -> Array:
    """[group, group, local or global, mean or deviation] of the scores of wrong pairs.

    Standardising with these lets scores from different pairs of groups be ranked together.
    """
    scales = np.tile([0.0, 1.0], (*one_to_one.shape, 2, 1))
    if one_to_one.size == 1:
        return scales
    for pair in np.ndindex(one_to_one.shape):
        between = held_out.between(*pair)
        between = between if between.rivals.sum() >= _MIN_PROBES**2 else held_out
        matcher = Matcher(
            links, log_probabilities(structures[pair], links, matching), matching.unmatched_score
        )
        for index, constrained in enumerate((False, bool(one_to_one[pair]))):
            totals = np.stack([_totals(matcher, scores, constrained) for scores in between.scores])
            if (wrong := totals[between.rivals]).size:
                scales[pair][index] = wrong.mean(), max(wrong.std(), 1e-6)
    return scales


def _totals(matcher: Matcher, steps: Array, one_to_one: bool) -> Array:
    """[place], from one probe's held-out scores."""
    scores = np.ascontiguousarray(steps.reshape(len(steps), -1, LANES).swapaxes(0, 1) / np.float32(STEPS))
    everyone = np.ones((len(scores), LANES), bool)
    return (matcher.one_to_one(scores, everyone) if one_to_one else matcher.local(scores))[0].ravel()
