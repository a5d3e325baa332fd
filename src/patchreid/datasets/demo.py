"""A generated two-camera dataset, with a planted offset and a colour shift."""

import os
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image, ImageFilter

from patchreid.arrays import Array
from patchreid.datasets.listing import Listing
from patchreid.datasets.pedestrian import HEIGHT, choose_outfit, draw_scene
from patchreid.datasets.protocol import build_dataset
from patchreid.datasets.table import Dataset

_CAMERAS = ("cam_a", "cam_b")
# Red, green and blue gains. Further cameras start again from the first.
_CAMERA_GAINS = ((1.03, 1.0, 0.95), (0.86, 0.93, 1.04), (0.95, 1.04, 0.88), (1.05, 0.9, 0.96))
_EXPOSURE_SPREAD = 0.15
_TINT_SPREAD = 0.04
_NOISE = 6.0
_NOTE = "These images are synthetic: the results show that the pipeline runs, not how it does on real people."


def draw_person(
    person: int, camera: int, *, seed: int = 0, shot: int = 0, offset: tuple[int, int] = (0, 0)
) -> Array:
    """One uint8 [128, 48, 3] picture. `camera` sets the colour shift; `offset` is (down, right) in pixels."""
    outfit = choose_outfit(Random(f"{seed} {person}"))
    random = Random(f"{seed} {person} {camera} {shot}")
    scene = draw_scene(outfit, random, offset).filter(ImageFilter.BoxBlur(random.uniform(0.1, 0.7)))
    return _photograph(np.asarray(scene), camera, np.random.default_rng(random.getrandbits(64)))


def write_demo(folder: Path, people: int = 80, seed: int = 0, offset: int = 10) -> None:
    """Write cam_a/ and cam_b/, in which everyone stands `offset` pixels lower."""
    for camera, camera_name in enumerate(_CAMERAS):
        Path(folder, camera_name).mkdir(parents=True, exist_ok=True)
        for person in range(people):
            image = draw_person(person, camera, seed=seed, offset=(offset * camera, 0))
            Image.fromarray(image).save(Path(folder, _path(camera_name, person)), compress_level=1)


def demo_dataset(folder: Path, people: int = 80) -> Dataset:
    """The table of what `write_demo` writes, whether or not it has run."""
    listing = Listing(Path(os.path.abspath(folder)))
    for camera_name in _CAMERAS:
        for person in range(people):
            listing.add(_path(camera_name, person), _identity(person), camera_name)
    return replace(build_dataset("demo", listing), synthetic=True, notes=(_NOTE,))


def _identity(person: int) -> str:
    return f"{person:04d}"


def _path(camera_name: str, person: int) -> str:
    return f"{camera_name}/{_identity(person)}.png"


def _photograph(scene: Array, camera: int, generator: np.random.Generator) -> Array:
    """Apply the camera's colour shift, this picture's uneven light, and sensor noise."""
    tint = _CAMERA_GAINS[camera % len(_CAMERA_GAINS)] * (1 + generator.uniform(-1, 1, 3) * _TINT_SPREAD)
    top, bottom = 1 + generator.uniform(-1, 1, 2) * _EXPOSURE_SPREAD
    light = (np.linspace(top, bottom, HEIGHT)[:, None, None] * tint).astype(np.float32)
    noise = (generator.random(scene.shape, dtype=np.float32) - 0.5) * (2 * _NOISE)
    return np.clip(scene * light + noise, 0, 255).astype(np.uint8)
