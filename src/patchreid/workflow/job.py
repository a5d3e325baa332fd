"""One job of the workflow, and the key that says whether its outputs are current."""

import hashlib
import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from patchreid.sources import code_hash
from patchreid.workflow.sizes import Sizes

_CHANGES = {
    "settings": "settings changed",
    "code": "code changed",
    "data": "data changed",
    "inputs": "an input changed",
}


@dataclass(frozen=True, kw_only=True, eq=False)
class Job:
    stage: str
    """The module under `patchreid.stages`, and the function in it."""
    name: str
    folder: Path
    outputs: tuple[Path, ...]
    arguments: dict[str, Any] = field(default_factory=dict)
    needs: dict[str, "Job"] = field(default_factory=dict)
    after: tuple["Job", ...] = ()
    """Jobs that must succeed first and are no part of the key. This one still reruns whenever they do."""
    settings: dict[str, Any] = field(default_factory=dict)
    data: dict[str, Any] = field(default_factory=dict)
    """Whatever else decides the result, such as the images' fingerprint."""
    sizes: Sizes | None = None
    """For the estimates of memory and time."""
    modules: tuple[str, ...] = ()

    @property
    def record(self) -> Path:
        """Written last: the recipe, the time and the memory that the job took."""
        return self.folder / "records" / f"{self.name}.json"

    @property
    def sources(self) -> tuple[str, ...]:
        """The modules whose source, with all that they import, is part of the key."""
        return f"patchreid.stages.{self.stage}", *self.modules

    @cached_property
    def recipe(self) -> dict[str, Any]:
        return {
            "stage": self.stage,
            "settings": to_jsonable_python(self.settings),
            "data": to_jsonable_python(self.data),
            "code": code_hash(*self.sources),
            "inputs": {label: job.key for label, job in self.needs.items()},
        }

    @cached_property
    def key(self) -> str:
        return digest(self.recipe)

    def outdated(self) -> str | None:
        """Why the job must run, if it must. Snakemake's own metadata plays no part."""
        try:
            record = json.loads(self.record.read_bytes())
            if record["key"] == self.key:
                return None
            changed = (why for part, why in _CHANGES.items() if record[part] != self.recipe[part])
            return next(changed, "its record does not match")
        except (OSError, ValueError, KeyError, TypeError):
            return "not made yet"


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
