"""Memory on one machine, and grouping on a cluster. scripts/test_slurm.sh runs a real one."""

import re
import subprocess

import numpy as np
import psutil
import pytest
from project_copy import Workspace, copy_project, jobs_in

from patchreid.config import load_config
from patchreid.stores import Store
from patchreid.workflow import plan as planning
from patchreid.workflow.rules import cluster_group


def test_jobs_that_ask_for_more_than_the_machine_has_run_one_at_a_time(finished, tmp_path):
    project = copy_project(tmp_path / "project")
    with open(project / "src/patchreid/workflow/resources.py", "a") as resources:
        resources.write("\nmemory_mb = lambda *arguments: 10**9\n")
    output = finished.using(project).run("--cores", "8", "--forcerun", "rank", trials=1)
    assert int(re.search(r"mem_mb\D+(\d+)", output)[1]) * 1e6 < psutil.virtual_memory().total
    assert len(jobs_in(output)) == 8
    (log,) = re.findall(r"Complete log\(s\): (.*)", output)
    with open(log) as file:
        assert set(re.findall(r"Execute (\d+) jobs", file.read())) == {"1"}


@pytest.mark.parametrize(
    ("pairs_per_job", "expected"),
    [(40_000, ["demo-01", "demo-01", "demo-01"]), (10_000, ["demo-01", None, "demo-01-ranks"])],
)
def test_only_blocks_of_scores_leave_their_trials_group(monkeypatch, tmp_path, pairs_per_job, expected):
    monkeypatch.setattr(planning, "PAIRS_PER_SCORE_JOB", pairs_per_job)
    plan = planning.Plan(load_config({"data_dir": tmp_path, "demo": {"people": 400}}), "demo")
    jobs = plan.learn("01", "shen_metrics"), plan.score("01", "proposed", "0"), plan.rank("01", "proposed")
    assert [cluster_group(plan, "01", job) for job in jobs] == expected


def test_blocks_of_probes_and_unkept_matches_give_the_same_scores(finished, tmp_path):
    project, workspace = copy_project(tmp_path / "project"), Workspace.create(tmp_path / "run")
    with open(project / "src/patchreid/workflow/plan.py", "a") as plan:
        plan.write("\nPAIRS_PER_SCORE_JOB, PROBES_PER_TASK, MAX_PAIR_STORE_BYTES = 20, 1, 0\n")
    jobs = jobs_in(workspace.using(project).run(trials=1))
    assert "features/zhao_matches" not in jobs
    for whole in (finished.results / "trials/00/scores").iterdir():
        blocks = [workspace.results / f"trials/00/scores/{whole.name}/{k}.zarr" for k in range(2)]
        scores = np.concatenate([Store(block).read("scores") for block in blocks])
        np.testing.assert_array_equal(scores, Store(whole / "0.zarr").read("scores"))
        table = f"trials/00/rankings/{whole.name}.csv"
        assert (workspace.results / table).read_bytes() == (finished.results / table).read_bytes()


def test_snakemakes_linter_is_content(finished):
    lint = subprocess.run([*finished.program, "--lint"], cwd=finished.folder, capture_output=True, text=True)
    assert lint.returncode == 0, lint.stderr
