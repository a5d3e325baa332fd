"""`patchreid explain`."""

from pathlib import Path

from patchreid.api.model import Model
from patchreid.api.ownership import check_replaceable_file
from patchreid.datasets.images import read_image
from patchreid.errors import PatchreidError
from patchreid.publishing import publishing
from patchreid.report.matches import write_match_figure


def explain(
    model: Path,
    probe: Path,
    image: Path,
    out: Path,
    probe_camera: str,
    gallery_camera: str,
    cores: int | None,
) -> None:
    if out.suffix.lower() != ".png":
        raise PatchreidError(f"--out must end in .png, not {out.name!r}.")
    check_replaceable_file(out, b"Software\0patchreid")
    pair = read_image(probe), read_image(image)
    loaded = Model.load(model, cores=cores)
    explanation = loaded.explain(*pair, cameras=(probe_camera, gallery_camera))
    with publishing(out.resolve()) as draft:
        write_match_figure(draft, *pair, explanation, f"{loaded.method}: {probe.name} and {image.name}")
    print(f"Wrote {out}. The patches add up to {explanation.contribution.sum():.4g}.")
