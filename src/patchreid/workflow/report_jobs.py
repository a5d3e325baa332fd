"""The jobs that write a dataset's report and the papers' tables."""

import functools
from collections.abc import Callable, Iterable
from dataclasses import asdict
from typing import Any

import numpy as np
from pydantic_core import to_jsonable_python

from patchreid.config import Config, merged_paths
from patchreid.datasets.benchmarks import BENCHMARKS, find_benchmark
from patchreid.datasets.benchmarks.benchmark import Benchmark
from patchreid.datasets.reading import dataset_folder
from patchreid.methods.contract import Method, Reranking, parts_of
from patchreid.project import TEMPLATES
from patchreid.report.published import PUBLISHED_FILE, protocol_differences
from patchreid.report.run import STRUCTURES, Entry, Run
from patchreid.sources import file_hash
from patchreid.workflow.job import Job
from patchreid.workflow.plan import RESULTS, Plan, trial_name


@functools.cache
def report_job(plan: Plan) -> Job:
    measured, needs = _measurements(plan)
    run, shown = measured["run"], _settings_read(plan)
    arguments = measured | {
        "dataset": plan.dataset,
        "trial": plan.trials[0],
        "methods": plan.methods,
        "settings": plan.experiment.settings,
        "shown_settings": shown,
    }
    return Job(
        stage="report",
        name="report",
        folder=plan.folder,
        outputs=(plan.folder / "report.html", plan.folder / "figures"),
        arguments=arguments,
        needs=needs | _illustrated(plan, run),
        settings=shown,
        sizes=plan.sizes,
        data={
            "run": asdict(run),
            "skipped": len(plan.dataset.skipped),
            "files": file_hash(PUBLISHED_FILE, *TEMPLATES.glob("*.html"), *TEMPLATES.glob("*.css")),
        },
    )


def tables_job(config: Config, plan_of: Callable[[str], Plan]) -> Job:
    # A second population in another benchmark's folder doubles the work, so it has to be asked for.
    wanted = [each for each in BENCHMARKS if not each.folder or each.name in config.run.datasets]
    present = [each for each in wanted if dataset_folder(config.run.data_dir, each.name).is_dir()]
    absent = [_title(each) for each in wanted if each not in present]
    found = [_measurements(plan_of(each.name)) for each in present]
    datasets = [measured for measured, _ in found]
    runs = [asdict(measured["run"]) for measured in datasets]
    return Job(
        stage="tables",
        name="tables",
        folder=RESULTS,
        outputs=(RESULTS / "tables",),
        arguments={"datasets": datasets, "absent": absent},
        needs={label: job for _, needs in found for label, job in needs.items()},
        data={"runs": runs, "absent": absent, "files": file_hash(PUBLISHED_FILE)},
    )


@functools.cache
def _measurements(plan: Plan) -> tuple[dict[str, Any], dict[str, Job]]:
    """The arguments of `read_results`, and the jobs whose outputs it reads."""
    experiment, benchmark = plan.experiment, find_benchmark(plan.name)
    ranks = {
        method: [plan.rank(trial_name(number), method.name.lower()) for number in range(len(plan.trials))]
        for method in plan.methods
    }
    run = Run(
        name=plan.name,
        title=_title(benchmark) if benchmark else plan.name,
        benchmark=benchmark.name if benchmark else "",
        protocol=experiment.describe_protocol(),
        differences=protocol_differences(experiment),
        methods=[
            Entry(method.name, method.note, isinstance(method, Reranking), tuple(_with_needs(jobs)))
            for method, jobs in ranks.items()
        ],
        training_people=len(plan.trials[0].train_people),
        gallery_people=[experiment.gallery_people(trial) for trial in plan.trials],
    )
    summaries = {run.label(job.name, 0): job for job in (plan.images(), plan.splits(), plan.cmc())}
    needs = {run.label(m.name, number): job for m, jobs in ranks.items() for number, job in enumerate(jobs)}
    identities = np.array(plan.dataset.identities)
    measured = {
        "run": run,
        "people": [identities[trial.test_probes] for trial in plan.trials],
        "records": {name: job.record for name, job in _with_needs(summaries.values()).items()},
    }
    return measured, summaries | needs


def _title(benchmark: Benchmark) -> str:
    """Two populations in one folder share a title."""
    return f"{benchmark.title} ({benchmark.name})" if benchmark.folder else benchmark.title


def _illustrated(plan: Plan, run: Run) -> dict[str, Job]:
    """The first trial's learned parts, and every trial's boosting history."""
    scored = [method if isinstance(method, Method) else method.base for method in plan.methods]
    parts = dict.fromkeys(part.name for method in scored for part in parts_of(method))
    needs = {
        run.label(part, number): plan.learn(trial_name(number), part)
        for part in parts
        for number in range(run.trials if part.endswith(STRUCTURES) else 1)
    }
    if not any(part.endswith(STRUCTURES) for part in parts):
        # Each method then explains a pair itself, from all that it scores with.
        for method in scored:
            scoring = plan.score(trial_name(0), method.name.lower(), "0")
            needs |= {run.label(name, 0): job for name, job in scoring.needs.items()}
    return needs


def _with_needs(jobs: Iterable[Job], found: dict[str, Job] | None = None) -> dict[str, Job]:
    """By name, each after the jobs that it needs."""
    found = {} if found is None else found
    for job in jobs:
        if job.name not in found:
            _with_needs(job.needs.values(), found)
            found[job.name] = job
    return found


def _settings_read(plan: Plan) -> dict[str, Any]:
    settings = plan.experiment.settings
    nested = to_jsonable_python({"seed": settings.seed, "protocol": settings.protocol})
    for job in _with_needs([plan.cmc()]).values():
        own = job.recipe["settings"]
        nested = merged_paths(nested, {"demo": own} if job.stage == "demo" else own)
    return nested
