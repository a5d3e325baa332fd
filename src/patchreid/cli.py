"""The `patchreid` command's arguments. The work is in `patchreid.commands`, imported only when it runs."""

import argparse
import importlib
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from patchreid.errors import PatchreidError

_EXAMPLES = {
    "inspect": "patchreid inspect data/campus",
    "fit": "patchreid fit data/campus --method Fusion --out model.zarr",
    "rank": "patchreid rank model.zarr --probes wanted/ --gallery seen/ --out ranks.csv --html ranks.html",
    "explain": "patchreid explain model.zarr wanted/1.png seen/7.png --out match.png",
    "run": "patchreid run --cores 8 results/viper/cmc.csv --config trials=3",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"Error: {message} (see {self.prog} --help)\n")


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else list(arguments)
    # Everything after `run` is Snakemake's, whatever it looks like.
    if arguments[:1] == ["run"] and arguments[1:] not in (["-h"], ["--help"]):
        options = {"command": "run", "arguments": arguments[1:]}
    else:
        options = vars(_parser().parse_args(arguments))
    command = str(options.pop("command"))
    try:
        getattr(importlib.import_module(f"patchreid.commands.{command}"), command)(**options)
    except (PatchreidError, OSError) as error:
        sys.exit(f"Error: {' '.join(str(error).splitlines())}")
    except KeyboardInterrupt:
        sys.exit(130)


def _parser() -> argparse.ArgumentParser:
    layout = argparse.RawDescriptionHelpFormatter
    parser = _Parser(
        prog="patchreid",
        description="Person re-identification by patch matching. The top match is often wrong.",
        epilog="examples:\n  " + "\n  ".join(_EXAMPLES.values()),
        formatter_class=layout,
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def add(name: str, summary: str) -> argparse.ArgumentParser:
        example = f"example:\n  {_EXAMPLES[name]}"
        return commands.add_parser(
            name, help=summary, description=summary, epilog=example, formatter_class=layout
        )

    inspect = add("inspect", "Show what is read from a dataset folder, and what is skipped.")
    fit = add("fit", "Learn a model from all the labelled people in a dataset folder.")
    rank = add("rank", "Rank a gallery for each probe image.")
    explain = add("explain", "Draw one pair's matched patches and what each adds to the score.")
    add("run", "Run the workflow in this folder, with any targets and Snakemake options.")

    for command in (inspect, fit):
        command.add_argument("folder", type=Path, help="holds cam_a/ and cam_b/, images.csv, or a benchmark")
        command.add_argument("--configfile", type=Path, metavar="YAML", help="settings over the defaults")
    fit.add_argument("--method", default="Fusion", help="Fusion (default), Proposed, SalMatch, GOG-XQDA, ...")
    fit.add_argument("--seed", type=int, help="as the workflow's seed (default 0)")

    for command in (rank, explain):
        command.add_argument("model", type=Path, help="written by patchreid fit")
    rank.add_argument(
        "--probes", type=Path, nargs="+", required=True, metavar="PATH", help="files or folders"
    )
    rank.add_argument(
        "--gallery", type=Path, nargs="+", required=True, metavar="PATH", help="folders or files"
    )
    rank.add_argument("--top", type=_count, default=10, help="gallery images per probe (default 10)")
    rank.add_argument("--html", type=Path, metavar="FILE", help="also write a page that shows the rankings")
    rank.add_argument(
        "--index",
        type=Path,
        metavar="STORE",
        help="where to keep the gallery's features (default: your cache)",
    )
    explain.add_argument("probe", type=Path)
    explain.add_argument("image", type=Path, metavar="gallery_image")
    for command in (rank, explain):
        for side in ("probe", "gallery"):
            command.add_argument(
                f"--{side}-camera", default="", metavar="NAME", help="for models with camera groups"
            )

    for command, out in ((fit, "model.zarr"), (rank, "ranks.csv"), (explain, "match.png")):
        command.add_argument("--out", type=Path, default=Path(out), metavar="PATH", help=f"default {out}")
        command.add_argument("--cores", type=_count, help="default: all")
    return parser


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1")
    return int(text)
