"""A frozen backbone's tokens as a feature. Torch is imported only when images are described."""

import functools
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from patchreid.arrays import Array, Arrays, Side
from patchreid.features.deep import Backbone, require_backbone
from patchreid.methods.contract import Feature
from patchreid.settings import Settings

_loading = threading.Lock()


@functools.lru_cache(maxsize=1)
def _backbone(name: str, layers: tuple[int, ...], files: str) -> Backbone:
    return Backbone(name, layers, threads=1)


def _describe(images: Iterable[Array], side: Side, settings: Settings) -> Arrays:
    with _loading:
        backbone = _backbone(settings.deep.backbone, settings.deep.layers, str(_local_files(settings)))
    return {"backbone": backbone.describe(list(images))}


def _local_files(settings: Settings) -> dict[str, Any]:
    """A backbone in a folder can change under the same name."""
    statuses = {path.name: path.stat() for path in sorted(Path(settings.deep.backbone).glob("*"))}
    return {"backbone": {name: (status.st_size, status.st_mtime_ns) for name, status in statuses.items()}}


BACKBONE = Feature(
    name="backbone",
    module=__name__,
    settings=("deep.backbone", "deep.layers"),
    arrays=("backbone",),
    describe=_describe,
    check=lambda settings: require_backbone(),
    outside_data=_local_files,
)
