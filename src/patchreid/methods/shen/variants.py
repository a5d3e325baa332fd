"""The four rows of Shen et al.'s tables."""

from functools import partial

from patchreid.methods.contract import Method
from patchreid.methods.shen.metrics import metrics_part
from patchreid.methods.shen.projection import PATCHES, PROJECTION
from patchreid.methods.shen.scorer import SCORER_SETTINGS, PatchScorer
from patchreid.methods.shen.structures import structures_part

METRICS = metrics_part("shen")
STRUCTURES = structures_part("shen")


def _variant(name: str, kind: str | None, one_to_one: bool) -> Method:
    return Method(
        name=name,
        module=PatchScorer.__module__,
        constants={"kind": kind, "one_to_one": one_to_one},
        settings=SCORER_SETTINGS,
        needs=(PROJECTION, METRICS, STRUCTURES) if kind else (PROJECTION, METRICS),
        scorer=partial(PatchScorer, section="shen", kind=kind, one_to_one=one_to_one),
        gallery_arrays=(PATCHES, "shen_terms"),
    )


NO_STRUCTURE = _variant("No-structure", None, one_to_one=False)
SIMPLE_AVERAGE = _variant("Simple-average", "simple_average", one_to_one=True)
NO_GLOBAL = _variant("No-global", "boosted", one_to_one=False)
PROPOSED = _variant("Proposed", "boosted", one_to_one=True)
