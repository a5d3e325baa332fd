LEARN = pipeline.stage("learn")


rule learn:
    """Fit one part on a trial's training people: a projection, metric, structure, salience or weights."""
    input:
        LEARN.inputs,
    output:
        store=directory("results/{dataset}/trials/{trial}/{part}.zarr"),
        record="results/{dataset}/records/trials/{trial}/{part}.json",
    log:
        "results/{dataset}/logs/trials/{trial}/{part}.log",
    priority: LEARN.priority
    group:
        LEARN.group
    threads: LEARN.threads
    resources:
        mem_mb=LEARN.memory,
        runtime=LEARN.runtime,
    params:
        key=LEARN.key,
    run:
        LEARN.run(wildcards, threads, log)
