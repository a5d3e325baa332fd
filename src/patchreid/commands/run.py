"""`patchreid run`: Snakemake with the packaged workflow."""

import os
import sys
from pathlib import Path

from patchreid.project import PROJECT

# Options whose value may name something that ships with the package, and where that is.
_SHIPPED = {"--profile": ("", "workflow/profiles"), "--configfile": ("", "config")}


def run(arguments: list[str]) -> None:
    resolved = [_resolve(option, value) for option, value in zip(["", *arguments], arguments, strict=False)]
    snakefile = str(PROJECT / "Snakefile")
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", "--snakefile", snakefile, *resolved])


def _resolve(option: str, value: str) -> str:
    """The user's own file wins over a shipped one of the same name."""
    shipped = (PROJECT / folder / value for folder in _SHIPPED.get(option, ()))
    return value if Path(value).exists() else next((str(path) for path in shipped if path.exists()), value)
