"""Patch-based person re-identification."""

import importlib
from typing import Any

# Loaded on first use, so that `patchreid --help` does not wait for NumPy.
_PUBLIC = {
    "Gallery": "patchreid.api.gallery",
    "Model": "patchreid.api.model",
    "PatchreidError": "patchreid.errors",
    "evaluate": "patchreid.evaluation.ranking",
    "load_trials": "patchreid.api.trials",
    "summarise": "patchreid.evaluation.summary",
}
__all__ = list(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'patchreid' has no attribute {name!r}")
    return getattr(importlib.import_module(_PUBLIC[name]), name)
