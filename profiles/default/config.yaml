# Snakemake applies this profile by itself.
rerun-incomplete: true  # outputs appear atomically, so an interrupted job can always run again
scheduler: greedy  # the default solver takes longer to choose than the jobs take to run
