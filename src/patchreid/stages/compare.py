"""Feature stores to a store with one entry per pair of images."""

from patchreid.datasets.table import Dataset
from patchreid.methods.contract import PairFeature
from patchreid.methods.images import SIDES, Held
from patchreid.parallel import map_blocks, strides
from patchreid.settings import Settings
from patchreid.stages.task import StoredSource, Task
from patchreid.stores import BATCH


def compare(task: Task, dataset: Dataset, node: PairFeature, settings: Settings) -> None:
    source = StoredSource(dataset, node, task.inputs)
    probes, gallery = (source.all_images(side) for side in SIDES)
    held = Held({name: gallery[name] for need in node.needs for name in need.arrays}, gallery.cameras)
    batches = strides(len(probes), BATCH)
    results = map_blocks(
        lambda rows: node.compare(probes.subset(rows), held.images("gallery"), settings), batches, "probes"
    )
    with task.writer() as store:
        store.put({"probe/rows": probes.rows, "gallery/rows": gallery.rows})
        for rows, arrays in zip(batches, results, strict=True):
            store.put_rows(arrays, rows, len(probes), "", node.compressed)
