"""HTML from templates, with all text escaped and all images inside the page."""

import base64
import io
from pathlib import Path
from typing import Any

import jinja2
from PIL import Image

from patchreid.arrays import Array
from patchreid.project import TEMPLATES
from patchreid.report.palette import colour_of

_THUMBNAIL = (96, 160)


def write_page(path: Path, template: str, **values: Any) -> None:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template(template).render(colour_of=colour_of, **values)
    # A file name in an old encoding holds surrogates, which UTF-8 cannot carry.
    Path(path).write_text(page, encoding="utf-8", errors="replace")


def data_uri(image: Image.Image) -> str:
    content = io.BytesIO()
    image.save(content, format="JPEG", quality=88, subsampling=0)
    return "data:image/jpeg;base64," + base64.b64encode(content.getvalue()).decode()


class Thumbnails:
    """Each distinct image becomes one CSS class, however often the page shows it."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}

    def add(self, pixels: Array) -> int:
        image = Image.fromarray(pixels)
        image.thumbnail(_THUMBNAIL)
        return self.numbers.setdefault(data_uri(image), len(self.numbers))
