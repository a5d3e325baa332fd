"""Probes beside their best gallery images, as one self-contained page."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from patchreid.arrays import Array
from patchreid.report.markup import Thumbnails, write_page

Ranked = tuple[str, Array, Sequence[tuple[str, Array, float]]]


@dataclass(frozen=True)
class Tile:
    thumbnail: int
    label: str
    detail: str
    right: bool = False


def write_ranking_page(path: Path, title: str, strips: Iterable[Ranked]) -> None:
    """Each strip is (probe label, probe image, [(gallery label, gallery image, score), ...]), best first."""
    thumbnails = Thumbnails()
    tiles = [
        [
            Tile(thumbnails.add(probe), probe_label, "probe"),
            *(
                Tile(thumbnails.add(image), label, f"#{place} · {score:.4g}")
                for place, (label, image, score) in enumerate(entries, 1)
            ),
        ]
        for probe_label, probe, entries in strips
    ]
    write_page(path, "ranking.html", title=title, strips=tiles, thumbnails=thumbnails)
