"""The hand-crafted whole-image descriptors as a feature: GOG, and Fusion's strips, which build on it."""

from collections.abc import Iterable

import numpy as np

from patchreid.arrays import Array, Arrays, Side
from patchreid.datasets.images import resize
from patchreid.features.gog import HEIGHT, WIDTH, describe_gog
from patchreid.features.stripes import describe_stripes
from patchreid.methods.contract import Feature
from patchreid.settings import Settings


def _describe(images: Iterable[Array], side: Side, settings: Settings) -> Arrays:
    sized = [resize(image, (HEIGHT, WIDTH)) for image in images]
    gog = np.stack([describe_gog(image) for image in sized])
    return {"gog": gog, "strips": np.array(list(map(describe_stripes, sized, gog)), np.float16)}


GOG = Feature(name="gog", module=__name__, arrays=("gog", "strips"), describe=_describe)
