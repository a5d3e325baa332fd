"""Scores that are the dot product of two images' embeddings."""

from dataclasses import dataclass

import numpy as np

from patchreid.arrays import Array
from patchreid.methods.images import Images
from patchreid.parallel import for_blocks, strides

_GALLERY_PER_TASK = 2048


@dataclass(frozen=True)
class EmbeddingScorer:
    array: str

    def score(self, probes: Images, gallery: Images, top: int | None = None) -> Array:
        # Double precision keeps a probe's ranking from depending on the probes beside it.
        own, others = probes[self.array].astype(np.float64), gallery[self.array]
        scores = np.empty((len(own), len(others)))

        def fill(span: slice) -> None:
            scores[:, span] = own @ others[span].astype(np.float64).T

        for_blocks(fill, strides(len(others), _GALLERY_PER_TASK))
        return scores

    def explain(self, probe: Images, image: Images) -> None:
        return None
