"""Merges the user's settings over the defaults and validates the result."""

import difflib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import ValidationError

from patchreid.errors import PatchreidError
from patchreid.project import PROJECT
from patchreid.settings import Protocol, Run, Section, Settings

Schema = TypeVar("Schema", bound=Section)


@dataclass(frozen=True)
class Config:
    run: Run
    settings: Settings

    def protocol(self, dataset: str) -> Protocol:
        return self.run.datasets.get(dataset, Protocol())

    def settings_for(self, dataset: str, salience_size: tuple[int, int] | None) -> Settings:
        """The settings with this dataset's protocol and image size filled in."""
        size = self.settings.zhao.grid.image_size or salience_size or (128, 48)
        own = {"protocol": self.protocol(dataset).model_dump(), "zhao": {"grid": {"image_size": size}}}
        return validated(Settings, merged(self.settings.model_dump(), own))


def load_config(overrides: Mapping[str, Any] | None = None) -> Config:
    values = merged(read_yaml(PROJECT / "config" / "config.yaml"), overrides or {})
    if "protocol" in values:
        raise PatchreidError("Unknown setting 'protocol'. Protocol settings go under datasets.NAME.")
    run = {key: values.pop(key) for key in Run.model_fields}
    if isinstance(run["data_dir"], Path):
        run["data_dir"] = str(run["data_dir"])
    return Config(validated(Run, run), validated(Settings, values))


def settings_from_paths(values: Mapping[str, Any]) -> Settings:
    """The defaults, with the values at these dotted paths."""
    return validated(Settings, merged_paths(load_config().settings.model_dump(), values))


def merged_paths(base: Mapping[str, Any], values: Mapping[str, Any]) -> dict[str, Any]:
    result = dict(base)
    for path, value in values.items():
        for key in reversed(path.split(".")):
            value = {key: value}
        result = merged(result, value)
    return result


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        values = yaml.safe_load(Path(path).read_bytes()) or {}
    except yaml.YAMLError as error:
        raise PatchreidError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(values, dict):
        raise PatchreidError(f"{path} should hold lines such as 'seed: 1'.")
    return values


def merged(base: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    result = dict(base)
    for key, value in overrides.items():
        if isinstance(result.get(key), Mapping) and (value is None or isinstance(value, Mapping)):
            # A section whose lines are all commented out reads as null.
            value = merged(result[key], value or {})
        result[key] = value
    return result


def validated(schema: type[Schema], values: Mapping[str, Any]) -> Schema:
    try:
        return schema.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
    name = ".".join(map(str, first["loc"]))
    if first["type"] != "extra_forbidden":
        problem = first["msg"].removeprefix("Value error, ").removeprefix("Input ")
        if first["type"] == "model_type":
            problem = "should be a section of settings"
        raise PatchreidError(f"Setting '{name}' is {first['input']!r}: {problem}.")
    known = sorted({field for section in _sections(Section) for field in section.model_fields})
    close = [
        key for key in difflib.get_close_matches(str(first["loc"][-1]), known, 1) if key != first["loc"][-1]
    ]
    raise PatchreidError(f"Unknown setting '{name}'." + (f" Did you mean '{close[0]}'?" if close else ""))


def _sections(base: type[Section]) -> list[type[Section]]:
    return [base, *(section for child in base.__subclasses__() for section in _sections(child))]
