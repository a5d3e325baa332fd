"""The part that gives each image its salience map (Algorithm 1 of Zhao et al.)."""

from collections.abc import Callable

from patchreid.arrays import Arrays
from patchreid.methods.contract import Learned, Part
from patchreid.methods.images import Images, Training
from patchreid.methods.zhao.descriptors import DESCRIPTORS
from patchreid.methods.zhao.matches import MATCHES
from patchreid.methods.zhao.references import REFERENCE_SETTINGS, REFERENCES, references_for, scores_against
from patchreid.salience.maps import salience_probability, to_levels
from patchreid.settings import Settings


def _encoder(learned: Learned, settings: Settings) -> Callable[[Images], Arrays]:
    references = {**learned[REFERENCES.name], **learned["zhao_salience"]}
    bandwidth = settings.zhao.salience_bandwidth * references["typical_distance"][0]

    def encode(images: Images) -> Arrays:
        scores = scores_against(images, references_for(images, references), settings)
        return {"salience": to_levels(salience_probability(scores, bandwidth))}

    return encode


def _export(training: Training, learned: Learned) -> Arrays:
    rows = learned[REFERENCES.name]
    return {
        f"{images.side}_descriptors": images.source.read(
            "zhao_descriptors", images.side, rows[f"{images.side}_rows"]
        )
        for images in (training.probes, training.gallery)
    }


SALIENCE = Part(
    name="zhao_salience",
    module=__name__,
    settings=("zhao.salience_bandwidth", *REFERENCE_SETTINGS),
    needs=(DESCRIPTORS, MATCHES, REFERENCES),
    arrays=("salience",),
    encoder=_encoder,
    export=_export,
)
