"""Every benchmark's rankings to the papers' tables."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from patchreid.report.ablations import ablation_table
from patchreid.report.accuracy import accuracy_table
from patchreid.report.formats import write_tables
from patchreid.report.times import running_times_table
from patchreid.stages.report_results import read_results
from patchreid.stages.task import Task


def tables(task: Task, datasets: Sequence[Mapping[str, Any]], absent: Sequence[str]) -> list[str]:
    """Each of `datasets` holds the arguments of `read_results`."""
    measured = [read_results(task, **arguments) for arguments in datasets]
    content = []
    for results in measured:
        table = accuracy_table(results, with_successors=True)
        content.append(replace(table, notes=[*table.notes, *results.notes]))
    content += [ablation_table(measured), running_times_table(measured)]
    remarks = [f"Not run, because the data were not found: {', '.join(absent)}."] if absent else []
    task.outputs[0].mkdir()
    write_tables(task.outputs[0], [table for table in content if table.records], remarks)
    return remarks
