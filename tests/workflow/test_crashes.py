"""After a crash, the next run gives the undisturbed numbers or names the store to rebuild."""

import os
import resource
import shutil
import signal
import time
from contextlib import contextmanager

import pytest
from project_copy import copy_project, jobs_in, processes

MATCHES = "features/zhao_matches"
# One method of one trial is enough to follow a crash through to the scores.
SMALL = {"trials": 1, "methods": ["PatMatch"]}


def forget(workspace, job):
    shutil.rmtree(workspace.results / f"{job}.zarr")
    (workspace.results / f"records/{job}.json").unlink()


def first_chunk(array):
    return min(path for path in (array / "c").rglob("*") if path.is_file())


def assert_recovers(workspace, undisturbed):
    ran = jobs_in(workspace.run(**SMALL))
    assert MATCHES in ran
    assert not any("descriptors" in job for job in ran)
    assert not workspace.drafts()
    recovered, expected = workspace.numbers(), undisturbed.numbers()
    assert all(recovered[name] == expected[name] for name in expected if name.startswith("trials/"))


@contextmanager
def stalled_run(workspace):
    """A run whose job has written half of a store, and waits for a chunk that is a named pipe."""
    forget(workspace, MATCHES)
    chunk = first_chunk(workspace.results / "features/zhao_descriptors.zarr/probe/zhao_descriptors")
    saved = chunk.rename(workspace.folder / "chunk")
    os.mkfifo(chunk)
    run = workspace.start(**SMALL)
    pipe = None
    while pipe is None:
        assert run.poll() is None, run.communicate()[0]
        try:
            pipe = os.open(chunk, os.O_WRONLY | os.O_NONBLOCK)
        except OSError:
            time.sleep(0.05)
    try:
        assert workspace.drafts()
        yield run
    finally:
        os.close(pipe)
        saved.replace(chunk)


def test_a_live_run_keeps_its_lock_and_a_killed_one_does_not(finished, undisturbed):
    with stalled_run(finished) as run:
        assert "Directory cannot be locked" in finished.run(succeeds=False, **SMALL)
        run.kill()
        # Returns once the job and the fork server, which share the output, have ended too.
        run.communicate(timeout=120)
    assert list((finished.folder / ".snakemake/locks").iterdir())
    assert_recovers(finished, undisturbed)


def test_a_killed_job_and_fork_server_and_lost_metadata(finished, undisturbed):
    with stalled_run(finished) as run:
        (server,), (job,) = processes(run, "fork server"), processes(run, "job")
        server.kill()
        job.kill()
        output = run.communicate(timeout=120)[0]
    assert run.returncode == 1
    assert f"{MATCHES} failed: its process was killed" in output
    shutil.rmtree(finished.folder / ".snakemake")
    assert_recovers(finished, undisturbed)


def test_ctrl_c(finished, undisturbed):
    with stalled_run(finished) as run:
        os.killpg(run.pid, signal.SIGINT)
    output = run.communicate(timeout=120)[0]
    assert run.returncode != 0
    assert "Traceback" not in output
    assert_recovers(finished, undisturbed)


def test_sigterm_while_snakemake_is_noting_a_finished_job(finished, tmp_path):
    project = copy_project(tmp_path / "project")
    with open(project / "Snakefile", "a") as snakefile:
        snakefile.write(
            "\nimport signal\n"
            "logger.addFilter(lambda r: 'Finished' not in str(r.msg) or not signal.raise_signal(15))\n"
        )
    run = finished.using(project).start("--forcerun", "rank")
    try:
        output = run.communicate(timeout=120)[0]
    finally:
        run.kill()
    assert run.returncode == 1
    assert "Will exit after finishing currently running jobs" in output


def test_a_write_that_fails_leaves_no_draft(finished, monkeypatch):
    forget(finished, "features/shen_descriptors")
    # Python would keep bytecode that the limit had cut short.
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    run = finished.start(trials=1)
    resource.prlimit(run.pid, resource.RLIMIT_FSIZE, (500_000, 500_000))
    output = run.communicate()[0]
    assert run.returncode == 1
    assert "features/shen_descriptors failed: [Errno 27] File too large" in output
    assert not finished.drafts()
    assert "features/shen_descriptors" in finished.planned(trials=1)


def test_damaged_stores_are_named_and_can_be_rebuilt(finished, undisturbed):
    lost, altered, swapped = (
        finished.results / f"trials/{name}.zarr"
        for name in ("00/patmatch_weights", "00/salmatch_weights", "01/patmatch_weights")
    )
    shutil.rmtree(swapped)
    # With new dates, or Snakemake might rebuild it for being older than its inputs.
    shutil.copytree(lost, swapped, copy_function=shutil.copy)
    first_chunk(lost / "weights").unlink()
    chunk = first_chunk(altered / "weights")
    content = chunk.read_bytes()
    chunk.write_bytes(bytes([content[0] ^ 1]) + content[1:])
    for scores in ("00/scores/patmatch", "00/scores/salmatch", "01/scores/patmatch"):
        forget(finished, f"trials/{scores}/0")

    output = finished.run("--keep-going", succeeds=False)
    assert "00/patmatch_weights.zarr is damaged (chunk weights/c/0/0 is missing). Delete it" in output
    assert "00/salmatch_weights.zarr is damaged" in output
    assert "01/patmatch_weights.zarr comes from another run. Delete it" in output
    assert "Traceback" not in output
    assert 'File "' not in output

    for store in (lost, altered, swapped):
        shutil.rmtree(store)
    finished.run()
    assert finished.numbers() == undisturbed.numbers()


def test_a_broken_image_stops_the_run_before_any_features(fresh):
    (fresh.images / "cam_b/0002.png").write_text("not an image")
    output = fresh.run("--cores", "2", succeeds=False)
    assert jobs_in(output) == {"images"}
    assert "cam_b/0002.png" in output
    assert "cam_b/0002.png" in (fresh.results / "logs/images.log").read_text()


@pytest.mark.parametrize("settings", [{"trails": 1}, {"data_dir": "elsewhere"}])
def test_a_mistake_is_one_line_and_leaves_no_temporary_folder(finished, tmp_path, monkeypatch, settings):
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    assert finished.run(succeeds=False, **settings).splitlines()[-1].startswith("Error: ")
    assert not list(temporary.iterdir())
