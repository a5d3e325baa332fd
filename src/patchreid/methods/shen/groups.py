"""Camera groups: which group an image is in, and what each pair of groups is matched with."""

from collections.abc import Mapping, Sequence

import numpy as np

from patchreid.arrays import Array
from patchreid.errors import PatchreidError


def group_count(groups: Mapping[str, Sequence[str]]) -> int:
    return max(1, len(groups))


def group_pairs(groups: Mapping[str, Sequence[str]]) -> list[tuple[int, ...]]:
    """Each (probe's group, gallery image's group)."""
    return list(np.ndindex(group_count(groups), group_count(groups)))


def group_numbers(cameras: Array, groups: Mapping[str, Sequence[str]]) -> Array:
    """Each image's group, numbered in the order of the groups' names. Without groups, all are in group 0."""
    if not groups:
        return np.zeros(len(cameras), int)
    number_of = {camera: number for number, name in enumerate(sorted(groups)) for camera in groups[name]}
    if missing := sorted(set(cameras.tolist()) - set(number_of)):
        what = f"camera {missing[0]!r} is in none" if missing[0] else "the images' cameras are not given"
        raise PatchreidError(f"camera_groups lists {', '.join(sorted(number_of))}, but {what}.")
    return np.array([number_of[camera] for camera in cameras.tolist()], int)
