"""PatMatch and SalMatch: one RankSVM learner, without and with salience."""

from functools import partial

import numpy as np

from patchreid.arrays import Arrays
from patchreid.methods.contract import Learned, Method, Node, Part, generator
from patchreid.methods.images import Training
from patchreid.methods.zhao.descriptors import DESCRIPTORS
from patchreid.methods.zhao.matches import MATCHES
from patchreid.methods.zhao.pair_features import SalienceScorer, feature_settings, matched_patches
from patchreid.methods.zhao.references import REFERENCES
from patchreid.methods.zhao.salience import SALIENCE
from patchreid.salience.learner import fit_weights, validate
from patchreid.settings import Settings


def _fit(training: Training, learned: Learned, settings: Settings, variant: str) -> Arrays:
    own, solver, rng = getattr(settings.zhao, variant), settings.zhao.ranksvm, generator(settings, "ranksvm")
    training = training.at_most(solver.max_images, rng)
    matches = matched_patches(training.probes, training.gallery, settings, variant)
    bandwidths = [share * learned[REFERENCES.name]["typical_distance"][0] for share in own.bandwidth]
    people = training.probes.people, training.gallery.people
    c, bandwidth = validate(matches, *people, training.same, own.c, bandwidths, rng)
    features = matches.into_features(bandwidth)
    solution = fit_weights(features, training.same, training.different, c, solver.tolerance)
    return {
        "weights": solution.weights.reshape(features.weight_shape),
        "c": np.array([c]),
        "bandwidth": np.array([bandwidth]),
        "solver": np.array([solution.objective, solution.relative_gap, solution.passes]),
    }


def _variant(name: str, salience: tuple[Node, ...]) -> Method:
    variant, needs = name.lower(), (DESCRIPTORS, MATCHES, REFERENCES, *salience)
    weights = Part(
        name=f"{variant}_weights",
        module=__name__,
        settings=("seed", "zhao.ranksvm", *feature_settings(variant)),
        needs=needs,
        fit=partial(_fit, variant=variant),
    )
    return Method(
        name=name,
        module=SalienceScorer.__module__,
        settings=feature_settings(variant),
        needs=(*needs, weights),
        scorer=partial(SalienceScorer, variant=variant),
        gallery_arrays=tuple(array for node in (DESCRIPTORS, *salience) for array in node.arrays),
    )


PATMATCH = _variant("PatMatch", ())
SALMATCH = _variant("SalMatch", (SALIENCE,))
