"""report.html and the figure files beside it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from matplotlib.figure import Figure

from patchreid.report.ablations import ablation_table
from patchreid.report.accuracy import accuracy_table
from patchreid.report.markup import Thumbnails, data_uri, write_page
from patchreid.report.ranking_page import Tile
from patchreid.report.run import Results
from patchreid.report.style import rasterise, save_figure, save_png
from patchreid.report.times import stages_table

_PIXELS_PER_INCH = 128


@dataclass(frozen=True)
class Illustration:
    section: str
    name: str
    figure: Figure
    caption: str


def save_illustrations(
    folder: Path, illustrations: Iterable[Illustration]
) -> dict[str, list[dict[str, Any]]]:
    """Write each as PNG and PDF, and return what the page needs of them, by section."""
    sections: dict[str, list[dict[str, Any]]] = {}
    for each in illustrations:
        picture = rasterise(each.figure)
        save_png(picture, folder / f"{each.name}.png")
        save_figure(each.figure, folder / f"{each.name}.pdf")
        width = round(each.figure.get_figwidth() * _PIXELS_PER_INCH)
        shown = {"name": each.name, "caption": each.caption, "uri": data_uri(picture), "width": width}
        sections.setdefault(each.section, []).append(shown)
    return sections


def write_report(
    path: Path,
    results: Results,
    sections: Mapping[str, list[dict[str, Any]]],
    strips: Mapping[str, Mapping[str, list[list[Tile]]]],
    thumbnails: Thumbnails,
    counts: Mapping[str, int],
    settings: Mapping[str, Any],
) -> None:
    versions: dict[str, dict[str, None]] = {}
    for record in results.records.values():
        for library, version in record["versions"].items():
            versions.setdefault(library, {})[version] = None
    write_page(
        path,
        "report.html",
        title=f"Re-identification on {results.run.title}",
        run=results.run,
        best=max(results.evaluations, key=lambda method: results.mean(method, "rank1")),
        notes=results.notes,
        accuracy=accuracy_table(results, with_successors=False),
        ablations=ablation_table([results]),
        stages=stages_table(results),
        sections=sections,
        strips=strips,
        thumbnails=thumbnails,
        counts=counts,
        versions=versions,
        settings=yaml.safe_dump(dict(settings), default_flow_style=None, allow_unicode=True, width=110),
    )
