"""The GOG descriptor as a feature."""

from collections.abc import Iterable

import numpy as np

from patchreid.arrays import Array, Arrays
from patchreid.datasets.images import resize
from patchreid.features.gog import HEIGHT, WIDTH, describe_gog
from patchreid.methods.contract import Feature
from patchreid.methods.images import Side
from patchreid.settings import Settings


def _describe(images: Iterable[Array], side: Side, settings: Settings) -> Arrays:
    return {"gog": np.stack([describe_gog(resize(image, (HEIGHT, WIDTH)))[0] for image in images])}


GOG = Feature(name="gog", module=__name__, arrays=("gog",), describe=_describe)
