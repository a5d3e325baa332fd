"""Fusion, with a backbone, and re-ranked as a closed set."""

from patchreid.methods.contract import Method, Reranking
from patchreid.methods.fusion.scorer import FusionScorer
from patchreid.methods.fusion.strip_metrics import BACKBONE_METRIC, STRIP_METRIC
from patchreid.methods.gog_xqda import XQDA
from patchreid.methods.shen.metrics import metrics_part
from patchreid.methods.shen.projection import PATCHES, PROJECTION
from patchreid.methods.shen.scorer import SCORER_SETTINGS
from patchreid.methods.shen.structures import structures_part
from patchreid.metrics.combining import sinkhorn

FUSION = Method(
    name="Fusion",
    module=__name__,
    settings=("fusion.weights", *SCORER_SETTINGS),
    needs=(PROJECTION, metrics_part("fusion"), structures_part("fusion"), STRIP_METRIC, XQDA),
    scorer=lambda learned, settings: FusionScorer(learned, settings, {}),
    gallery_arrays=(PATCHES, "fusion_terms", *STRIP_METRIC.arrays, *XQDA.arrays),
)
FUSION_DEEP = Method(
    name="Fusion-deep",
    module=__name__,
    settings=(*FUSION.settings, "deep.weight"),
    needs=(*FUSION.needs, BACKBONE_METRIC),
    scorer=lambda learned, settings: FusionScorer(
        learned, settings, {"backbone_embedding": settings.deep.weight}
    ),
    gallery_arrays=(*FUSION.gallery_arrays, *BACKBONE_METRIC.arrays),
    note="uses outside training data (a pretrained backbone)",
)
FUSION_CLOSED_SET = Reranking(
    name="Fusion-closed-set",
    module=__name__,
    settings=("fusion.closed_set",),
    needs=(FUSION,),
    base=FUSION,
    rerank=lambda scores, settings: sinkhorn(scores, **settings.fusion.closed_set.model_dump()),
    note="another protocol: ranks all probes at once, one match each; not comparable with other rows",
)
