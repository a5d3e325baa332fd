"""A dataset's folder to images.csv, once every image has been decoded."""

from patchreid.datasets.checks import check_images, dataset_notes
from patchreid.datasets.table import Dataset
from patchreid.stages.task import Task
from patchreid.tables import write_csv


def images(task: Task, dataset: Dataset) -> list[str]:
    duplicates = check_images(dataset)
    rows = zip(dataset.paths, dataset.identities, dataset.cameras, strict=True)
    write_csv(task.outputs[0], ("path", "identity", "camera"), rows)
    return dataset_notes(dataset, duplicates)
