"""Deciding which images of a listing are probes and which are the gallery."""

import math
from collections import Counter
from dataclasses import replace

import numpy as np

from patchreid.datasets.benchmarks.benchmark import Benchmark
from patchreid.datasets.listing import Listing, clean_label
from patchreid.datasets.table import Dataset
from patchreid.errors import PatchreidError


def build_dataset(
    name: str,
    listing: Listing,
    benchmark: Benchmark | None = None,
    probe_camera: str | None = None,
    test_people: int | None = None,
) -> Dataset:
    """Apply the benchmark's protocol, or the default one. People who cannot be used leave `listing`."""
    if benchmark and benchmark.leave_out:
        benchmark.leave_out(listing)
    pooled_benchmark = benchmark is not None and benchmark.pooled
    probe_camera = _choose_probe_camera(listing, probe_camera, pooled_benchmark)
    probe_only = listing.people() - {e.identity for e in listing.entries if e.camera != probe_camera}
    listing.leave_out(probe_only, "the person is seen only by the probe camera")

    entries = sorted(listing.entries)
    pooled = probe_camera is None
    dataset = Dataset(
        name=name,
        root=listing.root,
        paths=tuple(entry.path for entry in entries),
        identities=tuple(entry.identity for entry in entries),
        cameras=tuple(entry.camera for entry in entries),
        probe_rows=np.flatnonzero([pooled or entry.camera == probe_camera for entry in entries]),
        gallery_rows=np.flatnonzero([entry.camera != probe_camera for entry in entries]),
        pooled=pooled,
        test_people=0,
        salience_size=benchmark.salience_size if benchmark else None,
        skipped=tuple(sorted(listing.skipped)),
        same_camera_probes=pooled and pooled_benchmark,
        left_out_people=tuple(sorted(listing.left_out_people)),
    )
    paired = len(dataset.paired_people())
    if not paired:
        raise PatchreidError(
            f"Nobody in {listing.root} is seen by both the probe's and the gallery's side; "
            "a person's identity must be spelled the same under each camera."
        )
    if test_people is None:
        # A partial copy of a benchmark keeps the published proportion.
        test_people = math.ceil(
            paired * benchmark.test_people / benchmark.people if benchmark else paired / 2
        )
    return replace(
        dataset, test_people=test_people, notes=_notes(dataset, benchmark, paired, len(probe_only))
    )


def _choose_probe_camera(listing: Listing, wanted: str | None, pooled_benchmark: bool) -> str | None:
    """The camera that gives the probes, or None for the pooled protocol."""
    cameras = sorted({entry.camera for entry in listing.entries} - {""})
    if len(cameras) == 1:
        raise PatchreidError(f"{listing.root} has one camera only ({cameras[0]}); at least two are needed.")
    if wanted is None:
        return cameras[0] if len(cameras) == 2 and not pooled_benchmark else None
    if clean_label(wanted) not in cameras:
        known = ", ".join(cameras) or "unknown"
        raise PatchreidError(f"probe_camera is {wanted!r}, but the cameras of {listing.root} are {known}.")
    return clean_label(wanted)


def _notes(dataset: Dataset, benchmark: Benchmark | None, paired: int, probe_only: int) -> tuple[str, ...]:
    notes = []
    if probe_only:
        notes.append(f"Left out: {_people(probe_only)} seen only by the probe camera.")
    if distractors := len(set(dataset.identities)) - paired:
        notes.append(f"Distractors in every test gallery: {_people(distractors)} with no probe.")
    if dataset.pooled and any(dataset.cameras):
        counts = ", ".join(f"{camera} ({count})" for camera, count in Counter(dataset.cameras).items())
        notes.append(f"No probe_camera is set, so the images of all cameras are pooled: {counts}.")
    if dataset.pooled:
        others = "other images" if dataset.same_camera_probes or not any(dataset.cameras) else "other cameras"
        notes.append(f"Each test person has one random gallery image, and their {others} give the probes.")
    if benchmark and benchmark.note_without_cameras and not any(dataset.cameras):
        notes.append(benchmark.note_without_cameras)
    if benchmark and paired != benchmark.people:
        notes.append(
            f"This has {_people(paired)} where {benchmark.name} has {benchmark.people}, "
            "so results cannot be compared with published ones."
        )
    return tuple(notes)


def _people(count: int) -> str:
    return "1 person" if count == 1 else f"{count} people"
