"""The part that projects patch descriptors with a split's training people."""

from collections.abc import Callable, Mapping

import numpy as np

from patchreid.arrays import Arrays
from patchreid.methods.contract import Learned, Node, Part, generator
from patchreid.methods.images import Images, Training
from patchreid.metrics.projection import fit_basis, project, summarise
from patchreid.settings import Settings

_MAX_IMAGES = 1000


def projection_part(section: str, features: tuple[Node, ...], spreads: Mapping[str, float]) -> Part:
    """For the settings under `section`. `spreads` names the descriptors to join, with their weights."""
    name = f"{section}_projection"

    def fit(training: Training, learned: Learned, settings: Settings) -> Arrays:
        own, rng = getattr(settings, section).projection, generator(settings, name)
        training = training.at_most(_MAX_IMAGES, rng)
        fitted, samples = {}, []
        for images in (training.probes, training.gallery):
            descriptors = [images[array] for array in spreads]
            fitted[f"{images.side}_means"], sample = summarise(descriptors, own, rng)
            samples.append(sample)
        lengths = [values.shape[-1] for values in descriptors]
        return fitted | {"basis": fit_basis(np.concatenate(samples), lengths, list(spreads.values()), own)}

    def encoder(learned: Learned, settings: Settings) -> Callable[[Images], Arrays]:
        fitted, own = learned[name], getattr(settings, section).projection
        return lambda images: {
            f"{section}_patches": project(
                [images[array] for array in spreads], fitted[f"{images.side}_means"], fitted["basis"], own
            )
        }

    return Part(
        name=name,
        module=__name__,
        settings=("seed", f"{section}.projection"),
        needs=features,
        arrays=(f"{section}_patches",),
        fit=fit,
        encoder=encoder,
        constants=dict(spreads),
    )
