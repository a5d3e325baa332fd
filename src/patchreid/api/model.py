"""A method with its settings and, once fitted, all that it has learned."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic_core import to_jsonable_python

from patchreid.api.computed import ComputedSource, Producers
from patchreid.api.gallery import Gallery, build_gallery
from patchreid.api.inputs import Cameras, Picture, Pictures, list_cameras, list_pictures
from patchreid.api.model_file import ModelFile
from patchreid.arrays import Array, Arrays
from patchreid.config import load_config, settings_from_paths
from patchreid.datasets.checks import check_images, dataset_notes
from patchreid.datasets.splits import MIN_PEOPLE_PER_SIDE, all_people
from patchreid.errors import PatchreidError
from patchreid.evaluation.ranking import checked_scores
from patchreid.experiment import Experiment
from patchreid.methods.contract import Explanation, Method, Scorer, check_features, parts_of
from patchreid.methods.images import Held, Images, Training
from patchreid.methods.registry import find_method
from patchreid.parallel import strides, with_progress
from patchreid.runtime import running_on
from patchreid.settings import Settings
from patchreid.sources import code_hash

_PROBES_AT_ONCE = 320


class Model:
    """`settings` override config/config.yaml, nested as they are there. `cores` defaults to all.

    Images are given as a folder, a file, an array, or a list of those. Arrays are RGB or grey.
    Cameras are needed only by a model that was fitted with camera groups.
    """

    def __init__(
        self,
        method: str = "Fusion",
        settings: Mapping[str, Any] | None = None,
        *,
        cores: int | None = None,
        progress: bool = False,
    ) -> None:
        found = find_method(method)
        if not isinstance(found, Method):
            raise PatchreidError(
                f"{found.name} ranks all probes at once, so it has no model; use {found.base.name}."
            )
        self._method, self._config = found, load_config(settings)
        self.method, self.cores, self.progress = found.name, cores, progress
        self.notes: list[str] = []  # what `fit` found worth telling about its folder
        self._fitted: _Fitted | None = None
        self._last_gallery: Gallery | None = None

    def fit(self, folder: str | os.PathLike[str], people: Iterable[str] | None = None) -> Self:
        """Learn from a dataset folder: from `people`, or from everyone who is seen by both sides."""
        experiment = Experiment.read(self._config, Path(folder))
        experiment.check(self._method)
        dataset, trial = (
            experiment.dataset,
            all_people(experiment.dataset, single_shot=experiment.single_shot),
        )
        chosen = set(trial.train_people if people is None else people)
        if unknown := sorted(chosen - set(trial.train_people), key=str):
            raise PatchreidError(f"{unknown[0]!r} is not among the people seen by both sides in {folder}.")
        with self._running():
            duplicates = check_images(dataset)
        self.notes = dataset_notes(dataset, duplicates)
        identities = np.array(dataset.identities)
        rows = [
            side[np.isin(identities[side], list(chosen))]
            for side in (trial.train_probes, trial.train_gallery)
        ]
        return self._fit(
            dataset.files(), identities, np.array(dataset.cameras), rows[0], rows[1], experiment.settings
        )

    def fit_images(
        self,
        probes: Pictures,
        probe_identities: Sequence[Any],
        gallery: Pictures,
        gallery_identities: Sequence[Any],
    ) -> Self:
        """Learn from two cameras' images and their identities. People seen by only one are not used."""
        sides = list_pictures(probes), list_pictures(gallery)
        labels = [np.array([*map(str, given)]) for given in (probe_identities, gallery_identities)]
        for pictures, own in zip(sides, labels, strict=True):
            if len(pictures) != len(own):
                raise PatchreidError(f"There are {len(pictures)} images but {len(own)} identities.")
        # A dataset folder is read in this order too, so both give the same model.
        orders = [np.argsort(own, kind="stable") for own in labels]
        pictures = [side[row] for side, order in zip(sides, orders, strict=True) for row in order]
        identities = np.concatenate([own[order] for own, order in zip(labels, orders, strict=True)])
        paired = np.flatnonzero(np.isin(identities, np.intersect1d(labels[0], labels[1])))
        rows = paired[paired < len(sides[0])], paired[paired >= len(sides[0])]
        settings = self._config.settings_for("", None)
        check_features(self._method, settings)
        return self._fit(pictures, identities, list_cameras(None, len(pictures)), *rows, settings)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model atomically. Only an earlier model is ever replaced."""
        self._state.file.write(Path(path).expanduser())

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, cores: int | None = None, progress: bool = False) -> Self:
        file = ModelFile.read(Path(path).expanduser())
        model = cls(file.method, cores=cores, progress=progress)
        model._fitted = _Fitted(model._method, file)
        model._config = replace(model._config, settings=model._fitted.settings)
        check_features(model._method, model._fitted.settings)
        return model

    def index(
        self, gallery: Pictures, *, cameras: Cameras = None, cache: str | os.PathLike[str] | None = None
    ) -> Gallery:
        """Describe a gallery. Pictures from the last call, or in the store `cache`, are reused."""
        state, pictures = self._state, list_pictures(gallery)

        def describe(batch: Sequence[Picture]) -> Arrays:
            images = ComputedSource(state.producers, batch, list_cameras(None, len(batch))).images("gallery")
            return {name: images[name] for name in self._method.gallery_arrays}

        own_cameras, place = list_cameras(cameras, len(pictures)), Path(cache).expanduser() if cache else None
        with self._running():
            self._last_gallery = build_gallery(
                pictures, own_cameras, state.key, describe, self._last_gallery, place
            )
        return self._last_gallery

    def score(self, probes: Pictures, gallery: Pictures | Gallery, *, cameras: Cameras = None) -> Array:
        """[probe, gallery image]; higher is more alike. `cameras` are the probes'."""
        with self._running():
            return np.concatenate(list(self._scores(probes, gallery, cameras, None)))

    def search(
        self, probes: Pictures, gallery: Pictures | Gallery, top: int = 10, *, cameras: Cameras = None
    ) -> tuple[Array, Array]:
        """The places in the gallery [probe, top] of the best images, best first, and their scores."""
        if top < 1:
            raise PatchreidError(f"top must be at least 1, not {top}.")
        places, best = [], []
        with self._running():
            for scores in self._scores(probes, gallery, cameras, top):
                places.append(np.argsort(-scores, axis=1, kind="stable")[:, :top].copy())
                best.append(np.take_along_axis(scores, places[-1], axis=1))
        return np.concatenate(places), np.concatenate(best)

    def explain(
        self, probe: Pictures, image: Pictures, *, cameras: tuple[str, str] = ("", "")
    ) -> Explanation:
        """The matched patches of one pair, and what each adds to its patch score."""
        state, pair = self._state, [*list_pictures(probe), *list_pictures(image)]
        if len(pair) != 2:
            raise PatchreidError(f"explain takes one probe and one gallery image, not {len(pair)} images.")
        source = ComputedSource(state.producers, pair, np.array(cameras))
        with self._running():
            found = state.scorer.explain(
                Images(source, "probe", np.array([0])), Images(source, "gallery", np.array([1]))
            )
        if found is None:
            raise PatchreidError(
                f"{self.method} compares whole images, so it has no patch matches to explain."
            )
        return found

    def _fit(
        self,
        pictures: Sequence[Picture],
        identities: Array,
        cameras: Array,
        probe_rows: Array,
        gallery_rows: Array,
        settings: Settings,
    ) -> Self:
        if (count := len(set(identities[probe_rows]))) < MIN_PEOPLE_PER_SIDE:
            raise PatchreidError(
                f"Fitting needs {MIN_PEOPLE_PER_SIDE} people seen by both sides, not {count}."
            )
        learned: dict[str, Arrays] = {}
        people = np.unique(identities, return_inverse=True)[1]
        source = ComputedSource(Producers(self._method, learned, settings), pictures, cameras, people)
        training, parts = Training.of(source, probe_rows, gallery_rows), list(parts_of(self._method))
        with self._running():
            for part in with_progress(parts, len(parts), "learning"):
                learned[part.name] = part.fit(training, learned, part.view(settings))
            exported = {part.name: learned[part.name] | part.export(training, learned) for part in parts}
        declared = {
            k: v for node in self._method.lineage() for k, v in node.declared_settings(settings).items()
        }
        self._fitted = _Fitted(self._method, ModelFile(self.method, to_jsonable_python(declared), exported))
        return self

    def _scores(
        self, probes: Pictures, gallery: Pictures | Gallery, cameras: Cameras, top: int | None
    ) -> Iterator[Array]:
        state, pictures = self._state, list_pictures(probes)
        own_cameras = list_cameras(cameras, len(pictures))
        gallery = gallery if isinstance(gallery, Gallery) else self.index(gallery)
        if gallery.key != state.key:
            raise PatchreidError("This gallery was indexed by another model; index it again.")
        held = Held(gallery.arrays, gallery.cameras).images("gallery")
        for rows in strides(len(pictures), _PROBES_AT_ONCE):
            images = ComputedSource(state.producers, pictures[rows], own_cameras[rows]).images("probe")
            yield checked_scores(state.scorer.score(images, held, top), (len(images), len(held)))

    @property
    def _state(self) -> "_Fitted":
        if self._fitted is None:
            raise PatchreidError("The model is not fitted: call fit, or Model.load.")
        return self._fitted

    def _running(self) -> AbstractContextManager[None]:
        return running_on(self.cores, "" if self.progress else None)


@dataclass(frozen=True, eq=False)
class _Fitted:
    method: Method
    file: ModelFile

    @cached_property
    def settings(self) -> Settings:
        return settings_from_paths(self.file.settings)

    @cached_property
    def scorer(self) -> Scorer:
        return self.method.scorer(self.file.learned, self.method.view(self.settings))

    @cached_property
    def producers(self) -> Producers:
        return Producers(self.method, self.file.learned, self.settings)

    @cached_property
    def key(self) -> str:
        """Changes with anything that changes a gallery's arrays."""
        modules = {node.module for node in self.method.lineage()}
        return self.file.checksum + code_hash(ComputedSource.__module__, *sorted(modules))
