"""One dataset's rankings and learned parts to report.html and figures/."""

import functools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from patchreid.arrays import Array
from patchreid.datasets.splits import Trial
from patchreid.datasets.table import Dataset
from patchreid.methods.contract import Method, Reranking
from patchreid.report.examples import strips
from patchreid.report.markup import Thumbnails
from patchreid.report.page import save_illustrations, write_report
from patchreid.report.run import Run
from patchreid.report.style import styled
from patchreid.settings import Settings
from patchreid.stages.report_figures import illustrations
from patchreid.stages.report_results import read_results
from patchreid.stages.report_trial import FirstTrial
from patchreid.stages.task import Task


def report(
    task: Task,
    run: Run,
    people: Sequence[Array],
    records: Mapping[str, Path],
    dataset: Dataset,
    trial: Trial,
    methods: Sequence[Method | Reranking],
    settings: Settings,
    shown_settings: Mapping[str, Any],
) -> None:
    page, folder = task.outputs
    results = read_results(task, run, people, records)
    first = FirstTrial(task, run, dataset, trial, methods, settings)
    folder.mkdir()
    with styled():
        sections = save_illustrations(folder, illustrations(results, first))
    thumbnails = Thumbnails()
    thumbnail = functools.cache(lambda row: thumbnails.add(first.pixels(row)))
    shown = {method.name: strips(first.ranking(method.name), thumbnail) for method in methods}
    counts = {
        "Images": len(dataset.paths),
        "People": len(set(dataset.identities)),
        "Cameras named": len(set(dataset.cameras) - {""}),
        "Files skipped": len(dataset.skipped),
        "Trials": run.trials,
        "Probes in the first trial": len(trial.test_probes),
        "Its gallery images": len(trial.test_gallery),
    }
    write_report(page, results, sections, shown, thumbnails, counts, shown_settings)
