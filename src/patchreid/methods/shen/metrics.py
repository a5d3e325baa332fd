"""The part that learns one metric per link."""

from collections.abc import Callable

import numpy as np

from patchreid.arrays import Arrays
from patchreid.correspondence.links import Links
from patchreid.methods.contract import Learned, Part, generator
from patchreid.methods.images import Images, Training
from patchreid.methods.shen.descriptors import grid_of
from patchreid.metrics.kissme import fit_link_metrics
from patchreid.metrics.link_scores import LinkScorer
from patchreid.settings import Settings

MAX_IMAGES = 4000


def link_settings(section: str) -> tuple[str, ...]:
    return "shen.grids", f"{section}.search_range"


def links_of(settings: Settings, section: str) -> Links:
    grids = settings.shen.grids
    return Links.within(
        grid_of("probe", grids), grid_of("gallery", grids), getattr(settings, section).search_range
    )


def metrics_part(section: str, projection: Part) -> Part:
    name, patches = f"{section}_metrics", f"{section}_patches"

    def fit(training: Training, learned: Learned, settings: Settings) -> Arrays:
        training = training.at_most(MAX_IMAGES, generator(settings, name))
        links, own = links_of(settings, section), getattr(settings, section).metric
        return fit_link_metrics(
            training.probes[patches], training.gallery[patches], training.same, links, own
        )

    def encoder(learned: Learned, settings: Settings) -> Callable[[Images], Arrays]:
        links = links_of(settings, section)
        scorer = LinkScorer(learned[name], links, np.arange(len(links)))
        return lambda images: {f"{section}_terms": scorer.gallery_terms(images[patches])}

    return Part(
        name=name,
        module=__name__,
        settings=("seed", f"{section}.metric", *link_settings(section)),
        needs=(projection,),
        arrays=(f"{section}_terms",),
        fit=fit,
        encoder=encoder,
        sides=("gallery",),
        encodes="test",
    )
