"""One probe against 10,000 indexed images. Each step has a process, and so a peak memory, of its own."""

import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from machine import best_time, show

from patchreid import Model
from patchreid.datasets.demo import draw_person

GALLERY = 10_000


def time_search(folder):
    for method in ("Proposed", "Fusion"):
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch, "model.zarr")
            show(f"`Model.fit`, {method}, all of {folder.name}", _alone(_fit, method, folder, path), "")
            show(f"search {GALLERY:,} images, {method}", _alone(_search, path), "target 1 s, 2 GB")


def _alone(function, *arguments):
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def _fit(method, folder, path):
    start = time.perf_counter()
    Model(method, cores=2).fit(folder).save(path)
    size = sum(file.stat().st_size for file in path.rglob("*"))
    return f"{time.perf_counter() - start:.0f} s; {_peak()}; a model of {size / 1e6:.0f} MB"


def _search(path):
    model, images = Model.load(path, cores=2), [draw_person(number, 1) for number in range(GALLERY)]
    start = time.perf_counter()
    gallery = model.index(images)
    indexing, probe = time.perf_counter() - start, draw_person(7, 0)
    seconds = best_time(lambda: model.search(probe, gallery))
    every_pair = np.argsort(-model.score(probe, gallery), kind="stable")[:, :10]
    np.testing.assert_array_equal(model.search(probe, gallery)[0], every_pair)
    return f"{seconds:.2f} s a probe, exact top 10; indexing {indexing:.0f} s; {_peak()}"


def _peak():
    return f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9:.2f} GB"
