"""3DPeS (Baltieri, Vezzani and Cucchiara, 2011): `RGB/<person>_..._FRAME_....bmp`, cameras unknown."""

import re
from collections import Counter
from functools import partial

from patchreid.datasets.benchmarks.benchmark import Benchmark, read_flat_folder
from patchreid.datasets.listing import Listing

_STEM = re.compile(r"(\d+)_.+")


def _label(stem: str) -> tuple[str, str] | None:
    match = _STEM.fullmatch(stem)
    return (match[1], "") if match else None


def _drop_single_images(listing: Listing) -> None:
    counts = Counter(entry.identity for entry in listing.entries)
    listing.leave_out({person for person, count in counts.items() if count == 1}, "the person's only image")


THREEDPES = Benchmark(
    name="3dpes",
    title="3DPeS",
    source="Get it from http://imagelab.ing.unimore.it/3DPeS/",
    people=192,
    test_people=95,
    read=partial(read_flat_folder, label=_label),
    leave_out=_drop_single_images,
    pooled=True,
    note_without_cameras=(
        "3DPeS's file names do not give the camera, so one structure is shared by all images; "
        "this is not the paper's protocol, which learns one per pair of camera groups."
    ),
)
