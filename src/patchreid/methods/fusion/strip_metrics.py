"""The parts that learn a likelihood ratio per strip, on hand-crafted or on deep features."""

from collections.abc import Callable

from patchreid.arrays import Array, Arrays
from patchreid.features.deep import backbone_blocks
from patchreid.features.stripes import BLOCKS
from patchreid.methods.contract import Feature, Learned, Part, generator
from patchreid.methods.fusion.backbone import BACKBONE
from patchreid.methods.gog import GOG
from patchreid.methods.images import Images, Training
from patchreid.metrics.whole_ratio import StripEmbedder, fit_strip_ratio
from patchreid.settings import Settings


def _part(feature: Feature, source: str, layout: Callable[[int, Settings], Array]) -> Part:
    """`layout` gives the strips' places in a `source` vector of that length."""
    name, array = f"{source}_metric", f"{source}_embedding"

    def fit(training: Training, learned: Learned, settings: Settings) -> Arrays:
        own = settings.fusion.strips
        training = training.at_most(own.max_images, generator(settings, name))
        probes, gallery = training.probes[source], training.gallery[source]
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
        embedder = StripEmbedder(learned[name])
        return lambda images: {array: embedder.embed(images[source], images.side)}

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


STRIP_METRIC = _part(GOG, "strips", lambda length, settings: BLOCKS)
BACKBONE_METRIC = _part(
    BACKBONE, "backbone", lambda length, settings: backbone_blocks(length, settings.deep.layers)
)
