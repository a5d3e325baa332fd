"""Road (Shen et al., 2015): 416 people in two camera folders. No copy is known, so any names are taken."""

from pathlib import Path

from patchreid.datasets.benchmarks.benchmark import Benchmark
from patchreid.datasets.camera_folders import list_cameras, read_camera_folders
from patchreid.datasets.folders import unwrap
from patchreid.datasets.listing import Listing


def _read(root: Path) -> Listing | None:
    if listing := read_camera_folders(root):
        return listing
    base = unwrap(root, lambda entries: sum(entry.is_dir() for entry in entries) == 2)
    return list_cameras(root, base, is_camera=lambda name: True) if base else None


ROAD = Benchmark(
    name="road",
    title="Road",
    source="No public copy is known; ask its authors (Shen et al., ICCV 2015) for one",
    people=416,
    test_people=208,
    read=_read,
)
