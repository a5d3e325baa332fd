"""Learned parts to the scores of a block of test probes against the whole test gallery."""

from patchreid.datasets.splits import Trial
from patchreid.datasets.table import Dataset
from patchreid.methods.contract import Method
from patchreid.methods.images import SIDES
from patchreid.settings import Settings
from patchreid.stages.task import StoredSource, Task


def score(task: Task, dataset: Dataset, node: Method, settings: Settings, trial: Trial, block: slice) -> None:
    source = StoredSource(dataset, node, task.inputs)
    probes, gallery = (source.test_images(side, trial) for side in SIDES)
    probes = probes.subset(block)
    scores = node.scorer(source.learned, settings).score(probes, gallery)
    with task.writer() as store:
        store.put({"scores": scores, "probe_rows": probes.rows, "gallery_rows": gallery.rows})
