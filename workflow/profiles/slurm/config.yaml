# snakemake results/viper/cmc.csv --profile workflow/profiles/slurm
# docs/cluster.md says how to adapt a copy to your site.
executor: slurm
jobs: 100  # queued or running at once
cores: 4  # of each job, not of the whole run
local-cores: 1  # for the few short steps that stay on the submitting host
retries: 2  # attempt n asks for n times the memory and run time
latency-wait: 60  # seconds for a file written on one node to appear on another
show-failed-logs: true
slurm-status-command: squeue  # sacct hangs where there is no accounting database
slurm-init-seconds-before-status-checks: 10
# default-resources:
#   slurm_account: my_account
#   slurm_partition: my_partition
