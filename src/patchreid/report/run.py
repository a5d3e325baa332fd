"""What the tables are made from: one dataset's run as planned, and as measured."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from patchreid.arrays import Array
from patchreid.evaluation.ranking import Evaluation

STRUCTURES = "_structures"
"""How the name of a part that holds correspondence structures ends."""
ANOTHER_PROTOCOL = "Another protocol"


@dataclass(frozen=True)
class Entry:
    """A method that was run."""

    name: str
    note: str = ""
    reranking: bool = False
    jobs: tuple[str, ...] = ()
    """The names of all the jobs behind its rankings."""


@dataclass(frozen=True, kw_only=True)
class Run:
    name: str
    title: str
    benchmark: str
    """Empty for the user's own data."""
    protocol: str
    differences: Sequence[str]
    """From the protocol of the published figures."""
    methods: Sequence[Entry]
    training_people: int
    gallery_people: Sequence[int]
    """[trial]"""

    @property
    def trials(self) -> int:
        return len(self.gallery_people)

    def label(self, name: str, trial: int) -> str:
        """Among a job's inputs, that of a method's ranks or of a learned part."""
        return f"{self.name} {name} {trial}"


@dataclass(frozen=True)
class Results:
    run: Run
    evaluations: Mapping[str, Sequence[Evaluation]]
    """By method, then trial."""
    people: Sequence[Array]
    """[trial][probe]: who it shows."""
    records: Mapping[str, Mapping[str, Any]]
    """What each job recorded, by its name. A record that has been deleted is absent."""

    def mean(self, method: str, measure: str) -> float:
        """Unrounded, as rounding cmc.csv's two decimals again could change the first."""
        return fmean(trial.measures()[measure] for trial in self.evaluations[method])

    @property
    def notes(self) -> list[str]:
        """What was noticed while the dataset was read."""
        return self.records.get("images", {}).get("messages", [])
