"""The image table that every layout is read into."""

import hashlib
import json
import os
from dataclasses import dataclass
from pathlib import Path

from patchreid.arrays import Array
from patchreid.errors import PatchreidError

# A larger file is known by its start, size and date, so that planning a run stays quick.
_HASHED_BYTES = 1 << 18


@dataclass(frozen=True, eq=False)
class Dataset:
    """One row per image, ordered by camera, identity and path, and the protocol that applies to them."""

    name: str
    root: Path
    paths: tuple[str, ...]
    """Posix paths, relative to `root` where possible."""
    identities: tuple[str, ...]
    cameras: tuple[str, ...]
    """Empty strings where the camera is unknown."""
    probe_rows: Array
    """Ascending rows that can ever be a probe."""
    gallery_rows: Array
    """Ascending rows that can ever be in a gallery."""
    pooled: bool
    """No camera is the probe's: each trial draws one gallery image per person."""
    test_people: int
    salience_size: tuple[int, int] | None = None
    """The (height, width) that salience matching uses here, if not its default."""
    skipped: tuple[tuple[str, str], ...] = ()
    """The path of each file that is not used, and the reason."""
    notes: tuple[str, ...] = ()
    synthetic: bool = False
    same_camera_probes: bool = False
    """In the pooled protocol, whether a probe may come from the camera of its gallery image."""
    left_out_people: tuple[str, ...] = ()
    """People who are in the folder but not in the table."""

    def files(self) -> list[Path]:
        return [self.root / path for path in self.paths]

    def paired_people(self) -> tuple[str, ...]:
        """The people seen by both sides, sorted. Everyone else in the table is a distractor."""
        if not self.pooled:
            probes = {self.identities[row] for row in self.probe_rows.tolist()}
            return tuple(sorted(probes.intersection(self.identities[r] for r in self.gallery_rows.tolist())))
        views: dict[str, set[object]] = {}
        for row, identity in enumerate(self.identities):
            views.setdefault(identity, set()).add(self.view(row))
        return tuple(sorted(identity for identity, seen in views.items() if len(seen) > 1))

    def view(self, row: int) -> object:
        """In the pooled protocol, two images of a person are a pair if their views differ."""
        return row if self.same_camera_probes or not self.cameras[row] else self.cameras[row]

    def fingerprint(self) -> str:
        """A hash of the table and the images, but not of the folder's place or of `test_people`."""
        # The demo is described before it is drawn, and must hash the same afterwards.
        files = [] if self.synthetic else [self._file_state(path) for path in self.paths]
        sides = [self.probe_rows.tolist(), self.gallery_rows.tolist()]
        state = [self.paths, self.identities, self.cameras, sides, files]
        return hashlib.sha256(json.dumps(state).encode()).hexdigest()

    def _file_state(self, path: str) -> object:
        try:
            with open(os.path.join(self.root, path), "rb") as file:
                status = os.fstat(file.fileno())
                # Bitmaps from one archive share their size and date, so only content tells them apart.
                content = hashlib.sha256(file.read(_HASHED_BYTES)).hexdigest()
        except OSError as error:
            raise PatchreidError(f"Cannot read {self.root / path}: {error.strerror}.") from None
        return content if status.st_size <= _HASHED_BYTES else (content, status.st_size, status.st_mtime_ns)
