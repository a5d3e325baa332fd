"""Fusion's hand-crafted strip descriptor as a feature."""

from collections.abc import Iterable

import numpy as np

from patchreid.arrays import Array, Arrays
from patchreid.datasets.images import resize
from patchreid.features.gog import HEIGHT, WIDTH, describe_gog
from patchreid.features.stripes import describe_stripes
from patchreid.methods.contract import Feature
from patchreid.methods.images import Side
from patchreid.settings import Settings


def _describe(images: Iterable[Array], side: Side, settings: Settings) -> Arrays:
    sized = (resize(image, (HEIGHT, WIDTH)) for image in images)
    return {
        "strips": np.stack(
            [describe_stripes(image, describe_gog(image)[0]).astype(np.float16) for image in sized]
        )
    }


STRIPS = Feature(name="strips", module=__name__, arrays=("strips",), describe=_describe)
