import csv
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from patchreid.cli import main
from patchreid.project import PROJECT

MODEL = str(Path(__file__).parent / "format_1/proposed.zarr")


def read(path):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def failure(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(map(str, arguments))
    assert "\n" not in stop.value.code
    return stop.value.code


def test_the_tutorial_runs_as_written(tmp_path):
    text = (PROJECT / "docs/tutorial.md").read_text()
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "PYTHONPATH": str(PROJECT / "src")}
    shell, python = (
        "".join(re.findall(rf"```{kind}\n(.*?)```", text, re.DOTALL)) for kind in ("sh", "python")
    )
    subprocess.run(["bash", "-euc", shell], cwd=tmp_path, env=environment, check=True)
    rows = read(tmp_path / "ranks.csv")
    assert list(rows[0]) == ["probe", "rank", "gallery", "score"]
    assert [row["rank"] for row in rows[:11]] == [*map(str, range(1, 11)), "1"]
    firsts = [Path(row["probe"]).name == Path(row["gallery"]).name for row in rows if row["rank"] == "1"]
    assert sum(firsts) > len(firsts) / 2
    assert "data:image" in (tmp_path / "ranks.html").read_text()
    assert Image.open(tmp_path / "match.png").width > 300

    subprocess.run([sys.executable, "-c", python], cwd=tmp_path, env=environment, check=True)
    (row,) = read(tmp_path / "mine.csv")
    assert (row["method"], row["trials"]) == ("Mean colour", "10")


def test_outputs_replace_only_our_own_files(campus, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    probe = shutil.copy(campus / "c0/000_0.png", "=1+1 <b>$x_$.png")
    rank = ["rank", MODEL, "--probes", probe, "--gallery", str(campus / "c1"), "--top", "99"]
    explain = ["explain", MODEL, probe, probe]
    for _ in range(2):
        main([*rank, "--html", "ranks.html"])
        main(explain)
    assert "(48 already indexed)" in capsys.readouterr().out
    assert [row["probe"] for row in read("ranks.csv")] == [f"'{probe}"] * 48
    assert "<b>$x" not in Path("ranks.html").read_text()

    Path("mine.csv").write_text("a,b\n")
    before = Path(probe).read_bytes()
    for arguments in (
        [*rank, "--out", "mine.csv"],
        [*rank, "--html", "mine.csv"],
        [*rank, "--index", campus],
        [*explain, "--out", probe],
        ["fit", campus, "--out", campus],
    ):
        assert "did not write" in failure(*arguments)
    assert (Path("mine.csv").read_text(), Path(probe).read_bytes()) == ("a,b\n", before)


def test_errors_are_one_line_and_name_the_cause(campus, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("cut.png").write_bytes((campus / "c0/000_0.png").read_bytes()[:200])
    Path("empty").mkdir()
    Path("bad.yaml").write_text("seed: [")
    assert "cut.png" in failure("rank", MODEL, "--probes", "cut.png", "--gallery", campus)
    assert "empty holds no images" in failure("rank", MODEL, "--probes", campus, "--gallery", "empty")
    assert "gone does not exist" in failure("rank", MODEL, "--probes", "gone", "--gallery", campus)
    assert "Did you mean Fusion" in failure("fit", campus, "--method", "Fuson")
    assert "bad.yaml is not valid YAML" in failure("fit", campus, "--configfile", "bad.yaml")
    assert "holds no dataset" in failure("inspect", "empty")
    assert not Path("ranks.csv").exists()


def test_inspect_says_what_was_read_and_skipped(campus, tmp_path, capsys):
    for camera, source in (("cam_a", "c0"), ("cam_b", "c1")):
        shutil.copytree(campus / source, tmp_path / "own" / camera)
    for gone in (
        "cam_b/000_0.png",
        "cam_b/000_1.png",
        "cam_a/001_0.png",
        "cam_a/001_1.png",
        "cam_a/002_0.png",
    ):
        (tmp_path / "own" / gone).unlink()
    main(["inspect", str(tmp_path / "own")])
    printed = capsys.readouterr().out
    assert "Seen by both sides: 22 people" in printed
    assert "seen only in the gallery: 1" in printed
    assert "Camera cam_a (probes): 43 images of 22 people, shots per person: 1 to 2" in printed
    assert re.search(r"Skipped 2 \(.*\): cam_a/000_0.png, cam_a/000_1.png", printed)


def test_help_has_examples_and_loads_no_numerical_library():
    code = "import sys, patchreid.cli as c\ntry: c.main(['-h'])\nfinally: print('numpy' in sys.modules)"
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "patchreid fit data/campus" in printed
    assert printed.endswith("False\n")
