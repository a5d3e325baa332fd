"""The part that picks the reference images and measures the distance that both bandwidths scale with."""

import numpy as np

from patchreid.arrays import Array, Arrays, Side
from patchreid.methods.contract import Learned, Part, generator
from patchreid.methods.images import Held, Images, Training
from patchreid.methods.zhao.descriptors import DESCRIPTORS
from patchreid.methods.zhao.matches import MATCH_SETTINGS, MATCHES, patch_matches
from patchreid.salience.maps import salience_scores, typical_distance
from patchreid.settings import Settings

REFERENCE_SETTINGS = ("zhao.references", *MATCH_SETTINGS)


def scores_against(images: Images, references: Images, settings: Settings) -> Array:
    """Eq. 2 for `images`, against references from the other side that show other people."""
    if images.side == "probe":
        (distances,) = patch_matches(images, references, ("distance",), settings)
    else:
        (distances,) = patch_matches(references, images, ("reverse_distance",), settings)
        distances = distances.transpose(1, 0, 2)
    usable = images.people[:, None] != references.people
    return salience_scores(distances, usable, settings.zhao.references.neighbour_share)


def references_for(images: Images, own: Arrays) -> Images:
    """The other side's references: from a saved model's descriptors, or else from the dataset."""
    side: Side = "gallery" if images.side == "probe" else "probe"
    if (descriptors := own.get(f"{side}_descriptors")) is not None:
        return Held({"zhao_descriptors": descriptors}, np.full(len(descriptors), "")).images(side)
    return Images(images.source, side, own[f"{side}_rows"])


def _draw(images: Images, count: int, rng: np.random.Generator) -> Images:
    """One image each of up to `count` people."""
    order = rng.permutation(len(images))
    firsts = np.sort(np.unique(images.people[order], return_index=True)[1])
    return images.subset(np.sort(order[firsts[:count]]))


def _fit(training: Training, learned: Learned, settings: Settings) -> Arrays:
    rng, count = generator(settings, "zhao_references"), settings.zhao.references.count
    probes, gallery = _draw(training.probes, count, rng), _draw(training.gallery, count, rng)
    typical = typical_distance(scores_against(probes, gallery, settings))
    return {"probe_rows": probes.rows, "gallery_rows": gallery.rows, "typical_distance": np.array([typical])}


REFERENCES = Part(
    name="zhao_references",
    module=__name__,
    settings=("seed", *REFERENCE_SETTINGS),
    needs=(DESCRIPTORS, MATCHES),
    fit=_fit,
)
