"""Reads one dataset's rankings and job records, for the report and for the tables."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from patchreid.arrays import Array
from patchreid.report.run import Results, Run
from patchreid.stages.cmc import read_evaluation
from patchreid.stages.task import Task


def read_results(task: Task, run: Run, people: Sequence[Array], records: Mapping[str, Path]) -> Results:
    evaluations = {
        method.name: [
            read_evaluation(task.inputs[run.label(method.name, trial)], count)
            for trial, count in enumerate(run.gallery_people)
        ]
        for method in run.methods
    }
    found = {}
    for name, path in records.items():
        # A lost record costs a timing, which is not worth redoing the job for.
        with suppress(OSError, ValueError):
            found[name] = json.loads(path.read_bytes())
    return Results(run, evaluations, people, found)
