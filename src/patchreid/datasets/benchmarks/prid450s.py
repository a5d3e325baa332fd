"""PRID 450S (Roth et al., 2014): `cam_a/img_<person>.png` beside masks, 450 people, one image per camera."""

import re
from pathlib import Path

from patchreid.datasets.benchmarks.benchmark import Benchmark
from patchreid.datasets.camera_folders import read_camera_folders
from patchreid.datasets.listing import Listing

_IMAGE = re.compile(r"/img_(\d+)\.\w+$", re.IGNORECASE)


def _read(root: Path) -> Listing | None:
    files = read_camera_folders(root)
    if files is None:
        return None
    listing = Listing(root, skipped=files.skipped)
    for entry in files.entries:
        # Its identity is "img" unless the file lies in a person's folder, as in a user's own layout.
        if entry.identity.lower() == "img" and (match := _IMAGE.search(entry.path)):
            listing.add(entry.path, match[1], entry.camera)
        else:
            listing.skip(entry.path, "a mask, not an img_ file")
    return listing if listing.entries else None


PRID450S = Benchmark(
    name="prid450s",
    title="PRID 450S",
    source="Get it from https://www.tugraz.at/institute/icg/research/team-bischof/lrs/downloads/prid450s/",
    people=450,
    test_people=225,
    read=_read,
)
