DEMO = pipeline.stage("demo")
IMAGES = pipeline.stage("images")
SPLITS = pipeline.stage("splits")


rule demo:
    """Draw the synthetic dataset."""
    input:
        DEMO.inputs,
    output:
        folder=directory("results/{dataset}/images"),
        record="results/{dataset}/records/demo.json",
    log:
        "results/{dataset}/logs/demo.log",
    wildcard_constraints:
        dataset="demo",
    localrule: True
    threads: 1
    resources:
        mem_mb=DEMO.memory,
        runtime=DEMO.runtime,
    params:
        key=DEMO.key,
    run:
        DEMO.run(wildcards, threads, log)


rule images:
    """Decode every image, and list what was read."""
    input:
        IMAGES.inputs,
    output:
        table="results/{dataset}/images.csv",
        record="results/{dataset}/records/images.json",
    log:
        "results/{dataset}/logs/images.log",
    priority: IMAGES.priority
    localrule: True
    threads: IMAGES.threads
    resources:
        mem_mb=IMAGES.memory,
        runtime=IMAGES.runtime,
    params:
        key=IMAGES.key,
    run:
        IMAGES.run(wildcards, threads, log)


rule splits:
    """List the training and test people of each trial."""
    input:
        SPLITS.inputs,
    output:
        table="results/{dataset}/splits.csv",
        record="results/{dataset}/records/splits.json",
    log:
        "results/{dataset}/logs/splits.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=SPLITS.memory,
        runtime=SPLITS.runtime,
    params:
        key=SPLITS.key,
    run:
        SPLITS.run(wildcards, threads, log)
