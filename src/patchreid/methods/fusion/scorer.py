"""Adds up scores, each standardised over the gallery."""

from collections.abc import Mapping

from patchreid.arrays import Array
from patchreid.methods.contract import Explanation, Learned
from patchreid.methods.embeddings import EmbeddingScorer
from patchreid.methods.images import Images
from patchreid.methods.shen.scorer import PatchScorer
from patchreid.metrics.combining import standardised
from patchreid.settings import Settings


class FusionScorer:
    """`others` are the weights of further embeddings, by array name."""

    def __init__(self, learned: Learned, settings: Settings, others: Mapping[str, float]) -> None:
        # Standardising needs every pair's exact score, and the one-to-one constraint adds no accuracy.
        self._patches = PatchScorer(learned, settings, "fusion", "boosted", one_to_one=False)
        weights = settings.fusion.weights
        self._patch_weight = weights.patches
        self._weights = {"strips_embedding": weights.strips, "xqda_embedding": weights.xqda, **others}

    def score(self, probes: Images, gallery: Images, top: int | None = None) -> Array:
        total = self._patch_weight * standardised(self._patches.score(probes, gallery))
        for array, weight in self._weights.items():
            total += weight * standardised(EmbeddingScorer(array).score(probes, gallery))
        return total

    def explain(self, probe: Images, image: Images) -> Explanation:
        return self._patches.explain(probe, image)
