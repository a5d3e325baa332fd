"""The trials to splits.csv."""

from collections.abc import Sequence

from patchreid.datasets.splits import COLUMNS, Trial
from patchreid.stages.task import Task
from patchreid.tables import write_csv


def splits(task: Task, trials: Sequence[Trial]) -> None:
    rows = (
        (number, person, subset)
        for number, trial in enumerate(trials)
        for subset, people in (("train", trial.train_people), ("test", trial.test_people))
        for person in people
    )
    write_csv(task.outputs[0], COLUMNS, rows)
