"""A trial's training people to the store of one learned part."""

from patchreid.datasets.splits import Trial
from patchreid.datasets.table import Dataset
from patchreid.methods.contract import Part
from patchreid.methods.images import Training
from patchreid.settings import Settings
from patchreid.stages.per_image import write_per_image
from patchreid.stages.task import StoredSource, Task


def learn(task: Task, dataset: Dataset, node: Part, settings: Settings, trial: Trial) -> None:
    source = StoredSource(dataset, node, task.inputs)
    fitted = node.fit(Training.of(source, trial.train_probes, trial.train_gallery), source.learned, settings)
    with task.writer() as store:
        store.put(fitted)
        if node.encoder:
            encode = node.encoder({**source.learned, node.name: fitted}, settings)
            for side in node.sides:
                images = source.all_images(side) if node.encodes == "all" else source.test_images(side, trial)
                write_per_image(store, images, encode, node)
