"""All trials' rankings to cmc.csv and cmc_curves.csv."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from patchreid.evaluation.ranking import Evaluation
from patchreid.evaluation.summary import summarise
from patchreid.stages.task import Task
from patchreid.stores import Store
from patchreid.tables import write_csv


def read_evaluation(path: Path, gallery_people: int) -> Evaluation:
    store = Store(path)
    return Evaluation(store.read("match_rank"), store.read("average_precision"), gallery_people)


def cmc(task: Task, protocol: str, notes: Mapping[str, str], gallery_people: Sequence[int]) -> None:
    """`notes` has an entry for each method, and `gallery_people` one for each trial."""
    rows, curves = [], []
    for method, note in notes.items():
        trials = [
            read_evaluation(task.inputs[f"{method} {number}"], people)
            for number, people in enumerate(gallery_people)
        ]
        rows.append({"method": method, **summarise(trials), "protocol": protocol, "note": note})
        for number, trial in enumerate(trials):
            curves += [(method, number, k + 1, rate) for k, rate in enumerate(trial.cmc().round(4).tolist())]
    write_csv(task.outputs[0], list(rows[0]), (row.values() for row in rows))
    write_csv(task.outputs[1], ("method", "trial", "rank", "rate"), curves)
