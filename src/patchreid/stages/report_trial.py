"""The images, rankings and learned parts of the trial that a report takes its examples from."""

from collections.abc import Sequence

import numpy as np

from patchreid.arrays import Array, Side
from patchreid.datasets.images import read_image
from patchreid.datasets.splits import Trial
from patchreid.datasets.table import Dataset
from patchreid.methods.contract import Method, Node, Part, Reranking, parts_of
from patchreid.methods.images import Images
from patchreid.report.examples import Ranking
from patchreid.report.run import Run
from patchreid.settings import Settings
from patchreid.stages.task import StoredSource, Task
from patchreid.stores import Store


class FirstTrial:
    def __init__(
        self,
        task: Task,
        run: Run,
        dataset: Dataset,
        trial: Trial,
        methods: Sequence[Method | Reranking],
        settings: Settings,
    ) -> None:
        self.dataset, self.trial, self.settings = dataset, trial, settings
        self.methods = [method for method in methods if isinstance(method, Method)]
        bases = [method.base for method in methods if isinstance(method, Reranking)]
        self.parts: dict[str, Part] = {p.name: p for m in (*self.methods, *bases) for p in parts_of(m)}
        self.names = [method.name for method in methods]
        self._inputs, self._run = task.inputs, run
        self._rankings: dict[str, Ranking] = {}

    def pixels(self, row: int) -> Array:
        return read_image(self.dataset.root / self.dataset.paths[row])

    def store(self, name: str, trial: int = 0) -> Store:
        return Store(self._inputs[self._run.label(name, trial)])

    def ranking(self, method: str) -> Ranking:
        if method not in self._rankings:
            store, trial = self.store(method), self.trial
            arrays = store.read("match_rank"), store.read("best_rows")
            self._rankings[method] = Ranking(self.dataset, trial.test_probes, trial.test_gallery, *arrays)
        return self._rankings[method]

    def source(self, *needs: Node) -> StoredSource:
        labels = {need.name: self._run.label(need.name, 0) for need in needs}
        inputs = {name: self._inputs[label] for name, label in labels.items() if label in self._inputs}
        return StoredSource(self.dataset, Node(name="report", module=__name__, needs=needs), inputs)


def one_image(source: StoredSource, side: Side, row: int) -> Images:
    return Images(source, side, np.array([row]))
