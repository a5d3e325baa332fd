"""Scores to one trial's ranking, as a store and as a table."""

import numpy as np

from patchreid.datasets.splits import Trial
from patchreid.datasets.table import Dataset
from patchreid.evaluation.ranking import best_entries, evaluate
from patchreid.methods.contract import Method, Reranking
from patchreid.settings import Settings
from patchreid.stages.task import Task
from patchreid.stores import Store
from patchreid.tables import write_csv

BEST_ENTRIES = 10


def rank(task: Task, dataset: Dataset, node: Method | Reranking, settings: Settings, trial: Trial) -> None:
    scores = np.concatenate([Store(path).read("scores") for path in task.inputs.values()])
    if isinstance(node, Reranking):
        scores = node.rerank(scores, settings)
    people = np.unique(dataset.identities, return_inverse=True)[1]
    probe_people, gallery_people = people[trial.test_probes], people[trial.test_gallery]
    result = evaluate(scores, probe_people, gallery_people)
    best_rows = trial.test_gallery[best_entries(scores, probe_people, gallery_people, BEST_ENTRIES)]
    with task.writer() as store:
        store.put(
            {
                "probe_rows": trial.test_probes,
                "match_rank": result.match_rank,
                "average_precision": result.average_precision,
                "best_rows": best_rows,
            }
        )
    header = ["probe", "identity", "match_rank", *(f"gallery_{k + 1}" for k in range(best_rows.shape[1]))]
    rows = (
        [dataset.paths[probe], dataset.identities[probe], match_rank, *(dataset.paths[row] for row in best)]
        for probe, match_rank, best in zip(
            trial.test_probes, result.match_rank.tolist(), best_rows, strict=True
        )
    )
    write_csv(task.outputs[1], header, rows)
