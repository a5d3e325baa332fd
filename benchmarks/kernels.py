"""The hot loops on one core, each against the matrix-multiply rate or a library."""

import time
from itertools import islice

import numpy as np
from machine import best_time, matmul_rate, show
from scipy.optimize import linear_sum_assignment

from patchreid import Model
from patchreid.api.computed import ComputedSource
from patchreid.config import load_config
from patchreid.correspondence.scoring import PROBES_PER_TASK
from patchreid.correspondence.structure import Matcher, log_probabilities
from patchreid.datasets.images import read_image, resize
from patchreid.features.colour_sift import describe_patches
from patchreid.features.gog import describe_gog
from patchreid.kernels.lanes import LANES, ROWS
from patchreid.methods.shen.metrics import links_of
from patchreid.methods.zhao.descriptors import grid_of
from patchreid.metrics.link_scores import LinkScorer
from patchreid.parallel import strides
from patchreid.runtime import running_on
from patchreid.salience.adjacency import match_patches

_ASSIGNED_TILES = 100


def time_kernels(folder, trial):
    settings, rate = load_config().settings_for("", None), matmul_rate(1)
    show("matrix multiply, one core", f"{rate / 1e9:.0f} GFLOP/s", "")
    sides = [
        [resize(read_image(path), (128, 48)) for path in side.paths] for side in (trial.probes, trial.gallery)
    ]
    model = Model("Proposed").fit(folder, trial.train_people)
    with running_on(1):
        _time_descriptors(sides, settings, rate)
        _time_links(sides, model, settings, rate)


def _time_descriptors(sides, settings, rate):
    def describe(images, grid):
        return np.stack([describe_patches(image, grid, settings.colour_sift) for image in images])

    images, grid = sides[0][:100], grid_of(settings)
    for name, own in (("Zhao's grid", grid), ("Shen's gallery grid", links_of(settings).gallery_grid)):
        seconds = best_time(lambda own=own: describe(images, own)) / len(images)
        show(f"colour + SIFT, {name}", f"{1e3 * seconds:.2f} ms an image", "target 2 ms")
    seconds = best_time(lambda: [describe_gog(image) for image in images], 1) / len(images)
    show("GOG", f"{1e3 * seconds:.1f} ms an image", "its authors report 1,340 ms")

    probes, gallery = (describe(images, grid) for images in sides)
    seconds = best_time(lambda: match_patches(probes, gallery, grid.shape, 0), 1)
    work = 2 * probes.size * len(gallery) * grid.shape[1]
    show("adjacency search", f"{work / seconds / rate:.0%} of the rate", "target 60%")


def _time_links(sides, model, settings, rate):
    state, links = model._state, links_of(settings)
    offsets = log_probabilities(
        state.file.learned["shen_structures"]["boosted"][0, 0], links, settings.shen.matching
    )
    chosen = np.flatnonzero(np.isfinite(offsets))
    x, y = (
        ComputedSource(state.producers, images, np.full(len(images), "")).images(side)["shen_patches"]
        for images, side in zip(sides, ("probe", "gallery"), strict=True)
    )
    metrics = state.file.learned["shen_metrics"]
    scorer = LinkScorer(metrics, links, chosen)
    terms = LinkScorer(metrics, links, np.arange(len(links))).gallery_terms(y)

    def similarities():
        """As `StructureScorer` takes them."""
        for own in strides(len(x), PROBES_PER_TASK):
            yield from (scores for _, _, scores in scorer.tiles(x[own], y, terms))

    seconds, size = best_time(lambda: (scorer.gallery_terms(y), list(similarities()))), x.shape[-1]
    work = 2 * len(chosen) * size * (len(x) * len(y) + size * (len(x) + len(y)))
    show("patch similarities", f"{work / seconds / rate:.0%} of the rate", "target 60%")
    matcher = Matcher(
        links.subset(chosen), offsets[chosen].astype(np.float32), settings.shen.matching.unmatched_score
    )
    _time_assignment(matcher, similarities)


def _time_assignment(matcher, similarities):
    links, everyone, ours, totals = matcher.links, np.ones((ROWS, LANES), bool), 0, []
    matcher.one_to_one(next(similarities()), everyone)
    for scores in islice(similarities(), _ASSIGNED_TILES):
        start = time.perf_counter()
        totals += [matcher.one_to_one(scores, everyone)[0]]
        ours += time.perf_counter() - start
    theirs, optima = 0, []
    for scores in islice(similarities(), _ASSIGNED_TILES):
        for pair in scores.swapaxes(1, 2).reshape(-1, len(links)):
            costs = np.full((links.probe_grid.size, links.gallery_grid.size), np.inf)
            costs[links.probe, links.gallery] = -(pair + matcher.offsets)
            start = time.perf_counter()
            best = linear_sum_assignment(costs)
            theirs += time.perf_counter() - start
            optima.append(-costs[best].sum())
    np.testing.assert_allclose(np.ravel(totals), optima, atol=1e-3)
    measured = f"{1e6 * ours / len(optima):.1f} µs a pair, {theirs / ours:.0f}× SciPy, same optimum"
    show("assignment", measured, f"SciPy {1e6 * theirs / len(optima):.0f} µs; target 5×")
