"""The `patchreid` command from start to exit, where start-up dominates and where it does not."""

import tempfile

from machine import pinned, show
from runs import timed_command

from patchreid import load_trials


def time_commands(dataset):
    trial = load_trials(dataset, {"trials": 1})[0]
    probes, gallery = trial.probes.paths, trial.gallery.paths
    with tempfile.TemporaryDirectory() as folder, pinned(2):

        def seconds(*arguments):
            return timed_command(*arguments, folder=folder)

        show("`--help`; `inspect`", f"{seconds('--help'):.2f} s; {seconds('inspect', dataset):.2f} s", "")
        for method in ("Proposed", "SalMatch", "GOG-XQDA", "Fusion"):
            rank = "rank", "model.zarr", "--index", f"{method}.zarr", "--gallery", *gallery, "--probes"
            times = {
                f"`fit` on all of {dataset.name}": seconds("fit", dataset, "--method", method),
                f"`rank` {len(probes)} probes in {len(gallery)} new images": seconds(*rank, *probes),
                "then one probe": seconds(*rank, probes[0]),
            }
            if method != "GOG-XQDA":
                times["`explain`"] = seconds("explain", "model.zarr", probes[0], gallery[0])
            show(method, "; ".join(f"{what} {time:.1f} s" for what, time in times.items()), "")
