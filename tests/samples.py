"""Small generated inputs that several test files share."""

import numpy as np
from PIL import Image

from patchreid.config import load_config
from patchreid.correspondence.links import Links
from patchreid.datasets.demo import draw_person
from patchreid.features.grid import Grid
from patchreid.tables import write_csv

DEFAULTS = load_config().settings
# 3×2 probe patches and 5×3 gallery patches.
SMALL_LINKS = Links.within(Grid((8, 4), (4, 2), (2, 2)), Grid((8, 4), (4, 2), (1, 1)), 4)
QUICK = {"shen": {"projection": {"dimensions": 16}}}


def changed(section, **values):
    return section.model_copy(update=values)


def people(numbers, camera, offset=0, shot=0):
    return [draw_person(number, camera, offset=(offset, 0), shot=shot) for number in numbers]


def write_cameras(folder, numbers, offsets, shots=1):
    """A dataset with an images.csv and one camera, c0, c1, ..., for each downward offset."""
    rows = []
    for camera, offset in enumerate(offsets):
        (folder / f"c{camera}").mkdir(parents=True)
        for shot in range(shots):
            for number, image in zip(numbers, people(numbers, camera, offset, shot), strict=True):
                rows.append((f"c{camera}/{number:03d}_{shot}.png", f"p{number:03d}", f"c{camera}"))
                Image.fromarray(image).save(folder / rows[-1][0])
    write_csv(folder / "images.csv", ("path", "identity", "camera"), rows)
    return folder


def rank1(scores):
    """Percent, where probe k's match is gallery image k."""
    return 100 * np.mean((scores >= scores.diagonal()[:, None]).sum(axis=1) == 1)
