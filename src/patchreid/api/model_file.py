"""The saved model: a Zarr store with one group of arrays per part, and JSON attributes."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from patchreid.api.ownership import check_replaceable_store, store_format
from patchreid.errors import PatchreidError
from patchreid.methods.contract import Learned
from patchreid.publishing import publishing
from patchreid.stores import Store, StoreWriter

FORMAT, VERSION = "patchreid-model", 1
_ADVICE = "Restore it from a copy, or fit it again."


@dataclass(frozen=True, eq=False)
class ModelFile:
    method: str
    settings: dict[str, Any]
    """The values of the settings that the method reads, by dotted path."""
    learned: Learned

    @cached_property
    def checksum(self) -> str:
        digest = hashlib.sha256(json.dumps([self.method, self.settings], sort_keys=True).encode())
        for part in sorted(self.learned):
            for name, values in sorted(self.learned[part].items()):
                digest.update(f"{part}/{name}{values.shape}{values.dtype.name}".encode())
                digest.update(np.ascontiguousarray(values).data)
        return digest.hexdigest()

    def write(self, path: Path) -> None:
        check_replaceable_store(path, FORMAT)
        attributes = {
            "format": FORMAT,
            "format_version": VERSION,
            "method": self.method,
            "settings": self.settings,
            "parts": list(self.learned),
            "checksum": self.checksum,
        }
        with publishing(path.resolve()) as draft, StoreWriter(draft, attributes) as store:
            for part, arrays in self.learned.items():
                store.put(arrays, f"{part}/")

    @classmethod
    def read(cls, path: Path) -> "ModelFile":
        if not path.exists():
            raise PatchreidError(f"{path} does not exist.")
        if store_format(path) != FORMAT:
            raise PatchreidError(f"{path} is not a patchreid model, or its zarr.json is damaged.")
        version = json.loads((path / "zarr.json").read_bytes())["attributes"].get("format_version")
        if isinstance(version, int) and version > VERSION:
            raise PatchreidError(
                f"{path} has the newer format {version}, and this release reads up to {VERSION}; "
                "upgrade patchreid."
            )
        store = Store(path, _ADVICE)
        stored = store.attributes
        learned = {part: store.read_group(f"{part}/") for part in stored.get("parts", ())}
        model = cls(stored.get("method", ""), stored.get("settings", {}), learned)
        if version != VERSION or model.checksum != stored.get("checksum"):
            raise PatchreidError(f"{path} is damaged (its content does not match its checksum). {_ADVICE}")
        return model
