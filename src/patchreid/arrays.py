"""Names for the array types that the science passes around."""

from typing import Any, Literal

from numpy.typing import NDArray

Array = NDArray[Any]
Arrays = dict[str, Array]
Side = Literal["probe", "gallery"]
