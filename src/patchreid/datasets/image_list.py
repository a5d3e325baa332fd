"""The layout in which images.csv gives each image's path, identity and camera."""

import os
import posixpath
import unicodedata
from pathlib import Path

from patchreid.datasets.camera_folders import holds_cameras
from patchreid.datasets.folders import Children, children, prefix_of, unwrap
from patchreid.datasets.listing import Listing
from patchreid.errors import PatchreidError
from patchreid.tables import read_csv

COLUMNS = ("path", "identity", "camera")


def read_image_list(root: Path) -> Listing | None:
    # The search stops at camera folders, so that a table in a backup beside them is not taken for theirs.
    base = unwrap(root, lambda entries: bool(_table(entries)) or holds_cameras(entries))
    if base is None or (table := _table(children(base))) is None:
        return None
    rows = read_csv(table, COLUMNS)
    if not rows:
        raise PatchreidError(f"{table} lists no images.")
    required = COLUMNS if any(row["camera"] for row in rows) else ("path", "identity")
    listing = Listing(root)
    prefix = prefix_of(base, root)
    seen = set()
    for row in rows:
        if blank := [column for column in required if not row[column]]:
            raise PatchreidError(f"{table} has no {blank[0]} in the row {[row[c] for c in COLUMNS]}.")
        path = _existing_path(root, prefix, row["path"])
        if path is None:
            raise PatchreidError(f"{table} lists {row['path']!r}, but there is no such file.")
        if path in seen:
            raise PatchreidError(f"{table} lists {row['path']!r} more than once.")
        seen.add(path)
        listing.add(path, row["identity"], row["camera"])
    _check_camera_spelling(table, listing)
    return listing


def _table(entries: Children) -> Path | None:
    return next((Path(entry.path) for entry in entries if entry.name.lower() == "images.csv"), None)


def _check_camera_spelling(table: Path, listing: Listing) -> None:
    """A slip in typing would add a camera, and so change the protocol."""
    spellings: dict[str, str] = {}
    for camera in sorted({entry.camera for entry in listing.entries}):
        plain = unicodedata.normalize("NFKC", camera).casefold().rstrip(".,;")
        if (other := spellings.setdefault(plain, camera)) != camera:
            raise PatchreidError(f"{table} spells a camera both {other!r} and {camera!r}; use one spelling.")


def _existing_path(root: Path, prefix: str, written: str) -> str | None:
    """The path as the disk spells it, for tables made on Windows or on a Mac."""
    path = posixpath.normpath(posixpath.join(prefix, written.replace("\\", "/")))
    for spelling in (path, unicodedata.normalize("NFC", path), unicodedata.normalize("NFD", path)):
        if os.path.isfile(os.path.join(root, spelling)):
            return spelling.removeprefix(f"{root.as_posix()}/")
    return None
