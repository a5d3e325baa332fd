FEATURE = pipeline.stage("feature")


rule feature:
    """Compute descriptors or patch matches, which no split changes."""
    input:
        FEATURE.inputs,
    output:
        store=directory("results/{dataset}/features/{feature}.zarr"),
        record="results/{dataset}/records/features/{feature}.json",
    log:
        "results/{dataset}/logs/features/{feature}.log",
    priority: FEATURE.priority
    threads: FEATURE.threads
    resources:
        mem_mb=FEATURE.memory,
        runtime=FEATURE.runtime,
    params:
        key=FEATURE.key,
    run:
        FEATURE.run(wildcards, threads, log)
