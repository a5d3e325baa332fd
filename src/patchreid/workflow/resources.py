"""The memory and time that a job asks for. `benchmarks/speed.py` checks the memory against measured peaks."""

import math
from typing import NamedTuple

from patchreid.correspondence.held_out import GALLERY
from patchreid.correspondence.scoring import PROBES_PER_TASK
from patchreid.methods.contract import Method, Part, parts_of
from patchreid.methods.shen import metrics, projection
from patchreid.methods.zhao.pair_features import IMAGES_IN_MEMORY
from patchreid.stores import BATCH
from patchreid.workflow.job import Job
from patchreid.workflow.sizes import Sizes

# A worker with its libraries, and a compiler at work.
_BASE_MB = 400
_MARGIN = 1.25
# Cluster nodes can be several times slower than the one that was measured, and so can their disks.
_SLOWDOWN, _BASE_MINUTES = 6, 5


class Use(NamedTuple):
    """Bytes, and seconds on one core."""

    shared: float = 0
    per_thread: float = 0
    seconds: float = 0


def memory_mb(job: Job, threads: int) -> int:
    use = _use(job)
    return math.ceil(_MARGIN * (_BASE_MB + (use.shared + threads * use.per_thread) / 1e6))


def minutes(job: Job) -> int:
    return _BASE_MINUTES + math.ceil(_SLOWDOWN * _use(job).seconds / 60)


def _use(job: Job) -> Use:
    if (n := job.sizes) is None:
        return Use()
    node = job.arguments.get("node")
    if job.stage == "describe" and node:
        seconds = {"gog": 0.013, "backbone": 0.04}.get(node.name, 0.002)
        return Use(400e6 * (node.name == "backbone"), 60e6, 2 * n.images * seconds)
    if job.stage == "compare":
        batch = BATCH * n.images * n.zhao_patches * 3
        return Use(
            n.images * n.zhao_patches * n.values + 2 * batch, batch + 50e6, _matching_seconds(n, n.images**2)
        )
    if job.stage == "learn" and node:
        return _learning(node, n)
    if job.stage == "score" and isinstance(node, Method):
        return _scoring(node, len(range(n.probes)[job.arguments["block"]]), n)
    if job.stage == "rank":
        reranked = not isinstance(node, Method)
        return Use((48 if reranked else 18) * n.probes * n.gallery, 0, 2e-7 * n.probes * n.gallery)
    if job.stage == "report":
        return Use(250e6 + 3 * n.group_pairs * _forms_bytes(n), 0, 10)
    return Use(0, 0, 0.005 * n.images)


def _learning(node: Part, n: Sizes) -> Use:
    part, settings, dimensions = node.name, n.settings, n.dimensions
    # Projected patches, and three single-precision copies of them.
    images = min(n.training, metrics.MAX_IMAGES)
    patches = 14 * images * n.shen_patches * dimensions + 16 * images**2
    fit_seconds = n.group_pairs * (1 + n.training / 500) * (dimensions / 64) ** 2
    if part.endswith("_projection"):
        descriptors = n.shen_patches * n.values
        return Use(
            min(n.training, projection.MAX_IMAGES) * descriptors,
            1.5 * node.batch * descriptors,
            0.002 * n.images,
        )
    if part.endswith("_metrics"):
        return Use(patches + 4 * n.group_pairs * _forms_bytes(n), 60e6 * n.group_pairs, fit_seconds)
    if part.endswith("_structures"):
        held_out = 2 * GALLERY * n.links * min(settings.shen.boosting.max_probes, n.training * n.group_pairs)
        return Use(patches + held_out + 4 * _forms_bytes(n), 120e6, 4 * fit_seconds)
    if part in ("zhao_references", "zhao_salience"):
        references = min(settings.zhao.references.count, n.training)
        return Use(
            0,
            (node.batch + references) * n.zhao_patches * (n.values + 800),
            _matching_seconds(n, 2 * references * n.images),
        )
    if part.endswith("match_weights"):
        images = min(n.training, settings.zhao.ranksvm.max_images)
        return Use(
            images * n.zhao_patches * (3.5 * images + 2 * n.values), 60e6, _matching_seconds(n, 2 * images**2)
        )
    images = _whole_images(part, n)
    return Use(
        images * 600e3 + 200 * images**2,
        200e6 + 150 * images**2 * (part != "xqda"),
        20 * (images / 1000) ** 2 + 0.002 * n.images,
    )


def _scoring(method: Method, probes: int, n: Sizes) -> Use:
    parts, pairs = [part.name for part in parts_of(method)], probes * n.gallery
    if "zhao_references" in parts:
        own, others = min(probes, IMAGES_IN_MEMORY), min(n.gallery, IMAGES_IN_MEMORY)
        descriptors = (own + others) * n.zhao_patches * n.values
        block = 3 * n.zhao_patches * own * others
        return Use(descriptors + block + 16 * pairs, 60e6, _matching_seconds(n, pairs))
    per_image = 2 * n.shen_patches * n.dimensions + 4 * n.links * n.group_pairs
    whole_image = 300e3 * sum(_whole_images(part, n) for part in parts if part.endswith(("_metric", "xqda")))
    mapped = 2 * PROBES_PER_TASK * n.links * n.dimensions
    learned = 2 * n.group_pairs * _forms_bytes(n) + whole_image
    return Use(learned + per_image * (probes + n.gallery) + 40 * pairs, 4 * mapped, 1e-5 * pairs)


def _whole_images(part: str, n: Sizes) -> int:
    return min(n.training, (n.settings.xqda if part == "xqda" else n.settings.fusion.strips).max_images)


def _forms_bytes(n: Sizes) -> int:
    return 2 * n.links * n.dimensions**2


def _matching_seconds(n: Sizes, pairs: int) -> float:
    return 3e-5 * pairs * (n.zhao_patches / 300) ** 1.5 * (2 * n.settings.zhao.search_height + 1)
