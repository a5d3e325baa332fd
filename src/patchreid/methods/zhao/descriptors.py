"""Dense colour + SIFT on Zhao et al.'s grid."""

from collections.abc import Iterable

from patchreid.arrays import Array, Arrays, Side
from patchreid.features.grid import Grid
from patchreid.methods.contract import Feature
from patchreid.methods.dense import describe_on_grid
from patchreid.settings import Settings


def grid_of(settings: Settings) -> Grid:
    own = settings.zhao.grid
    assert own.image_size, "the dataset's size is filled in by Config.settings_for"
    return Grid(own.image_size, own.patch_size, own.step)


def _describe(images: Iterable[Array], side: Side, settings: Settings) -> Arrays:
    return {"zhao_descriptors": describe_on_grid(images, grid_of(settings), settings.colour_sift)}


DESCRIPTORS = Feature(
    name="zhao_descriptors",
    module=__name__,
    settings=("colour_sift", "zhao.grid"),
    arrays=("zhao_descriptors",),
    compressed=("zhao_descriptors",),
    describe=_describe,
    check=grid_of,
)
