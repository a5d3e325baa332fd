"""VIPeR (Gray, Brennan and Tao, 2007): `cam_a/<person>_<angle>.bmp`, 632 people, one image per camera."""

from dataclasses import replace

from patchreid.datasets.benchmarks.benchmark import Benchmark
from patchreid.datasets.listing import Listing

_NOT_IN_SDALF = {str(person) for person in (*range(300, 396), 604, 652, 716, 734, 831, 873)}


def _keep_sdalf_people(listing: Listing) -> None:
    listing.leave_out(listing.people() & _NOT_IN_SDALF, "not in SDALF's splits")


VIPER = Benchmark(
    name="viper",
    title="VIPeR",
    source="Get it from https://vision.soe.ucsc.edu/node/178",
    people=632,
    test_people=316,
)

VIPER_SDALF = replace(VIPER, name="viper_sdalf", folder="viper", people=534, leave_out=_keep_sdalf_people)
