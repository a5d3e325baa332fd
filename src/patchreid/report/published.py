"""The figures in published.toml, and how a run's protocol differs from the one behind them."""

import functools
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from patchreid.datasets.benchmarks import find_benchmark
from patchreid.experiment import Experiment

PUBLISHED_FILE = Path(__file__).with_name("published.toml")


@dataclass(frozen=True)
class Published:
    datasets: Sequence[str]
    method: str
    source: str
    rates: Mapping[str, float]
    note: str = ""
    successor: bool = False


def published_accuracy(benchmark: str, method: str | None = None) -> list[Published]:
    """A method's first entry is its original paper's."""
    entries = (Published(**entry) for entry in _file()["accuracy"])
    return [entry for entry in entries if benchmark in entry.datasets and method in (None, entry.method)]


def published_seconds(benchmark: str, method: str) -> Mapping[str, float]:
    """By phase: training or testing."""
    return _file()["times"].get(benchmark, {}).get(method, {})


def times_source() -> str:
    return _file()["times"]["source"]


def place_in_papers(benchmark: str) -> str:
    return _file()["protocol"].get(benchmark, {}).get("where", "")


def protocol_differences(experiment: Experiment) -> list[str]:
    """Empty for a dataset without published figures."""
    benchmark = find_benchmark(experiment.dataset.name)
    if benchmark is None or not (paper := _file()["protocol"].get(benchmark.name)):
        return []
    trial, protocol = experiment.trials[0], experiment.settings.protocol
    counts = {
        "trials": (len(experiment.trials), paper["trials"]),
        "training people": (len(trial.train_people), benchmark.people - benchmark.test_people),
        "test people": (len(trial.test_people), benchmark.test_people),
        "distractors": (experiment.gallery_people(trial) - len(trial.test_people), 0),
        "camera groups": (len(protocol.camera_groups), paper.get("camera_groups", 0)),
    }
    found = [f"{what}: {ours}, not {theirs}" for what, (ours, theirs) in counts.items() if ours != theirs]
    if protocol.camera_groups and "camera_groups" in paper:
        found.append("the user's camera groups, as the paper's were not published")
    if experiment.single_shot and paper.get("multi_shot"):
        found.append("single-shot, where later papers are multi-shot")
    if protocol.probe_camera:
        found.append(f"the probe camera is set to {protocol.probe_camera}")
    return [*found, "the user's splits" if protocol.splits else "our own random splits"]


@functools.cache
def _file() -> dict[str, Any]:
    return tomllib.loads(PUBLISHED_FILE.read_text(encoding="utf-8"))
