"""The jobs of one dataset. Each method here has a rule of the same name."""

import functools
from collections.abc import Callable
from dataclasses import astuple, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from patchreid.config import Config
from patchreid.correspondence.scoring import PROBES_PER_TASK
from patchreid.datasets.demo import demo_dataset
from patchreid.datasets.reading import dataset_folder
from patchreid.datasets.splits import Trial
from patchreid.errors import PatchreidError
from patchreid.experiment import Experiment
from patchreid.methods.contract import Feature, Method, Node, PairFeature, Reranking
from patchreid.methods.registry import METHODS, find_method, find_node
from patchreid.parallel import strides
from patchreid.workflow.job import Job, digest
from patchreid.workflow.sizes import Sizes

RESULTS = Path("results")
DEMO = "demo"
# Past this, pairs are compared when a trial needs them, and not kept.
MAX_PAIR_STORE_BYTES = 6e9
PAIRS_PER_SCORE_JOB = 2_500_000


# Snakemake asks for each job many times, and a plan lives as long as the process.
_once: Callable[[Callable[..., Job]], Callable[..., Job]] = functools.cache


class Plan:
    def __init__(self, config: Config, name: str) -> None:
        self.config, self.name, self.folder = config, name, RESULTS / name
        source = dataset_folder(config.run.data_dir, name)
        if name == DEMO and not source.exists():
            dataset = demo_dataset(self.folder / "images", config.run.demo.people)
            test_people = config.protocol(DEMO).test_people or dataset.test_people
            self.experiment = Experiment(config, replace(dataset, test_people=test_people))
        else:
            self.experiment = Experiment.read(config, source, name)
        self.dataset, self.trials = self.experiment.dataset, self.experiment.trials
        self.methods = requested_methods(config)
        self.features = {
            node for each in self.methods for node in each.lineage() if isinstance(node, Feature)
        }
        for method in self.methods:
            self.experiment.check(method)

    @_once
    def demo(self) -> Job:
        settings = self.config.run.demo.model_dump()
        return self._job("demo", "demo", "images", arguments=settings, settings=settings)

    @_once
    def images(self) -> Job:
        data = self._image_data | {"notes": self.dataset.notes}
        arguments = {"dataset": self.dataset}
        return self._job("images", "images", "images.csv", arguments=arguments, data=data, needs=self._drawn)

    @_once
    def splits(self) -> Job:
        data = {"people": digest([(trial.train_people, trial.test_people) for trial in self.trials])}
        arguments = {"trials": self.trials}
        return self._job(
            "splits", "splits", "splits.csv", arguments=arguments, data=data, after=(self.images(),)
        )

    @_once
    def feature(self, feature: str) -> Job:
        node, name = find_node(feature), f"features/{feature}"
        if isinstance(node, Feature):
            data = self._image_data | node.outside_data(node.view(self.experiment.settings))
            return self._node_job("describe", name, node, data=data, needs=self._drawn)
        return self._node_job("compare", name, node, needs=self._needs(node, None))

    @_once
    def learn(self, trial: str, part: str) -> Job:
        node = find_node(part)
        return self._node_job("learn", f"trials/{trial}/{part}", node, trial, needs=self._needs(node, trial))

    @_once
    def score(self, trial: str, method: str, block: str) -> Job:
        node, rows = find_method(method), self.blocks(trial)[int(block)]
        return self._node_job(
            "score",
            f"trials/{trial}/scores/{method}/{block}",
            node,
            trial,
            needs=self._needs(node, trial),
            arguments={"block": rows},
            data={"probes": (rows.start, rows.stop)},
        )

    @_once
    def rank(self, trial: str, method: str) -> Job:
        node = find_method(method)
        self.experiment.check(node)
        scored = (node.base if isinstance(node, Reranking) else node).name.lower()
        needs = {str(k): self.score(trial, scored, str(k)) for k in range(len(self.blocks(trial)))}
        job = self._node_job("rank", f"trials/{trial}/ranks/{method}", node, trial, needs=needs)
        return replace(job, outputs=(*job.outputs, self.folder / f"trials/{trial}/rankings/{method}.csv"))

    @_once
    def cmc(self) -> Job:
        needs = {
            f"{method.name} {number}": self.rank(trial_name(number), method.name.lower())
            for method in self.methods
            for number in range(len(self.trials))
        }
        arguments = {
            "protocol": self.experiment.describe_protocol(),
            "notes": {method.name: method.note for method in self.methods},
            "gallery_people": [self.experiment.gallery_people(trial) for trial in self.trials],
        }
        data = arguments | {"order": [method.name for method in self.methods]}
        outputs, after = ("cmc.csv", "cmc_curves.csv"), (self.images(), self.splits())
        return self._job("cmc", "cmc", *outputs, arguments=arguments, data=data, needs=needs, after=after)

    def trial(self, name: str) -> Trial:
        if int(name) >= len(self.trials) or name != trial_name(int(name)):
            raise PatchreidError(f"There is no trial {name}: the last is {trial_name(len(self.trials) - 1)}.")
        return self.trials[int(name)]

    def _job(self, stage: str, name: str, *outputs: str, **fields: Any) -> Job:
        paths = tuple(self.folder / output for output in outputs)
        return Job(stage=stage, name=name, folder=self.folder, outputs=paths, sizes=self.sizes, **fields)

    def _node_job(self, stage: str, name: str, node: Node, trial: str | None = None, **fields: Any) -> Job:
        settings = self.experiment.settings
        arguments = {"dataset": self.dataset, "node": node, "settings": node.view(settings)}
        data = {"name": node.name, **node.constants}
        if trial is not None:
            arguments["trial"], data["split"] = self.trial(trial), self._split_hashes[int(trial)]
        fields["arguments"] = arguments | fields.get("arguments", {})
        fields["data"] = data | fields.get("data", {})
        declared = node.declared_settings(settings)
        return self._job(stage, name, f"{name}.zarr", settings=declared, modules=(node.module,), **fields)

    def _needs(self, node: Node, trial: str | None) -> dict[str, Job]:
        return {
            need.name: self.feature(need.name)
            if isinstance(need, Feature | PairFeature)
            else self.learn(trial, need.name)
            for need in node.needs
            if not isinstance(need, PairFeature) or self._keeps(need)
        }

    def _keeps(self, node: PairFeature) -> bool:
        pairs = len(self.dataset.probe_rows) * len(self.dataset.gallery_rows)
        return pairs * node.bytes_per_pair(self.experiment.settings) <= MAX_PAIR_STORE_BYTES

    def blocks(self, trial: str) -> list[slice]:
        probes, gallery = len(self.trial(trial).test_probes), len(self.trial(trial).test_gallery)
        count = -(-probes * gallery // PAIRS_PER_SCORE_JOB)
        # Whole batches, so that each probe is scored exactly as it would be in one job.
        return strides(probes, -(-probes // (count * PROBES_PER_TASK)) * PROBES_PER_TASK)

    @cached_property
    def sizes(self) -> Sizes:
        return Sizes.of(self.experiment)

    @cached_property
    def _image_data(self) -> dict[str, Any]:
        return {"fingerprint": self.dataset.fingerprint()}

    @cached_property
    def _drawn(self) -> dict[str, Job]:
        return {"demo": self.demo()} if self.dataset.synthetic else {}

    @cached_property
    def _split_hashes(self) -> list[str]:
        return [
            digest([np.asarray(values).tolist() for values in astuple(trial)[2:]]) for trial in self.trials
        ]


def requested_methods(config: Config) -> list[Method | Reranking]:
    """In the order of the tables, whatever the order they were asked for in."""
    requested = {find_method(name) for name in config.run.methods}
    return [method for method in METHODS if method in requested]


def trial_name(number: int) -> str:
    return f"{number:02d}"
