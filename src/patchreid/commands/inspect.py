"""`patchreid inspect`: what a folder is read as."""

from collections import Counter, defaultdict
from pathlib import Path

from patchreid.config import load_config, read_yaml
from patchreid.experiment import Experiment

_EXAMPLES = 5


def inspect(folder: Path, configfile: Path | None) -> None:
    dataset = Experiment.read(load_config(read_yaml(configfile) if configfile else {}), folder).dataset
    people, paired = len(set(dataset.identities)), len(dataset.paired_people())
    print(f"{dataset.root}: {len(dataset.paths)} images of {people} people")
    print(f"Seen by both sides: {paired} people; a trial tests {dataset.test_people}")
    print(f"Distractors, seen only in the gallery: {people - paired}")
    probe_cameras = {dataset.cameras[row] for row in dataset.probe_rows}
    for camera in sorted(set(dataset.cameras)):
        shots = Counter(
            who for who, own in zip(dataset.identities, dataset.cameras, strict=True) if own == camera
        )
        role = "probes and gallery" if dataset.pooled else "probes" if camera in probe_cameras else "gallery"
        extent = " to ".join(map(str, sorted({min(shots.values()), max(shots.values())})))
        print(
            f"Camera {camera or '(unknown)'} ({role}): {shots.total()} images of {len(shots)} people, "
            f"shots per person: {extent}"
        )
    skipped = defaultdict(list)
    for path, reason in dataset.skipped:
        skipped[reason].append(path)
    for reason, paths in skipped.items():
        more = f" and {len(paths) - _EXAMPLES} more" if len(paths) > _EXAMPLES else ""
        print(f"Skipped {len(paths)} ({reason}): {', '.join(paths[:_EXAMPLES])}{more}")
    for note in dataset.notes:
        print(f"Note: {note}")
