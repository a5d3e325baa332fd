"""Time and memory, from the record that each job wrote when it ran."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from patchreid.report.published import published_seconds, times_source
from patchreid.report.run import Entry, Results
from patchreid.report.table import Row, Table, difference, signed, with_spread

_PHASES = {"training": ("learn",), "testing": ("score", "rank")}
_TRIAL, _BLOCK = re.compile(r"^trials/(\d+)/"), re.compile(r"/\d+$")


def running_times_table(datasets: Sequence[Results]) -> Table:
    rows, records = [], []
    for results in datasets:
        threads = sorted({own["threads"] for name, own in results.records.items() if _TRIAL.match(name)})
        listed = " or ".join(map(str, threads))
        rows.append(Row([f"{results.run.title} (threads per job: {listed})"], "heading"))
        for method in results.run.methods:
            cells = [method.name + (" (another protocol)" if method.reranking else "")]
            for phase, stages in _PHASES.items():
                mean, spread = _seconds_per_trial(results, method, stages)
                theirs = published_seconds(results.run.benchmark, method.name).get(phase)
                gap = difference(mean, theirs)
                cells += [with_spread(mean, spread, 2), with_spread(theirs, None), signed(gap)]
                records.append(
                    {"dataset": results.run.name, "method": method.name, "phase": phase}
                    | {"seconds": mean, "std": spread, "threads": listed, "published": theirs}
                    | {"difference": gap, "source": times_source() if theirs else "", "note": method.note}
                )
            rows.append(Row(cells, method=method.name))
    notes = {method.name: method.note for results in datasets for method in results.run.methods}
    return Table(
        name="running_times",
        title="Running times (Shen et al., Table 5)",
        header=["Method", "Training", "Published", "Difference", "Testing", "Published", "Difference"],
        rows=rows,
        notes=[
            "Wall-clock seconds per trial, mean ± standard deviation, as each job measured them when it ran. "
            "Descriptors and patch matches that no split changes are left out. Training includes applying "
            "the learned parts to the test images, and a part that methods share counts for each of them.",
            f"Published: {times_source()}, on other hardware.",
            *(f"{name}: {note}" for name, note in notes.items() if note),
        ],
        records=records,
    )


def stages_table(results: Results) -> Table:
    """All trials and score blocks of a stage make one row."""
    stages = defaultdict(list)
    for name, record in results.records.items():
        stages[_BLOCK.sub("", _TRIAL.sub("", name))].append(record)
    stages["all of these"] = list(results.records.values())
    rows = [
        Row(
            [
                stage,
                str(len(own)),
                *(f"{sum(record[key] for record in own):.1f}" for key in ("seconds", "cpu_seconds")),
                *(f"{max(record[key] for record in own):.0f}" for key in ("threads", "peak_mb")),
            ]
        )
        for stage, own in stages.items()
    ]
    return Table(
        name="stages",
        title="Time and memory",
        header=["Stage", "Jobs", "Wall s", "CPU s", "Threads", "Peak MB"],
        rows=rows,
        notes=["Times are summed over jobs, and memory is the largest job's. Cached jobs count as they ran."],
    )


def _seconds_per_trial(
    results: Results, method: Entry, stages: Sequence[str]
) -> tuple[float | None, float | None]:
    seconds = np.zeros(results.run.trials)
    for name in method.jobs:
        if trial := _TRIAL.match(name):
            if name not in results.records:
                return None, None
            if results.records[name]["stage"] in stages:
                seconds[int(trial[1])] += results.records[name]["seconds"]
    return round(float(seconds.mean()), 3), round(float(seconds.std(ddof=1)), 3) if len(seconds) > 1 else None
