"""Prints each speed figure beside its baseline, as rows of a Markdown table. Run it on an idle Linux machine.

python benchmarks/speed.py --data DIR [kernels demo viper fusion cuhk01 commands search scale]
"""

import argparse
from pathlib import Path
from statistics import median

from commands import time_commands
from kernels import time_kernels
from machine import show
from runs import cold_run
from search import time_search

from patchreid import load_trials
from patchreid.config import load_config

PARTS = ("kernels", "demo", "viper", "fusion", "cuhk01", "commands", "search", "scale")
VIPER = "results/viper/cmc.csv", "viper"


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help="default: all")
    parser.add_argument("--data", type=Path, default=Path("data"), help="holds viper/ and cuhk01/")
    parser.add_argument("--keep", type=Path, help="keep the results of the two-core default tables here")
    options = parser.parse_args()
    parts, folder = options.parts or PARTS, options.data.resolve()
    if unknown := set(parts) - set(PARTS):
        parser.error(f"unknown part {min(unknown)}")
    data = {"data_dir": str(folder)}

    show("What", "Measured", "Baseline")
    show("---", "---", "---")
    if "kernels" in parts:
        time_kernels(folder / "viper", load_trials(folder / "viper", {"trials": 1})[0])
    if "demo" in parts:
        cold_run("the demo, with its report", "all", "demo", {}, "target 25 s")
    if "viper" in parts:
        teraflops = _time_viper(data, options.keep)
    if "fusion" in parts:
        cold_run("VIPeR, Fusion, 10 trials", *VIPER, data | {"methods": ["Fusion"]}, "target 30")
    if "cuhk01" in parts:
        target = "results/cuhk01/cmc.csv"
        run = cold_run(
            "CUHK01, six methods, 10 trials", target, "cuhk01", data, "4 GB, 8 GB", keep=options.keep
        )
        if "viper" in parts:
            ratio = (
                run.teraflops / _patch_pairs(1942, 972, 38, 13) / (teraflops / _patch_pairs(632, 316, 30, 10))
            )
            show("its time per pair of patches", f"{ratio:.2f} of VIPeR's", "target 1")
    if "commands" in parts:
        time_commands(folder / "viper")
    if "search" in parts:
        time_search(folder / "viper")
    if "scale" in parts:
        _time_scaling()


def _time_viper(data, keep):
    """Runs alternate, so that a change in the machine's speed meets both. Returns the TFLOP-equivalents."""
    twos, ones = [], []
    for number in range(3):
        title, own = "VIPeR, six methods, 10 trials", None if number else keep
        twos.append(cold_run(title, *VIPER, data, "target 20, 2 GB, 2 GB", keep=own))
        ones.append(cold_run("the same on one core", *VIPER, data, "", cores=1))
    gains = sorted(one.seconds / two.seconds for one, two in zip(ones, twos, strict=True))
    show("two cores against one", f"{median(gains):.2f}× ({gains[0]:.2f} to {gains[-1]:.2f})", "target 1.8×")
    show("the same command again", f"{median(run.unchanged_seconds for run in twos):.1f} s", "target 3 s")
    alone = data | {"trials": 1, "methods": ["Proposed"]}
    cold_run("one trial of Proposed, on one core", *VIPER, alone, "the paper reports 2.2 hours", cores=1)
    return median(run.teraflops for run in twos)


def _patch_pairs(images, tested, rows, columns):
    """Those of one adjacency search over the dataset, and of every link in ten trials' test pairs."""
    return images**2 * rows * columns**2 + 10 * tested**2 * 4930


def _time_scaling():
    methods, runs = [*load_config().run.methods, "Fusion"], []
    for people in (632, 6320):
        settings = {"trials": 1, "methods": methods, "demo": {"people": people}, "data_dir": "none"}
        title = f"{people:,} generated people, one trial, six methods and Fusion"
        runs.append(cold_run(title, "results/demo/cmc.csv", "demo", settings, "4 GB"))
    show("ten times the people", f"{runs[1].seconds / runs[0].seconds:.0f}× the time", "100× the pairs")


if __name__ == "__main__":
    main()
