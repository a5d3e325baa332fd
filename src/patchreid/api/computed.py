"""A source that computes each per-image array from the pictures when it is first read."""

import tempfile
import threading
from collections.abc import Callable, Sequence

import numpy as np

from patchreid.api.inputs import Picture, pixels
from patchreid.arrays import Array, Arrays, Side
from patchreid.methods.contract import Feature, Learned, Method, Node, Part
from patchreid.methods.images import Images, take_rows
from patchreid.parallel import map_blocks, strides
from patchreid.settings import Settings

_BYTES_IN_MEMORY = 128 << 20
_PICTURES_PER_TASK = 16


class Producers:
    """Knows which feature or fitted part gives each array of a method."""

    def __init__(self, method: Method, learned: Learned, settings: Settings) -> None:
        self._learned, self.settings = learned, settings
        self.node_of = {array: node for node in method.lineage() for array in node.arrays}
        self._encoders: dict[Part, Callable[[Images], Arrays]] = {}
        self._building = threading.Lock()

    def encoder(self, part: Part) -> Callable[[Images], Arrays]:
        assert part.encoder
        # An encoder can be large, so threads must not each build one.
        with self._building:
            if part not in self._encoders:
                self._encoders[part] = part.encoder(self._learned, part.view(self.settings))
        return self._encoders[part]


class ComputedSource:
    def __init__(
        self, producers: Producers, pictures: Sequence[Picture], cameras: Array, people: Array | None = None
    ) -> None:
        self._producers, self._pictures, self.cameras = producers, pictures, cameras
        self.people = np.full(len(pictures), -1) if people is None else people
        self._values: dict[tuple[str, Side], Array] = {}
        self._done: dict[tuple[Node, Side], Array] = {}

    def images(self, side: Side) -> Images:
        return Images(self, side, np.arange(len(self._pictures)))

    def read(self, name: str, side: Side, rows: Array) -> Array:
        node = self._producers.node_of[name]
        done = self._done.setdefault((node, side), np.zeros(len(self._pictures), bool))
        if len(missing := np.unique(rows[~done[rows]])):
            self._compute(node, Images(self, side, missing))
            done[missing] = True
        return take_rows(self._values[name, side], rows)

    def read_pairs(self, name: str, probe_rows: Array, gallery_rows: Array) -> None:
        return None

    def _compute(self, node: Node, images: Images) -> None:
        if isinstance(node, Feature):
            settings = node.view(self._producers.settings)
            batches = [images.subset(rows) for rows in strides(len(images), _PICTURES_PER_TASK)]
            results = map_blocks(
                lambda batch: node.describe(
                    (pixels(self._pictures[row]) for row in batch.rows), batch.side, settings
                ),
                batches,
                f"{node.name} of {images.side} images",
            )
        else:
            assert isinstance(node, Part)
            batches = [images.subset(rows) for rows in strides(len(images), node.batch)]
            results = map(self._producers.encoder(node), batches)
        for batch, arrays in zip(batches, results, strict=True):
            for name, values in arrays.items():
                if (name, images.side) not in self._values:
                    self._values[name, images.side] = _allocate(len(self._pictures), values)
                self._values[name, images.side][batch.rows] = values


def _allocate(count: int, like: Array) -> Array:
    """Large training sets keep their features in a temporary file, which the system may page out."""
    shape = (count, *like.shape[1:])
    if count * like[0].nbytes <= _BYTES_IN_MEMORY:
        return np.empty(shape, like.dtype)
    with tempfile.TemporaryFile() as file:
        return np.asarray(np.memmap(file, like.dtype, "w+", shape=shape))
