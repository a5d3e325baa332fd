"""Salience maps over images, and the learned weight maps (Zhao et al., Fig. 3 and 4)."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from patchreid.arrays import Array
from patchreid.features.grid import Grid
from patchreid.report.sheet import Box, Sheet

# The order of Eq. 11.
_CASES = ("both\nsalient", "probe\nonly", "match\nonly", "neither\nsalient")
_WEIGHT_LABELS = tuple(f"{letter}{index}" for letter in "αβ" for index in "₁₂₃₄")


def salience_figure(grid: Grid, sides: Mapping[str, Sequence[tuple[Array, Array]]]) -> Figure:
    """One row for each side, of images with their salience [patch] from 0 to 1."""
    people, pitch = max(map(len, sides.values())), 1.22
    sheet = Sheet(0.95 + pitch * people, 0.1 + 1.55 * len(sides))
    # Probabilities fill a narrow range, so a scale from 0 to 1 would show one flat colour.
    low, high = np.percentile([salience for examples in sides.values() for _, salience in examples], (1, 99))
    for row, (side, examples) in enumerate(sides.items()):
        sheet.text(0.15, 0.82 + 1.55 * row, side, rotation=90)
        for column, (pixels, salience) in enumerate(examples):
            box = Box(0.3 + pitch * column, 0.1 + 1.55 * row, 0.54, 1.44)
            overlay = box.beside(0.02)
            sheet.picture(box, pixels)
            sheet.picture(overlay, pixels, pale=True)
            sheet.heat(overlay.cells(grid), salience.reshape(grid.shape), "inferno", (low, high), alpha=0.8)
    bar = Box(0.42 + pitch * people, 0.35, 0.1, 1.55 * len(sides) - 0.6)
    sheet.scale(bar, "inferno", (f"{low:.2f}", f"{high:.2f}"), "salience probability")
    return sheet.figure


def weights_figure(grid: Grid, weights: Array) -> Figure:
    """`weights` is [8, patch], in the order of Eq. 11."""
    sheet, limit = Sheet(7.0, 2.65), float(np.abs(weights).max()) or 1.0
    for index, (label, values) in enumerate(zip(_WEIGHT_LABELS, weights, strict=True)):
        box = Box(0.15 + 0.75 * index + 0.15 * (index // 4), 0.45, 0.65, 1.75)
        sheet.heat(box, values.reshape(grid.shape), "RdBu_r", (-limit, limit))
        sheet.frame(box)
        sheet.text(box.middle, box.top - 0.1, label, size=9)
        sheet.text(box.middle, box.bottom + 0.2, _CASES[index % 4], size=7)
    sheet.text(1.6, 0.13, "Weights on patch similarity")
    sheet.text(4.75, 0.13, "Weights on salience alone")
    sheet.scale(Box(6.5, 0.6, 0.1, 1.45), "RdBu_r", (f"−{limit:.2g}", f"+{limit:.2g}"), "weight")
    return sheet.figure
