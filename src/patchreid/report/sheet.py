"""A figure of pictures, lines and labels, placed in inches from its top left corner.

Axes with ticks would take most of a report's time, and pictures of people need none.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from PIL import Image

from patchreid.arrays import Array
from patchreid.features.grid import Grid

_MAX_PICTURE_HEIGHT = 512


@dataclass(frozen=True)
class Box:
    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    @property
    def middle(self) -> float:
        return self.left + self.width / 2

    def beside(self, gap: float) -> "Box":
        return Box(self.right + gap, self.top, self.width, self.height)

    def centres(self, grid: Grid) -> Array:
        """[patch, 2]: (x, y) of each patch, for an image that fills the box."""
        return (grid.centres() / grid.image)[:, ::-1] * (self.width, self.height) + (self.left, self.top)

    def cells(self, grid: Grid) -> "Box":
        """The part that is tiled by one step-sized cell around each patch's centre."""
        step = np.divide(grid.step, grid.image)[::-1] * (self.width, self.height)
        corner = self.centres(grid)[0] - step / 2
        return Box(corner[0], corner[1], step[0] * grid.shape[1], step[1] * grid.shape[0])


class Sheet:
    def __init__(self, width: float, height: float) -> None:
        self.figure = Figure(figsize=(width, height))
        self.axes = self.figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0), autoscale_on=False)
        self.axes.set_axis_off()

    def text(self, x: float, y: float, text: str, **style: Any) -> None:
        style = {"ha": "center", "va": "center", **style}
        self.axes.text(x, y, text, **style)

    def picture(self, box: Box, pixels: Array, pale: bool = False) -> None:
        """`pixels` is uint8 RGB of any size. A pale picture lets lines stand out."""
        image = Image.fromarray(pixels)
        image.thumbnail((_MAX_PICTURE_HEIGHT, _MAX_PICTURE_HEIGHT))
        shown = np.asarray(image)
        self._image(box, (shown * 0.7 + 76).astype(np.uint8) if pale else shown)

    def heat(self, box: Box, values: Array, colours: str, limits: tuple[float, float], **style: Any) -> None:
        self._image(box, values, cmap=colours, vmin=limits[0], vmax=limits[1], **style)

    def scale(self, box: Box, colours: str, ends: tuple[str, str], label: str) -> None:
        """An upright colour bar. `ends` labels its bottom and its top."""
        self.heat(box, np.linspace(1, 0, 64)[:, None], colours, (0, 1))
        self.frame(box)
        self.text(box.middle, box.bottom + 0.09, ends[0], size=7)
        self.text(box.middle, box.top - 0.08, ends[1], size=7)
        self.text(box.right + 0.1, box.top + box.height / 2, label, size=7, rotation=90)

    def frame(self, box: Box, colour: str = "#999999", width: float = 0.5) -> None:
        corners = np.array(
            [(box.left, box.top), (box.right, box.top), (box.right, box.bottom), (box.left, box.bottom)]
        )
        self.lines(corners, np.roll(corners, 1, axis=0), colors=colour, linewidths=width)

    def lines(self, starts: Array, ends: Array, **style: Any) -> None:
        segments = list(np.stack([starts, ends], axis=1))
        self.axes.add_collection(LineCollection(segments, capstyle="round", **style), autolim=False)

    def dots(self, points: Array, colour: str, size: float, marker: str = "o") -> None:
        self.axes.plot(*points.T, marker, color=colour, markersize=size, mec="white", mew=0.3)

    def _image(self, box: Box, values: Array, **style: Any) -> None:
        extent = (box.left, box.right, box.bottom, box.top)
        self.axes.imshow(values, extent=extent, origin="upper", aspect="auto", interpolation="none", **style)
