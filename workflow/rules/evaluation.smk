SCORE = pipeline.stage("score")
RANK = pipeline.stage("rank")
CMC = pipeline.stage("cmc")


rule score:
    """Score a block of test probes against the gallery. Small datasets have one block."""
    input:
        SCORE.inputs,
    output:
        store=directory("results/{dataset}/trials/{trial}/scores/{method}/{block}.zarr"),
        record="results/{dataset}/records/trials/{trial}/scores/{method}/{block}.json",
    log:
        "results/{dataset}/logs/trials/{trial}/scores/{method}/{block}.log",
    priority: SCORE.priority
    group:
        SCORE.group
    threads: SCORE.threads
    resources:
        mem_mb=SCORE.memory,
        runtime=SCORE.runtime,
    params:
        key=SCORE.key,
    run:
        SCORE.run(wildcards, threads, log)


rule rank:
    """Rank the gallery for each of a trial's probes."""
    input:
        RANK.inputs,
    output:
        store=directory("results/{dataset}/trials/{trial}/ranks/{method}.zarr"),
        table="results/{dataset}/trials/{trial}/rankings/{method}.csv",
        record="results/{dataset}/records/trials/{trial}/ranks/{method}.json",
    log:
        "results/{dataset}/logs/trials/{trial}/ranks/{method}.log",
    priority: RANK.priority
    group:
        RANK.group
    threads: 1
    resources:
        mem_mb=RANK.memory,
        runtime=RANK.runtime,
    params:
        key=RANK.key,
    run:
        RANK.run(wildcards, threads, log)


rule cmc:
    """Summarise the trials."""
    input:
        CMC.inputs,
    output:
        table="results/{dataset}/cmc.csv",
        curves="results/{dataset}/cmc_curves.csv",
        record="results/{dataset}/records/cmc.json",
    log:
        "results/{dataset}/logs/cmc.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=CMC.memory,
        runtime=CMC.runtime,
    params:
        key=CMC.key,
    run:
        CMC.run(wildcards, threads, log)
