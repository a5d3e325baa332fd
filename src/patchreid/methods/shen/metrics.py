"""The part that learns one metric per link."""

from collections.abc import Callable

import numpy as np

from patchreid.arrays import Arrays
from patchreid.correspondence.links import Links
from patchreid.methods.contract import Learned, Part, generator
from patchreid.methods.images import Images, Training
from patchreid.methods.shen.descriptors import grid_of
from patchreid.methods.shen.groups import group_numbers, group_pairs
from patchreid.methods.shen.projection import PATCHES, PROJECTION
from patchreid.metrics.kissme import fit_link_metrics, pair_weights
from patchreid.metrics.link_scores import LinkScorer
from patchreid.settings import Settings

MAX_IMAGES = 4000
LINK_SETTINGS = ("shen.grids", "shen.search_range")


def links_of(settings: Settings) -> Links:
    grids = settings.shen.grids
    return Links.within(grid_of("probe", grids), grid_of("gallery", grids), settings.shen.search_range)


def metrics_between(metrics: Arrays, links: Links, pair: int) -> tuple[Arrays, slice]:
    """The metrics of one of `group_pairs`, and its span: pairs follow each other on the link axis."""
    span = slice(pair * len(links), (pair + 1) * len(links))
    return {key: values[span] for key, values in metrics.items()}, span


def metrics_part(section: str) -> Part:
    """For the settings under `<section>.metric`."""
    name = f"{section}_metrics"

    def fit(training: Training, learned: Learned, settings: Settings) -> Arrays:
        training = training.at_most(MAX_IMAGES, generator(settings, name))
        probes, gallery = training.probes[PATCHES], training.gallery[PATCHES]
        groups, links, own = (
            settings.protocol.camera_groups,
            links_of(settings),
            getattr(settings, section).metric,
        )
        probe_groups, gallery_groups = (
            group_numbers(side.cameras, groups) for side in (training.probes, training.gallery)
        )
        fits = [
            fit_link_metrics(
                probes,
                gallery,
                pair_weights(training.same, probe_groups == a, gallery_groups == b),
                links,
                own,
            )
            for a, b in group_pairs(groups)
        ]
        return (
            fits[0]
            if len(fits) == 1
            else {key: np.concatenate([each[key] for each in fits]) for key in fits[0]}
        )

    def encoder(learned: Learned, settings: Settings) -> Callable[[Images], Arrays]:
        links = links_of(settings)
        scorers = [
            LinkScorer(metrics_between(learned[name], links, number)[0], links, np.arange(len(links)))
            for number, _ in enumerate(group_pairs(settings.protocol.camera_groups))
        ]

        def encode(images: Images) -> Arrays:
            patches = images[PATCHES]
            return {f"{section}_terms": np.hstack([scorer.gallery_terms(patches) for scorer in scorers])}

        return encode

    return Part(
        name=name,
        module=__name__,
        settings=("seed", "protocol.camera_groups", f"{section}.metric", *LINK_SETTINGS),
        needs=(PROJECTION,),
        arrays=(f"{section}_terms",),
        fit=fit,
        encoder=encoder,
        sides=("gallery",),
        encodes="test",
    )
