"""What describes a benchmark, and the layout that several of them share."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from patchreid.datasets.camera_folders import is_camera_name
from patchreid.datasets.folders import children, is_image_name, prefix_of, unwrap
from patchreid.datasets.listing import Listing


@dataclass(frozen=True)
class Benchmark:
    name: str
    title: str
    source: str
    """A sentence that tells users where to get it."""
    people: int
    test_people: int
    read: Callable[[Path], Listing | None] | None = None
    """Lists the publisher's layout, where it is not plain camera folders; gives None for any other."""
    leave_out: Callable[[Listing], None] | None = None
    """Drops the people whom the protocol does not use."""
    folder: str | None = None
    """The folder under `data_dir`, if not `name`."""
    pooled: bool = False
    """One gallery image per person, and all the rest as probes, whatever their camera."""
    salience_size: tuple[int, int] | None = None
    note_without_cameras: str | None = None


def read_flat_folder(root: Path, label: Callable[[str], tuple[str, str] | None]) -> Listing | None:
    """List one folder of images, where `label` gets the identity and the camera from a name's stem."""

    def label_of(name: str) -> tuple[str, str] | None:
        return label(name.rpartition(".")[0]) if is_image_name(name) else None

    base = unwrap(
        root,
        lambda entries: any(label_of(entry.name) for entry in entries),
        enters=lambda name: not is_camera_name(name) and name.lower() != "mask",
    )
    if base is None:
        return None
    listing = Listing(root)
    prefix = prefix_of(base, root)
    for entry in children(base):
        if labels := label_of(entry.name):
            listing.add(prefix + entry.name, *labels)
        else:
            listing.skip(prefix + entry.name, "not named like this benchmark's images")
    return listing
