"""The part that projects patch descriptors with a split's training people."""

from collections.abc import Callable

import numpy as np

from patchreid.arrays import Arrays
from patchreid.methods.contract import Learned, Part, generator
from patchreid.methods.images import Images, Training
from patchreid.methods.shen.descriptors import DESCRIPTORS
from patchreid.metrics.projection import fit_basis, project, summarise
from patchreid.settings import Settings

PATCHES = "shen_patches"
MAX_IMAGES = 1000


def _fit(training: Training, learned: Learned, settings: Settings) -> Arrays:
    own, rng = settings.shen.projection, generator(settings, PROJECTION.name)
    training = training.at_most(MAX_IMAGES, rng)
    fitted, samples = {}, []
    for images in (training.probes, training.gallery):
        fitted[f"{images.side}_means"], sample = summarise(images["shen_descriptors"], own, rng)
        samples.append(sample)
    return fitted | {"basis": fit_basis(np.concatenate(samples), own)}


def _encoder(learned: Learned, settings: Settings) -> Callable[[Images], Arrays]:
    fitted = learned[PROJECTION.name]

    def encode(images: Images) -> Arrays:
        means = fitted[f"{images.side}_means"]
        return {
            PATCHES: project(images["shen_descriptors"], means, fitted["basis"], settings.shen.projection)
        }

    return encode


PROJECTION: Part = Part(
    name="shen_projection",
    module=__name__,
    settings=("seed", "shen.projection"),
    needs=(DESCRIPTORS,),
    arrays=(PATCHES,),
    fit=_fit,
    encoder=_encoder,
    batch=128,
)
