"""Images to a feature store."""

from patchreid.arrays import Arrays
from patchreid.datasets.images import read_image
from patchreid.datasets.table import Dataset
from patchreid.methods.contract import Feature
from patchreid.methods.images import SIDES, Images
from patchreid.settings import Settings
from patchreid.stages.per_image import write_per_image
from patchreid.stages.task import StoredSource, Task


def describe(task: Task, dataset: Dataset, node: Feature, settings: Settings) -> None:
    source = StoredSource(dataset, node, task.inputs)

    def compute(images: Images) -> Arrays:
        pixels = (read_image(dataset.root / dataset.paths[row]) for row in images.rows)
        return node.describe(pixels, images.side, settings)

    with task.writer() as store:
        for side in SIDES:
            write_per_image(store, source.all_images(side), compute, node)
