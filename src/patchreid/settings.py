"""The schema of the settings. Their defaults and meanings are in config/config.yaml."""

import os
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator


def _refuse_truth_values(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return value


def _as_list(value: object) -> object:
    if isinstance(value, str):
        return [item.strip() for item in value.split(",")]
    return [value] if isinstance(value, int | float) else value


def _as_none(value: object) -> object:
    """Nested `--config` values arrive as text."""
    return None if value in ("null", "None") else value


def _as_absolute_folder(name: str) -> str:
    """A saved model must find its backbone from any working folder."""
    folder = os.path.abspath(os.path.expanduser(name))
    return folder if os.path.isdir(folder) else name


_Whole = Annotated[int, BeforeValidator(_refuse_truth_values)]
_Real = Annotated[float, BeforeValidator(_refuse_truth_values)]
Natural = Annotated[_Whole, Field(ge=0)]
Count = Annotated[_Whole, Field(ge=1)]
OptionalCount = Annotated[Count | None, BeforeValidator(_as_none)]
Positive = Annotated[_Real, Field(gt=0)]
Weight = Annotated[_Real, Field(ge=0)]
Share = Annotated[_Real, Field(ge=0, le=1)]
PositiveShare = Annotated[_Real, Field(gt=0, le=1)]
Pixels = Annotated[_Whole, Field(ge=1, le=512)]
Size = tuple[Pixels, Pixels]
Candidates = Annotated[tuple[Positive, ...], BeforeValidator(_as_list), Field(min_length=1)]
Names = Annotated[tuple[str, ...], BeforeValidator(_as_list), Field(min_length=1)]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)


class Protocol(Section):
    probe_camera: str | None = None
    test_people: OptionalCount = None
    shots: Literal["multi", "single"] = "multi"
    splits: str | None = None
    camera_groups: Annotated[dict[str, Names], Field(max_length=5)] = {}

    @model_validator(mode="after")
    def _each_camera_in_one_group(self) -> Self:
        cameras = [camera for group in self.camera_groups.values() for camera in set(group)]
        if repeated := sorted({camera for camera in cameras if cameras.count(camera) > 1}):
            raise ValueError(f"camera {repeated[0]!r} is in more than one of the camera_groups")
        return self


class Demo(Section):
    people: Annotated[_Whole, Field(ge=10, le=25_000)]
    offset: Annotated[_Whole, Field(ge=-40, le=40)]


class ColourSift(Section):
    equalise: bool
    colour_space: Literal["opponent", "lab"]
    bins: Annotated[_Whole, Field(ge=2, le=256)]
    scales: Annotated[tuple[PositiveShare, ...], Field(min_length=1, max_length=8)]
    blur: Positive
    clamp: PositiveShare
    colour_weight: Share


class Grids(Section):
    image_size: Size
    patch_size: Size
    probe_step: Size
    gallery_step: Size


class Projection(Section):
    dimensions: Annotated[_Whole, Field(ge=1, le=256)]
    whitening: Share
    square_root: bool


class LinkMetric(Section):
    shrinkage: Share
    shrinkage_range: Count
    ridge: Annotated[_Real, Field(ge=1e-3)]
    likelihood_ratio: bool


class Boosting(Section):
    binary_ranges: tuple[Count, Count]
    structures_per_round: Annotated[_Whole, Field(ge=2)]
    cmc_rank: Count
    update_rate: PositiveShare
    max_rounds: Natural
    tolerance: Weight
    patience: OptionalCount
    keep: Literal["best", "last"]
    folds: Count
    mean_similarity: Literal["geometric", "arithmetic"]
    temperature: Positive
    max_probes: Annotated[_Whole, Field(ge=4)]

    @model_validator(mode="after")
    def _ranges_ascend(self) -> Self:
        if self.binary_ranges[0] > self.binary_ranges[1]:
            raise ValueError("binary_ranges should give the smaller range first")
        return self


class Matching(Section):
    threshold: Annotated[_Real, Field(ge=0, lt=1)]
    relative_threshold: bool
    unmatched_score: Annotated[_Real, Field(ge=-1000, le=0)]


class Shen(Section):
    grids: Grids
    search_range: Count
    projection: Projection
    metric: LinkMetric
    boosting: Boosting
    matching: Matching


class SalienceGrid(Section):
    image_size: Annotated[Size | None, BeforeValidator(_as_none)]
    patch_size: Size
    step: Size


class References(Section):
    count: Annotated[_Whole, Field(ge=2)]
    neighbour_share: PositiveShare


class PatMatch(Section):
    c: Candidates
    bandwidth: Candidates


class SalMatch(PatMatch):
    beta_scale: Weight


class RankSvm(Section):
    tolerance: Annotated[_Real, Field(ge=1e-6, lt=1)]
    max_images: Annotated[_Whole, Field(ge=4)]


class Zhao(Section):
    grid: SalienceGrid
    search_height: Natural
    references: References
    salience_bandwidth: Positive
    patmatch: PatMatch
    salmatch: SalMatch
    ranksvm: RankSvm


class Xqda(Section):
    ridge: Positive
    max_images: Annotated[_Whole, Field(ge=4)]


class StripMetric(Section):
    gamma: Positive
    ridge: Positive
    components: Count
    opposed: Natural
    max_images: Annotated[_Whole, Field(ge=4)]


class ClosedSet(Section):
    sharpness: Annotated[_Real, Field(gt=0, le=50)]
    rounds: Count


class FusionWeights(Section):
    strips: Weight
    patches: Weight
    xqda: Weight


class Fusion(Section):
    metric: LinkMetric
    strips: StripMetric
    weights: FusionWeights
    closed_set: ClosedSet


class Deep(Section):
    backbone: Annotated[str, AfterValidator(_as_absolute_folder)]
    layers: Annotated[tuple[Count, ...], Field(min_length=1)]
    weight: Weight


class Settings(Section):
    """What the methods read, for one dataset."""

    seed: Natural
    protocol: Protocol = Protocol()
    colour_sift: ColourSift
    shen: Shen
    zhao: Zhao
    xqda: Xqda
    fusion: Fusion
    deep: Deep


class Run(Section):
    """What the workflow is asked to do."""

    data_dir: str
    trials: Annotated[Annotated[_Whole, Field(ge=1, le=1000)] | None, BeforeValidator(_as_none)]
    methods: Names
    datasets: dict[str, Protocol]
    demo: Demo
