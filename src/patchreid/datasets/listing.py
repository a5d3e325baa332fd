"""What a layout finds in a folder, before a protocol is applied."""

import unicodedata
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from patchreid.errors import PatchreidError

MAX_IMAGES = 50_000


class Entry(NamedTuple):
    """One image. The order of the fields is the order of the table."""

    camera: str
    identity: str
    path: str


@dataclass
class Listing:
    root: Path
    entries: list[Entry] = field(default_factory=list)
    skipped: list[tuple[str, str]] = field(default_factory=list)
    left_out_people: set[str] = field(default_factory=set)

    def add(self, path: str, identity: str, camera: str) -> None:
        if len(self.entries) == MAX_IMAGES:
            raise PatchreidError(
                f"{self.root} has more than {MAX_IMAGES:,} images, the most that patchreid takes; "
                "list a subset in images.csv."
            )
        self.entries.append(Entry(clean_label(camera), clean_label(identity), path))

    def skip(self, path: str, reason: str) -> None:
        self.skipped.append((path, reason))

    def leave_out(self, people: set[str], reason: str) -> None:
        self.skipped += [(entry.path, reason) for entry in self.entries if entry.identity in people]
        self.entries = [entry for entry in self.entries if entry.identity not in people]
        self.left_out_people |= people

    def people(self) -> set[str]:
        return {entry.identity for entry in self.entries}


def clean_label(text: str) -> str:
    """One spelling for an identity or a camera: macOS stores accents apart from their letters."""
    return unicodedata.normalize("NFC", text).strip()
