"""`patchreid fit`."""

import sys
from pathlib import Path

from patchreid.api.model import Model
from patchreid.api.model_file import FORMAT
from patchreid.api.ownership import check_replaceable_store
from patchreid.config import read_yaml


def fit(
    folder: Path, method: str, out: Path, configfile: Path | None, seed: int | None, cores: int | None
) -> None:
    check_replaceable_store(out, FORMAT)
    settings = (read_yaml(configfile) if configfile else {}) | ({} if seed is None else {"seed": seed})
    model = Model(method, settings, cores=cores, progress=True).fit(folder)
    model.save(out)
    for note in model.notes:
        print(f"Note: {note}", file=sys.stderr)
    print(f"Wrote the {model.method} model to {out}.")
