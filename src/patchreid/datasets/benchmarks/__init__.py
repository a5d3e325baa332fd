"""The published benchmarks. To add one, write its file and list it here."""

from patchreid.datasets.benchmarks.benchmark import Benchmark
from patchreid.datasets.benchmarks.cuhk01 import CUHK01
from patchreid.datasets.benchmarks.prid450s import PRID450S
from patchreid.datasets.benchmarks.road import ROAD
from patchreid.datasets.benchmarks.threedpes import THREEDPES
from patchreid.datasets.benchmarks.viper import VIPER, VIPER_SDALF

BENCHMARKS = (VIPER, VIPER_SDALF, PRID450S, CUHK01, THREEDPES, ROAD)


def find_benchmark(name: str) -> Benchmark | None:
    """The benchmark of that name, however it is written: `viper`, `VIPeR`, `PRID_450S`."""
    return next(
        (benchmark for benchmark in BENCHMARKS if plain_name(benchmark.name) == plain_name(name)), None
    )


def plain_name(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))
