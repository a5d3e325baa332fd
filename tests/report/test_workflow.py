"""The report and the tables, made by Snakemake from small generated datasets."""

import json
import shutil
import subprocess
import sys

import pytest
from PIL import Image
from report.fakes import AWKWARD, Page, read_rows, run_in_chromium

from patchreid.datasets.demo import draw_person, write_demo
from patchreid.project import PACKAGE, PROJECT
from patchreid.sources import imported_by
from patchreid.tables import write_csv

FIGURES = {"cmc", "structure", "boosting", "matches", "salience", "weights"}
QUICK = {"shen": {"projection": {"dimensions": 8}, "boosting": {"max_rounds": 3}}}


def snakemake(folder, *targets, project=PROJECT, **config):
    (folder / "settings.json").write_text(json.dumps(QUICK | config))
    command = [sys.executable, "-m", "snakemake", *targets, "-s", project / "Snakefile", "--cores", "1"]
    command += ["--directory", folder, "--configfile", folder / "settings.json"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def write_people(folder, names, cameras, shots=1):
    folder.mkdir(parents=True)
    rows = []
    for person, name in enumerate(names):
        for camera in range(cameras):
            for shot in range(shots):
                rows.append((f"{person}_{camera}_{shot}.png", name, f"c{camera}"))
                Image.fromarray(draw_person(person, camera, shot=shot)).save(folder / rows[-1][0])
    write_csv(folder / "images.csv", ("path", "identity", "camera"), rows)


def figures_in(folder, suffix=".png"):
    return {path.stem for path in (folder / "figures").glob(f"*{suffix}")}


DEMO = {"trials": 1, "demo": {"people": 10}}


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    snakemake(folder, **DEMO)
    return folder / "results" / "demo"


def test_plain_snakemake_ends_with_a_self_contained_report(demo):
    page = Page((demo / "report.html").read_text())
    assert figures_in(demo) == figures_in(demo, ".pdf") == FIGURES
    assert page.outside_links() == []
    assert any("synthetic" in text for text in page.texts)
    for row in read_rows(demo / "cmc.csv"):
        assert page.texts[page.texts.index(row["method"]) + 2] == f"{float(row['rank1']):.1f}"


def test_in_a_browser_the_figures_load_and_the_strips_switch(demo, tmp_path):
    script = """
        const all = (selector) => [...document.querySelectorAll(selector)];
        const shown = all(".switch label").map((label) => {
            label.click();
            return all(".switch section").filter((each) => each.offsetHeight)
                .map((each) => each.querySelector("h3").textContent);
        });
        return JSON.stringify({
            shown,
            figures: all("img").filter((image) => image.naturalWidth > 0).length,
            blank: all(".photo").filter((each) => getComputedStyle(each).backgroundImage == "none").length,
            overflows: document.documentElement.scrollWidth > innerWidth,
        });
    """
    assert json.loads(run_in_chromium(demo / "report.html", script, tmp_path)) == {
        "shown": [[f"Best probes for {row['method']}"] for row in read_rows(demo / "cmc.csv")],
        "figures": len(FIGURES),
        "blank": 0,
        "overflows": False,
    }


def test_a_changed_template_redoes_only_the_report(demo, tmp_path):
    shutil.copy(PROJECT / "Snakefile", tmp_path)
    for name in ("config", "profiles", "workflow", "src"):
        shutil.copytree(PROJECT / name, tmp_path / name)
    with open(tmp_path / "src/patchreid/report/templates/page.css", "a") as file:
        file.write("\n")
    before = {path: path.read_bytes() for path in (demo / "records").rglob("*.json")}
    snakemake(demo.parents[1], project=tmp_path, **DEMO)
    assert [path.name for path in before if path.read_bytes() != before[path]] == ["report.json"]


def test_no_plotting_code_is_in_the_key_of_any_science():
    stages = {f"patchreid.stages.{path.stem}" for path in (PACKAGE / "stages").glob("[a-z]*.py")}
    science = [name for name in stages if "report" not in name and "tables" not in name]
    assert not [name for name in imported_by(*science, "patchreid.methods.registry") if ".report" in name]


def test_fewer_methods_leave_no_trace_of_the_others(demo, tmp_path):
    shutil.copytree(demo, tmp_path / "results" / "demo")
    snakemake(tmp_path, methods=["No-structure", "PatMatch"], **DEMO)
    html = (tmp_path / "results" / "demo" / "report.html").read_text()
    assert figures_in(tmp_path / "results" / "demo") == {"cmc", "matches"}
    assert "PatMatch" in html
    assert not [name for name in ("Proposed", "SalMatch", "Simple-average") if name in html]


@pytest.mark.parametrize(
    ("method", "figures"),
    [("GOG-XQDA", {"cmc"}), ("Fusion-closed-set", {"cmc", "matches", "fusion_structure", "fusion_boosting"})],
)
def test_a_later_method_alone(demo, tmp_path, method, figures):
    folder = shutil.copytree(demo, tmp_path / "results" / "demo")
    snakemake(tmp_path, methods=[method], **DEMO)
    assert figures_in(folder) == figures
    assert read_rows(folder / "cmc.csv")[0]["note"] in Page((folder / "report.html").read_text()).texts


def test_camera_groups_many_shots_and_awkward_names(tmp_path):
    names = [f"{name} {number}" for name in AWKWARD for number in range(2)]
    write_people(tmp_path / "data" / "own", names, cameras=3, shots=2)
    own = {"camera_groups": {"<i>front": ["c0"], "side": ["c1", "c2"]}}
    snakemake(tmp_path, "results/own/report.html", trials=2, methods=["Proposed"], datasets={"own": own})
    page = Page((tmp_path / "results" / "own" / "report.html").read_text())
    tested = {row["identity"].lstrip("'") for row in read_rows(tmp_path / "results/own/splits.csv")[6:12]}
    assert tested <= set(page.texts)
    assert any("From camera group" in text and "<i>front" in text for text in page.texts)
    assert figures_in(tmp_path / "results" / "own") == FIGURES - {"salience", "weights"}


QUICK = {"shen": {"projection": {"dimensions": 8}, "boosting": {"max_rounds": 3}}}


def test_tables_cover_the_benchmarks_that_are_present_and_name_the_rest(tmp_path):
    write_demo(tmp_path / "data" / "viper", people=10)
    snakemake(tmp_path, "tables", trials=1, methods=["No-structure"])
    folder = tmp_path / "results" / "tables"
    assert {path.name for path in folder.glob("*.csv")} == {"viper.csv", "running_times.csv"}
    assert "not found: PRID 450S, CUHK01, 3DPeS, Road." in (folder / "tables.md").read_text()
    ours, (measured,) = read_rows(folder / "viper.csv")[0], read_rows(tmp_path / "results/viper/cmc.csv")
    assert ours["mean"] == measured["rank1"]
    assert "test people: 5, not 316" in ours["differs_from_paper"]
    assert all(float(row["seconds"]) > 0 for row in read_rows(folder / "running_times.csv"))
