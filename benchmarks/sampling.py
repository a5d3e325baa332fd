"""What `max_images: 1000` costs, on CUHK01 with 100 test people, which has 1,742 training images a side.

python benchmarks/sampling.py --data DIR
"""

import argparse
import csv
import tempfile
from pathlib import Path

import numpy as np
from machine import show
from runs import timed_workflow

from patchreid import load_trials
from patchreid.evaluation.intervals import paired_interval
from patchreid.parallel import available_cores
from patchreid.workflow.plan import trial_name

METHODS = ["PatMatch", "SalMatch", "GOG-XQDA", "Fusion"]


def limited_to(images):
    limit = {"max_images": images}
    return {"zhao": {"ranksvm": limit}, "xqda": limit, "fusion": {"strips": limit}}


def first_places(settings, trials, folder):
    """For each method and trial, 1 for each probe whose match came first."""
    timed_workflow("results/cuhk01/cmc.csv", settings, available_cores(), folder)

    def read(method, trial):
        path = Path(folder, "results/cuhk01/trials", trial_name(trial), "rankings", f"{method.lower()}.csv")
        with open(path, encoding="utf-8") as file:
            return np.array([row["match_rank"] == "1" for row in csv.DictReader(file)], float)

    return {method: np.array([read(method, trial) for trial in range(trials)]) for method in METHODS}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--data", type=Path, default=Path("data"), help="holds cuhk01/")
    data = parser.parse_args().data.resolve()
    settings = {"data_dir": str(data), "methods": METHODS, "datasets": {"cuhk01": {"test_people": 100}}}
    trials = load_trials(data / "cuhk01", settings)
    with tempfile.TemporaryDirectory() as folder:
        sampled, whole = (
            first_places(settings | limited_to(most), len(trials), folder) for most in (1000, 2000)
        )
    people = [np.array(trial.probes.identities) for trial in trials]
    for method in METHODS:
        gain = paired_interval(list(whole[method] - sampled[method]), people, len(trials[0].train_people))
        interval = f"{100 * gain.mean:+.1f} ({100 * gain.low:+.1f} to {100 * gain.high:+.1f})"
        show(
            method,
            f"rank 1 {100 * sampled[method].mean():.1f}",
            f"{100 * whole[method].mean():.1f} unsampled, {interval}",
        )


if __name__ == "__main__":
    main()
