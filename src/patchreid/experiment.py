"""One dataset under one configuration: its table, settings and trials."""

import difflib
import os
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from patchreid.config import Config
from patchreid.datasets.reading import dataset_folder, read_dataset
from patchreid.datasets.splits import Trial, make_trial, read_splits
from patchreid.datasets.table import Dataset
from patchreid.errors import PatchreidError
from patchreid.methods.contract import Node, Reranking, check_features
from patchreid.methods.shen.groups import group_numbers
from patchreid.settings import Settings

_TRIALS, _DEMO_TRIALS = 10, 3
# Ranking holds a trial's scores, and must fit in 4 GB.
MAX_TEST_PAIRS = 160_000_000


@dataclass(frozen=True, eq=False)
class Experiment:
    config: Config
    dataset: Dataset

    @classmethod
    def read(cls, config: Config, folder: Path, name: str | None = None) -> "Experiment":
        place = Path(os.path.abspath(folder))
        _check_spelling(config, name or place.name, place.parent)
        protocol = config.protocol(name or place.name)
        dataset = read_dataset(
            folder, name, probe_camera=protocol.probe_camera, test_people=protocol.test_people
        )
        return cls(config, dataset)

    @cached_property
    def settings(self) -> Settings:
        return self.config.settings_for(self.dataset.name, self.dataset.salience_size)

    @property
    def single_shot(self) -> bool:
        return self.settings.protocol.shots == "single"

    @cached_property
    def trials(self) -> list[Trial]:
        count, file = self.config.run.trials, self.settings.protocol.splits
        given: list[dict[str, str] | None] = [None] * (
            count or (_DEMO_TRIALS if self.dataset.synthetic else _TRIALS)
        )
        if file:
            given = [*read_splits(Path(file).expanduser(), self.dataset)[:count]]
            if count and len(given) < count:
                raise PatchreidError(f"trials is {count}, but {file} has only {len(given)}.")
        trials = [
            make_trial(self.dataset, self.settings.seed, number, single_shot=self.single_shot, given=sides)
            for number, sides in enumerate(given)
        ]
        if (pairs := max(len(each.test_probes) * len(each.test_gallery) for each in trials)) > MAX_TEST_PAIRS:
            raise PatchreidError(
                f"A trial of {self.dataset.name} would score {pairs:,} pairs of images, and the limit is "
                f"{MAX_TEST_PAIRS:,}. Lower test_people, or use shots: single."
            )
        return trials

    def gallery_people(self, trial: Trial) -> int:
        return len({self.dataset.identities[row] for row in trial.test_gallery})

    def check(self, method: Node) -> None:
        """Refuse, before any work, a method that cannot run here."""
        group_numbers(np.array(self.dataset.cameras), self.settings.protocol.camera_groups)
        check_features(method, self.settings)
        for trial in self.trials if isinstance(method, Reranking) else ():
            if not len(trial.test_probes) == len(trial.test_gallery) == len(trial.test_people):
                raise PatchreidError(
                    f"{method.name} assumes that probes and gallery images pair up one to one, but "
                    f"{self.dataset.name} has {len(trial.test_probes)} probes and {len(trial.test_gallery)} "
                    f"gallery images for {len(trial.test_people)} test people. It needs single shots "
                    "(shots: single) and no distractors."
                )

    def describe_protocol(self) -> str:
        """One line for the tables."""
        dataset, trial, protocol = self.dataset, self.trials[0], self.settings.protocol
        shots = max(Counter(dataset.identities[row] for row in trial.test_gallery).values())
        distractors = self.gallery_people(trial) - len(trial.test_people)
        ungrouped = dataset.pooled and not protocol.camera_groups
        facts = [
            "synthetic" if dataset.synthetic else "",
            f"{len(trial.train_people)} training and {len(trial.test_people)} test people",
            f"{distractors} distractors" if distractors else "",
            "multi-shot (best score over the shots)" if shots > 1 else "single-shot",
            "the user's splits" if protocol.splits else "",
            f"{len(protocol.camera_groups)} camera groups" if protocol.camera_groups else "",
            "one structure shared by all cameras, not the paper's protocol" if ungrouped else "",
        ]
        return "; ".join(filter(None, facts))


def _check_spelling(config: Config, name: str, data_dir: Path) -> None:
    """A section under a misspelt name would be ignored, and the run would use another protocol."""
    for other in () if name in config.run.datasets else config.run.datasets:
        alike = difflib.get_close_matches(other.lower(), [name.lower()], cutoff=0.75)
        if other.lower() == name.lower() or (alike and not dataset_folder(data_dir, other).exists()):
            raise PatchreidError(f"Unknown dataset in the setting 'datasets.{other}'. Did you mean '{name}'?")
