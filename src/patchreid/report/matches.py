"""Which patches of two images were matched, and what each adds to the score (Shen et al., Fig. 3 and 5)."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from patchreid.arrays import Array
from patchreid.methods.contract import Explanation
from patchreid.report.palette import INK, WRONG, colour_of
from patchreid.report.sheet import Box, Sheet
from patchreid.report.style import save_figure, styled

_MAX_LINES = 15


@dataclass(frozen=True)
class MatchedPair:
    title: str
    probe: Array
    gallery: Array
    explanations: Mapping[tuple[str, str], Explanation]
    """By heading and method."""


def write_match_figure(
    path: Path, probe_image: Array, gallery_image: Array, explanation: Explanation, title: str
) -> None:
    """Images are uint8 RGB of any size. The suffix of `path`, .png or .pdf, sets the format."""
    with styled():
        save_figure(_one_pair(probe_image, gallery_image, explanation, title), Path(path))


def matches_figure(pairs: Sequence[MatchedPair]) -> Figure:
    """A row for each pair, and a column for each way to match it."""
    columns, pitch, row_height = len(pairs[0].explanations), 2.0, 2.5
    sheet = Sheet(0.3 + pitch * columns, 0.2 + row_height * len(pairs))
    for row, pair in enumerate(pairs):
        for column, ((heading, method), explanation) in enumerate(pair.explanations.items()):
            box = Box(0.4 + pitch * column, 0.3 + row_height * row, 0.75, 2.0)
            _draw_matches(sheet, box, 0.2, pair.probe, pair.gallery, explanation, colour_of(method))
            if row == 0:
                sheet.text(box.right + 0.1, 0.15, heading)
            sheet.text(box.right + 0.1, box.bottom + 0.18, _counts(explanation), size=7)
        sheet.text(0.2, 1.3 + row_height * row, pair.title, rotation=90)
    return sheet.figure


def _one_pair(probe: Array, gallery: Array, explanation: Explanation, title: str) -> Figure:
    lines = textwrap.wrap(title, 70, max_lines=4)
    box = Box(0.25, 0.45 + 0.16 * len(lines), 1.2, 3.2)
    sheet = Sheet(5.6, box.bottom + 0.7)
    sheet.text(2.8, 0.12, "\n".join(lines), size=9, va="top")
    other = _draw_matches(sheet, box, 0.45, probe, gallery, explanation, colour_of("Proposed"))
    heat, grid, gains = other.beside(0.45), explanation.probe_grid, explanation.contribution
    limits = float(gains.min()), float(gains.max())
    sheet.picture(heat, probe, pale=True)
    sheet.heat(heat.cells(grid), gains.reshape(grid.shape), "viridis", limits, alpha=0.75)
    bar = Box(heat.right + 0.3, heat.top + 0.2, 0.12, heat.height - 0.4)
    sheet.scale(bar, "viridis", (f"{limits[0]:.3g}", f"{limits[1]:.3g}"), "what the patch adds to the score")
    for place, heading in ((box, "Probe"), (other, "Gallery"), (heat, f"Sum {gains.sum():.4g}")):
        sheet.text(place.middle, place.top - 0.12, heading)
    legend = "Lines: the best match in each band of rows. Dots: matched patches, orange if shared."
    sheet.text(2.8, box.bottom + 0.35, f"{legend}\n{_counts(explanation)}", size=7)
    return sheet.figure


def _draw_matches(
    sheet: Sheet, box: Box, gap: float, probe: Array, gallery: Array, explanation: Explanation, colour: str
) -> Box:
    """Returns the gallery image's place."""
    other = box.beside(gap)
    sheet.picture(box, probe, pale=True)
    sheet.picture(other, gallery, pale=True)
    starts, ends = box.centres(explanation.probe_grid), other.centres(explanation.gallery_grid)
    uses, drawn = _uses(explanation), _best_per_band(explanation)
    for shade, width in (("white", 1.7), (colour, 0.9)):
        sheet.lines(starts[drawn], ends[explanation.matched[drawn]], colors=shade, linewidths=width)
    sheet.dots(starts[drawn], colour, 3)
    sheet.dots(ends[uses == 1], INK, 2.2)
    sheet.dots(ends[uses > 1], WRONG, 3.4, "s")
    sheet.dots(starts[explanation.matched < 0], WRONG, 4, "X")
    return other


def _uses(explanation: Explanation) -> Array:
    """[gallery patch]: how many probe patches chose it."""
    return np.bincount(explanation.matched[explanation.matched >= 0], minlength=explanation.gallery_grid.size)


def _best_per_band(explanation: Explanation) -> Array:
    """A line for every patch would hide the images."""
    rows = np.arange(explanation.probe_grid.size).reshape(explanation.probe_grid.shape)
    bands = (band[explanation.matched[band] >= 0] for band in np.array_split(rows, _MAX_LINES))
    return np.array([band[explanation.contribution[band].argmax()] for band in bands if band.size], int)


def _counts(explanation: Explanation) -> str:
    uses, unmatched = _uses(explanation), np.count_nonzero(explanation.matched < 0)
    shared = f"{uses[uses > 1].sum()} of {len(explanation.matched)} patches share a match"
    return shared + (f"\n{unmatched} unmatched (crosses)" if unmatched else "")
