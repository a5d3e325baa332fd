"""How every figure looks, and how it is saved."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from patchreid.errors import PatchreidError
from patchreid.report.palette import INK

GENERATOR = "patchreid"
DPI = 200
_STYLE: dict[Any, Any] = {
    # Names come from users, so a dollar sign is only a dollar sign.
    "text.parse_math": False,
    "text.usetex": False,
    "text.color": INK,
    "font.family": "DejaVu Sans",
    "font.size": 8,
    # Publishers refuse the default, Type 3.
    "pdf.fonttype": 42,
    "figure.dpi": DPI,
    "figure.facecolor": "white",
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "savefig.bbox": "standard",
    "savefig.dpi": DPI,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.titlesize": 8,
    # A fixed place saves measuring every tick label.
    "axes.titley": 1.0,
    "grid.color": "#E4E4E4",
    "grid.linewidth": 0.5,
    "legend.frameon": False,
}


@contextmanager
def styled() -> Iterator[None]:
    """Build and save figures inside this block."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def save_figure(figure: Figure, path: Path) -> None:
    """In the format of the suffix, .png or .pdf."""
    if path.suffix.lower() == ".pdf":
        figure.savefig(path, format="pdf", metadata={"Creator": GENERATOR, "CreationDate": None})
    elif path.suffix.lower() == ".png":
        save_png(rasterise(figure), path)
    else:
        raise PatchreidError(f"Cannot write a figure to {path}: its name must end in .png or .pdf.")


def rasterise(figure: Figure) -> Image.Image:
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")


def save_png(picture: Image.Image, path: Path) -> None:
    text = PngInfo()
    text.add_text("Software", GENERATOR)
    picture.save(path, format="PNG", pnginfo=text, dpi=(DPI, DPI), compress_level=2)
