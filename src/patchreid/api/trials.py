"""The workflow's trials, for evaluating any other method on the same splits."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from patchreid.arrays import Array
from patchreid.config import load_config
from patchreid.experiment import Experiment


@dataclass(frozen=True)
class Labelled:
    paths: list[Path]
    identities: list[str]
    cameras: list[str]


@dataclass(frozen=True)
class TrialImages:
    train_people: tuple[str, ...]
    train_probes: Labelled
    train_gallery: Labelled
    probes: Labelled
    gallery: Labelled


def load_trials(
    folder: str | os.PathLike[str], settings: Mapping[str, Any] | None = None, *, name: str | None = None
) -> list[TrialImages]:
    """The trials that the workflow runs on `folder` under `settings`. `name` defaults to the folder's."""
    experiment = Experiment.read(load_config(settings), Path(folder), name)
    columns = experiment.dataset.files(), experiment.dataset.identities, experiment.dataset.cameras

    def labelled(rows: Array) -> Labelled:
        paths, identities, cameras = columns
        return Labelled([paths[k] for k in rows], [identities[k] for k in rows], [cameras[k] for k in rows])

    return [
        TrialImages(
            trial.train_people,
            *map(labelled, (trial.train_probes, trial.train_gallery, trial.test_probes, trial.test_gallery)),
        )
        for trial in experiment.trials
    ]
