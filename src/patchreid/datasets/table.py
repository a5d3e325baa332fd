"""The image table that every layout is read into."""

import hashlib
import json
import os
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self

import numpy as np

from patchreid.arrays import Array
from patchreid.errors import PatchreidError

_NOT_FINGERPRINTED = {"name", "root", "skipped", "left_out_people", "notes"}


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

    def to_json(self) -> str:
        return json.dumps(self._plain_fields(), sort_keys=True)

    @classmethod
    def from_json(cls, text: str) -> Self:
        values = {name: _as_tuples(value) for name, value in json.loads(text).items()}
        values["root"] = Path(values["root"])
        for name in ("probe_rows", "gallery_rows"):
            values[name] = np.array(values[name], dtype=np.int64)
        return cls(**values)

    def fingerprint(self) -> str:
        """A hash that changes with the table, the protocol or any file, but not with the folder's place."""
        state = {key: value for key, value in self._plain_fields().items() if key not in _NOT_FINGERPRINTED}
        # The demo is described before it is drawn, and must hash the same afterwards.
        state["files"] = [] if self.synthetic else [self._size_and_date(path) for path in self.paths]
        return hashlib.sha256(json.dumps(state, sort_keys=True).encode()).hexdigest()

    def _plain_fields(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)} | {
            "root": str(self.root),
            "probe_rows": self.probe_rows.tolist(),
            "gallery_rows": self.gallery_rows.tolist(),
        }

    def _size_and_date(self, path: str) -> tuple[int, int]:
        try:
            status = os.stat(os.path.join(self.root, path))
        except OSError as error:
            raise PatchreidError(f"Cannot read {self.root / path}: {error.strerror}.") from None
        return status.st_size, status.st_mtime_ns


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if isinstance(value, list) else value
