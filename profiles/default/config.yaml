# Snakemake applies this profile by itself.
force-use-threads: true  # each rule starts its own worker process, so a second Snakemake would only add delay
rerun-incomplete: true  # outputs appear atomically, so an interrupted job can always run again
scheduler: greedy  # the default solver takes longer to choose than the jobs take to run
