"""`patchreid rank`."""

import functools
import hashlib
import os
from pathlib import Path

import platformdirs

from patchreid.api.inputs import list_pictures
from patchreid.api.model import Model
from patchreid.api.ownership import check_replaceable_file
from patchreid.arrays import Array
from patchreid.datasets.images import read_image, resize
from patchreid.errors import PatchreidError
from patchreid.publishing import publishing
from patchreid.tables import write_csv

COLUMNS = ("probe", "rank", "gallery", "score")
_THUMBNAIL = (128, 48)


def rank(
    model: Path,
    probes: list[Path],
    gallery: list[Path],
    top: int,
    out: Path,
    html: Path | None,
    index: Path | None,
    probe_camera: str,
    gallery_camera: str,
    cores: int | None,
) -> None:
    check_replaceable_file(out, (",".join(COLUMNS) + "\n").encode(), at_start=True)
    if html:
        check_replaceable_file(html, b'<meta name="generator" content="patchreid">')
    targets = [path.resolve() for path in (out, html, index) if path]
    if len(set(targets)) < len(targets):
        raise PatchreidError("--out, --html and --index need different names.")
    wanted = list_pictures(probes)
    loaded = Model.load(model, cores=cores, progress=True)
    indexed = loaded.index(gallery, cameras=gallery_camera, cache=index or _default_index(model, gallery))
    places, scores = loaded.search(wanted, indexed, top, cameras=probe_camera)
    found = [
        (
            _text(probe),
            [(_text(indexed.pictures[place]), score) for place, score in zip(own, values, strict=True)],
        )
        for probe, own, values in zip(wanted, places, scores.tolist(), strict=True)
    ]
    rows = (
        (probe, k, image, round(score, 6))
        for probe, best in found
        for k, (image, score) in enumerate(best, 1)
    )
    with publishing(out.resolve()) as draft:
        write_csv(draft, COLUMNS, rows)
    if html:
        _write_page(html, f"{loaded.method} rankings", found)
    reused = len(indexed) - indexed.described
    print(f"Wrote {out}: {len(wanted)} probes against {len(indexed)} images ({reused} already indexed).")


def _text(path: object) -> str:
    try:
        return str(path).encode().decode()
    except UnicodeEncodeError:
        raise PatchreidError(f"The name {str(path)!a} is not UTF-8; rename it.") from None


def _default_index(model: Path, gallery: list[Path]) -> Path:
    folder = platformdirs.user_cache_path("patchreid")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Named after folders, so that a list of files that changes does not leave one store per version.
    places = sorted({(path if path.is_dir() else path.parent).resolve() for path in gallery})
    name = hashlib.sha256(b"\0".join(map(os.fsencode, [model.resolve(), *places]))).hexdigest()[:16]
    return folder / f"{name}.zarr"


def _write_page(path: Path, title: str, found: list[tuple[str, list[tuple[str, float]]]]) -> None:
    from patchreid.report.ranking_page import write_ranking_page  # Slow to import, and seldom needed.

    @functools.cache
    def thumbnail(name: str) -> Array:
        return resize(read_image(name), _THUMBNAIL)

    strips = [
        (probe, thumbnail(probe), [(image, thumbnail(image), score) for image, score in best])
        for probe, best in found
    ]
    with publishing(path.resolve()) as draft:
        write_ranking_page(draft, title, strips)
