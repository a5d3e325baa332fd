"""Correspondence structures as links over an image pair and as matrices (Shen et al., Fig. 1 and 4)."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from patchreid.arrays import Array
from patchreid.correspondence.links import Links
from patchreid.report.palette import WRONG, colour_of
from patchreid.report.sheet import Box, Sheet

_LINKS_PER_PATCH = 3
_ROW_HEIGHT = 2.75


def structure_figure(
    links: Links, structures: Mapping[tuple[str, str], Array], probe: Array, gallery: Array
) -> Figure:
    """One row for each structure, keyed by heading and method."""
    sheet = Sheet(7.0, _ROW_HEIGHT * len(structures) + 0.1)
    for row, ((heading, method), structure) in enumerate(structures.items()):
        matrix = links.as_matrix(links.normalised(structure))
        # A few certain links would leave all the others too pale to see.
        ceiling = float(np.median(matrix.max(axis=1)))
        box = Box(0.15, 0.35 + _ROW_HEIGHT * row, 0.8, 2.13)
        other = box.beside(0.4)
        sheet.text(box.left, box.top - 0.16, heading, ha="left", size=9)
        for place, pixels, label in ((box, probe, "probe"), (other, gallery, "gallery")):
            sheet.picture(place, pixels, pale=True)
            sheet.text(place.middle, place.bottom + 0.12, label, size=7)
        _draw_links(sheet, box, other, links, matrix / ceiling, colour_of(method))
        place = Box(other.right + 0.5, box.top, 3.65, box.height)
        _draw_matrix(sheet, place, links, matrix, ceiling)
        bar = Box(place.right + 0.22, box.top + 0.15, 0.1, box.height - 0.3)
        sheet.scale(bar, "Greys", ("0", f"≥ {ceiling:.2f}"), "P(gallery patch | probe patch)")
    return sheet.figure


def _draw_links(sheet: Sheet, box: Box, other: Box, links: Links, strengths: Array, colour: str) -> None:
    rows, columns = links.probe_grid.shape
    patches = np.arange(0, rows, -(-rows // 7)) * columns + columns // 2
    targets = np.argsort(-strengths[patches], axis=1)[:, :_LINKS_PER_PATCH].ravel()
    sources = np.repeat(patches, _LINKS_PER_PATCH)
    widths = 1.5 * strengths[sources, targets].clip(max=1.5)
    starts, ends = box.centres(links.probe_grid)[sources], other.centres(links.gallery_grid)[targets]
    sheet.lines(starts, ends, colors="white", linewidths=1.4 * widths)
    sheet.lines(starts, ends, colors=colour, linewidths=widths)
    sheet.dots(starts, colour, 4)
    sheet.dots(ends[widths > 0.1], colour, 2.8)


def _draw_matrix(sheet: Sheet, box: Box, links: Links, matrix: Array, ceiling: float) -> None:
    sheet.heat(box, matrix, "Greys", (0, ceiling))
    sheet.frame(box)
    own_place = np.stack([links.gallery, links.probe], axis=1)[links.distance == 0]
    points = (own_place + 0.5) / matrix.shape[::-1] * (box.width, box.height) + (box.left, box.top)
    sheet.axes.plot(*points.T, ".", color=WRONG, markersize=1.6, mew=0)
    sheet.text(box.middle, box.bottom + 0.12, f"{matrix.shape[1]} gallery patches, row by row", size=7)
    sheet.text(
        box.left - 0.12,
        box.top + box.height / 2,
        f"{len(matrix)} probe patches, from the top",
        size=7,
        rotation=90,
    )
