from patchreid.workflow.report_jobs import report_job, tables_job
from patchreid.workflow.rules import Stage

REPORT = Stage(pipeline, lambda dataset: report_job(pipeline.plan(dataset)))
TABLES = Stage(pipeline, lambda: tables_job(pipeline.config, pipeline.plan))


rule report:
    """Write one dataset's page, and its figures as PNG and PDF."""
    input:
        REPORT.inputs,
    output:
        page="results/{dataset}/report.html",
        figures=directory("results/{dataset}/figures"),
        record="results/{dataset}/records/report.json",
    log:
        "results/{dataset}/logs/report.log",
    threads: 1
    resources:
        mem_mb=REPORT.memory,
        runtime=REPORT.runtime,
    params:
        key=REPORT.key,
    run:
        REPORT.run(wildcards, threads, log)


rule tables:
    """Write the papers' tables for the benchmarks that are present."""
    input:
        TABLES.inputs,
    output:
        folder=directory("results/tables"),
        record="results/records/tables.json",
    log:
        "results/logs/tables.log",
    threads: 1
    resources:
        mem_mb=TABLES.memory,
        runtime=TABLES.runtime,
    params:
        key=TABLES.key,
    run:
        TABLES.run(wildcards, threads, log)
