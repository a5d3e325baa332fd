"""From a dataset's folder to its table, without decoding any image."""

import os
from pathlib import Path

from patchreid.datasets.benchmarks import find_benchmark, plain_name
from patchreid.datasets.benchmarks.benchmark import Benchmark
from patchreid.datasets.camera_folders import read_camera_folders
from patchreid.datasets.folders import children
from patchreid.datasets.image_list import read_image_list
from patchreid.datasets.listing import Listing
from patchreid.datasets.protocol import build_dataset
from patchreid.datasets.table import Dataset
from patchreid.errors import PatchreidError


def dataset_folder(data_dir: Path | str, name: str) -> Path:
    """Where the dataset belongs. A benchmark is also found under its publisher's spelling, such as VIPeR."""
    benchmark = find_benchmark(name)
    folder = Path(data_dir).expanduser() / (benchmark.folder if benchmark and benchmark.folder else name)
    if benchmark and not folder.exists() and folder.parent.is_dir():
        for entry in children(folder.parent):
            if entry.is_dir() and plain_name(entry.name) == plain_name(folder.name):
                return Path(entry.path)
    return folder


def read_dataset(
    folder: Path, name: str | None = None, *, probe_camera: str | None = None, test_people: int | None = None
) -> Dataset:
    """Read a folder. `name`, by default the folder's, selects a benchmark's layout and protocol."""
    root = Path(os.path.abspath(Path(folder).expanduser()))
    name = name or root.name
    benchmark = find_benchmark(name)
    listing = _list_images(root, benchmark) if root.is_dir() else None
    if listing is None:
        raise PatchreidError(_not_found(root, benchmark))
    _check_names(listing)
    return build_dataset(name, listing, benchmark, probe_camera, test_people)


def _list_images(root: Path, benchmark: Benchmark | None) -> Listing | None:
    listing = read_image_list(root)
    if listing is None and benchmark and benchmark.read:
        listing = benchmark.read(root)
    return listing or read_camera_folders(root)


def _not_found(root: Path, benchmark: Benchmark | None) -> str:
    if benchmark:
        return f"{benchmark.title} is not in {root}. {benchmark.source} and unpack it into that folder."
    problem = "holds no dataset" if root.is_dir() else "is not a folder"
    return f"{root} {problem}; it needs cam_a/ and cam_b/, or images.csv with path, identity, camera."


def _check_names(listing: Listing) -> None:
    """Names in an old encoding could not be written to any of the result tables."""
    for entry in listing.entries:
        try:
            entry.path.encode()
        except UnicodeEncodeError:
            raise PatchreidError(
                f"The name {entry.path!a} in {listing.root} is not UTF-8; rename it."
            ) from None
