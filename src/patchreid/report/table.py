"""A table before it is given a format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

ABSENT = "–"


@dataclass(frozen=True)
class Row:
    cells: Sequence[str]
    kind: Literal["main", "minor", "heading", "remark"] = "main"
    """A minor row belongs to the main row above it. Headings and remarks have one cell, which spans."""
    method: str = ""

    @property
    def spans(self) -> bool:
        return self.kind in ("heading", "remark")


@dataclass(frozen=True, kw_only=True)
class Table:
    name: str
    title: str
    header: Sequence[str]
    rows: Sequence[Row]
    notes: Sequence[str] = ()
    text_columns: Sequence[int] = (0,)
    records: Sequence[Mapping[str, object]] = ()
    """The same content for CSV, with numbers as numbers."""


def with_spread(mean: float | None, spread: float | None, digits: int = 1) -> str:
    if mean is None:
        return ABSENT
    return f"{mean:.{digits}f}" + ("" if spread is None else f" ± {spread:.{digits}f}")


def signed(value: float | None) -> str:
    # Adding zero turns −0.0 into 0.0.
    return ABSENT if value is None else f"{round(value, 1) + 0.0:+.1f}".replace("-", "−")


def difference(ours: float | None, theirs: float | None) -> float | None:
    return None if ours is None or theirs is None else round(ours - theirs, 2)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
