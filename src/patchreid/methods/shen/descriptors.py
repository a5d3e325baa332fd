"""Dense colour + SIFT on Shen et al.'s probe and gallery grids."""

from collections.abc import Iterable

from patchreid.arrays import Array, Arrays, Side
from patchreid.features.grid import Grid
from patchreid.methods.contract import Feature
from patchreid.methods.dense import describe_on_grid
from patchreid.settings import Grids, Settings


def grid_of(side: Side, grids: Grids) -> Grid:
    return Grid(
        grids.image_size, grids.patch_size, grids.probe_step if side == "probe" else grids.gallery_step
    )


def _describe(images: Iterable[Array], side: Side, settings: Settings) -> Arrays:
    return {
        "shen_descriptors": describe_on_grid(images, grid_of(side, settings.shen.grids), settings.colour_sift)
    }


DESCRIPTORS = Feature(
    name="shen_descriptors",
    module=__name__,
    settings=("colour_sift", "shen.grids"),
    arrays=("shen_descriptors",),
    describe=_describe,
    check=lambda settings: grid_of("probe", settings.shen.grids),
)
