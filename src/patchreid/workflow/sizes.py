"""The numbers that a dataset's jobs grow with."""

from dataclasses import dataclass

from patchreid.experiment import Experiment
from patchreid.features.colour_sift import descriptor_length
from patchreid.kernels.lanes import LANES
from patchreid.methods.shen.groups import group_pairs
from patchreid.methods.shen.metrics import links_of
from patchreid.methods.zhao.descriptors import grid_of
from patchreid.settings import Settings


@dataclass(frozen=True)
class Sizes:
    """Counts of images are per side, and the largest over sides and trials."""

    settings: Settings
    images: int
    training: int
    probes: int
    gallery: int
    links: int
    group_pairs: int
    shen_patches: int
    zhao_patches: int
    values: int
    dimensions: int
    """Of a projected patch, in whole vectors."""

    @classmethod
    def of(cls, experiment: Experiment) -> "Sizes":
        settings, dataset, trials = experiment.settings, experiment.dataset, experiment.trials
        links = links_of(settings)
        return cls(
            settings=settings,
            images=max(len(dataset.probe_rows), len(dataset.gallery_rows)),
            training=max(len(side) for trial in trials for side in (trial.train_probes, trial.train_gallery)),
            probes=max(len(trial.test_probes) for trial in trials),
            gallery=max(len(trial.test_gallery) for trial in trials),
            links=len(links),
            group_pairs=len(group_pairs(settings.protocol.camera_groups)),
            shen_patches=links.probe_grid.size + links.gallery_grid.size,
            zhao_patches=grid_of(settings).size,
            values=descriptor_length(settings.colour_sift),
            dimensions=-(-settings.shen.projection.dimensions // LANES) * LANES,
        )
