"""The parts that learn a likelihood ratio per strip, on hand-crafted or on deep features."""

from collections.abc import Callable

from patchreid.arrays import Array, Arrays
from patchreid.features.deep import backbone_blocks
from patchreid.features.stripes import BLOCKS
from patchreid.methods.contract import Feature, Learned, Part, generator
from patchreid.methods.fusion.backbone import BACKBONE
from patchreid.methods.fusion.strip_features import STRIPS
from patchreid.methods.images import Images, Training
from patchreid.metrics.whole_ratio import embed_strip_ratio, fit_strip_ratio
from patchreid.settings import Settings


def _part(feature: Feature, layout: Callable[[int, Settings], Array]) -> Part:
    """`layout` gives the strips' places in a feature vector of that length."""
    name, array = f"{feature.name}_metric", f"{feature.name}_embedding"

    def fit(training: Training, learned: Learned, settings: Settings) -> Arrays:
        own = settings.fusion.strips
        training = training.at_most(own.max_images, generator(settings, name))
        probes, gallery = training.probes[feature.name], training.gallery[feature.name]
        return fit_strip_ratio(
            probes,
            gallery,
            training.same,
            blocks=layout(probes.shape[1], settings),
            gamma=own.gamma,
            ridge=own.ridge,
            components=own.components,
            opposed=own.opposed,
        )

    def encoder(learned: Learned, settings: Settings) -> Callable[[Images], Arrays]:
        return lambda images: {array: embed_strip_ratio(learned[name], images[feature.name], images.side)}

    return Part(
        name=name,
        module=__name__,
        settings=("seed", "fusion.strips", *feature.settings),
        needs=(feature,),
        arrays=(array,),
        fit=fit,
        encoder=encoder,
        encodes="test",
    )


STRIP_METRIC = _part(STRIPS, lambda length, settings: BLOCKS)
BACKBONE_METRIC = _part(BACKBONE, lambda length, settings: backbone_blocks(length, settings.deep.layers))
