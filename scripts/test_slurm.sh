#!/usr/bin/env bash
# Runs the demo on a real one-node Slurm, and checks that its tables equal a local run's.
# Needs root, snakemake on the PATH, and Debian's slurmctld slurmd slurm-client munge iproute2.
set -euo pipefail

if [[ ${1:-} != --inside ]]; then
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    # The daemons listen on every address, so they get a network with only a loopback.
    # Every process in the new process namespace ends when its first one does.
    timeout -k 10 600 unshare --net --mount --uts --pid --mount-proc --kill-child \
        bash "$0" --inside "$scratch"
    exit
fi

scratch=$2
project=$(cd "$(dirname "$0")/.." && pwd)

fail() {
    echo "FAILED: $1" >&2
    tail -n 20 "$scratch"/*.log >&2
    exit 1
}

wait_until() {
    for _ in {1..300}; do
        "$@" && return
        sleep 0.1
    done
    fail "gave up waiting for: $*"
}

node_is_idle() { [[ $(sinfo --noheader --format %t 2>/dev/null) == idle ]]; }

start_slurm() {
    hostname localhost
    ip link set lo up
    ip address add 127.0.0.2/8 dev lo # With only 127.0.0.1, getaddrinfo finds no address.
    mkdir "$scratch"/{etc,state,spool}
    # The node claims more memory than any machine has, so that a request capped to this one's would show.
    cat >"$scratch/etc/slurm.conf" <<CONF
ClusterName=test
SlurmctldHost=localhost
SlurmUser=root
AuthInfo=socket=$scratch/munge.socket
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
ProctrackType=proctrack/linuxproc
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=localhost CPUs=8 RealMemory=100000000
PartitionName=test Nodes=localhost Default=YES State=UP
CONF
    mount --bind "$scratch/etc" /etc/slurm # The executor plugin drops SLURM_CONF.
    mungekey --create --keyfile "$scratch/munge.key"
    munged --foreground --force --key-file "$scratch/munge.key" --socket "$scratch/munge.socket" \
        --pid-file "$scratch/munge.pid" --seed-file "$scratch/munge.seed" &>"$scratch/munged.log" &
    wait_until test -S "$scratch/munge.socket"
    slurmctld -D &>"$scratch/slurmctld.log" &
    slurmd -D &>"$scratch/slurmd.log" &
    wait_until node_is_idle
}

demo() {
    local folder=$1
    shift
    snakemake results/demo/cmc.csv --snakefile "$project/Snakefile" --directory "$scratch/$folder" \
        --config trials=2 'demo={people: 24}' 'shen={projection: {dimensions: 8}}' \
        ${methods:+"methods=$methods"} "$@"
}

on_slurm() {
    demo slurm --profile "$project/workflow/profiles/slurm" --slurm-no-account --latency-wait 1 \
        --slurm-init-seconds-before-status-checks 1 --seconds-between-status-checks 1 "$@"
}

submitted() { squeue --noheader --states all --sort i --format "$1"; }

start_slurm
cd "$scratch"
demo local --cores 2 &>local.log || fail "the local run"
on_slurm --set-resources feature:mem_mb=10485760 || fail "the run on Slurm"
for table in cmc.csv cmc_curves.csv; do
    cmp {local,slurm}/results/demo/$table || fail "$table differs from the local one"
done
[[ $(submitted '%C %T' | uniq -c | xargs) == "5 4 COMPLETED" ]] ||
    fail "expected 3 feature jobs and 2 trials, on 4 cores each: $(submitted '%k %C %T')"
[[ $(submitted %m | head -n 1 | numfmt --from iec) == $((10 << 40)) ]] ||
    fail "a job's memory was capped: $(submitted %m)"

# A job that reads a damaged store must fail twice, ask for more the second time, and say why.
rm -r slurm/results/demo/trials/00/{patmatch_weights.zarr/weights/c,scores/patmatch} \
    slurm/results/demo/records/trials/00/scores/patmatch
on_slurm --retries 1 &>damaged.log && fail "a damaged store was accepted"
grep -q "patmatch_weights.zarr is damaged" damaged.log || fail "the cause is not in the terminal"
read -r memory more_memory < <(submitted %m | tail -n 2 | numfmt --from iec | xargs)
read -r runtime more_runtime < <(submitted %l | tail -n 2 | tr -d :- | xargs)
((more_memory > memory && 10#$more_runtime > 10#$runtime)) ||
    fail "the retry asked for no more: $(submitted '%m %l')"

# With a small limit, each block of probes is a job of its own, and the table is still the same.
mkdir copy
cp -a "$project"/{Snakefile,config,environment.yml,profiles,pyproject.toml,src,workflow} copy
methods="[Proposed, SalMatch]"
demo local --cores 2 &>local.log || fail "the second local run"
project=$scratch/copy
echo "PAIRS_PER_SCORE_JOB, PROBES_PER_TASK = 100, 1" >>copy/src/patchreid/workflow/plan.py
rm -r slurm/results/demo/{.,records}/trials
before=$(submitted %i | wc -l)
on_slurm &>blocks.log || fail "the run in blocks"
cmp {local,slurm}/results/demo/cmc_curves.csv || fail "blocks changed the table"
(($(submitted %i | wc -l) - before == 2 * (1 + 2 * 2 + 1))) ||
    fail "expected a job to learn, 4 blocks and a job to rank in each trial: $(submitted '%k %T')"
echo "Slurm gave the local tables."
