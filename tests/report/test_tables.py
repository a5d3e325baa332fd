import subprocess
from dataclasses import replace

import pytest
from report.fakes import AWKWARD, fake_results, program, read_rows

from patchreid.report.ablations import ablation_table
from patchreid.report.accuracy import accuracy_table
from patchreid.report.formats import escape_latex, escape_markdown, write_tables
from patchreid.report.published import published_accuracy, published_seconds
from patchreid.report.run import ANOTHER_PROTOCOL, Entry
from patchreid.report.times import running_times_table, stages_table

RATES = {"No-structure": 10, "Simple-average": 60, "No-global": 39.5, "Proposed": 40, "PatMatch": 20}
RATES |= {"SalMatch": 30, "GOG-XQDA": 50, "Fusion": 60, "Fusion-closed-set": 70, "Fusion-deep": 65}
ENTRIES = Entry("Fusion-closed-set", "one to one", reranking=True), Entry("Fusion-deep", "outside data")


def rank1_records(table):
    return {record["method"]: record for record in table.records if record["measure"] == "rank1"}


def test_a_row_has_our_mean_and_spread_beside_the_published_figure():
    row = rank1_records(accuracy_table(fake_results("viper", {"Proposed": 40}), True))["Proposed"]
    (paper,) = published_accuracy("viper", "Proposed")
    assert (row["mean"], row["std"], row["source"]) == (41, 1, paper.source)
    assert row["difference"] == pytest.approx(41 - paper.rates["rank1"])
    assert row["differs_from_paper"] == "trials: 3, not 10"


def test_a_published_figure_never_stands_in_for_a_measurement():
    results = fake_results("viper", {"Proposed": 40})
    rows = rank1_records(accuracy_table(results, with_successors=True))
    assert "SalMatch" not in rows
    assert rows["GOG-XQDA"]["published"]
    assert rows["GOG-XQDA"]["mean"] is rows["GOG-XQDA"]["difference"] is None
    assert list(rank1_records(accuracy_table(results, with_successors=False))) == ["Proposed"]


def test_notes_stand_by_their_rows_and_another_protocol_stands_apart():
    table = accuracy_table(fake_results("own", RATES, entries=ENTRIES), True)
    expected = ["Fusion-deep", "outside data", ANOTHER_PROTOCOL, "Fusion-closed-set", "one to one"]
    assert [row.cells[0] for row in table.rows[-5:]] == expected
    assert rank1_records(table)["Fusion-closed-set"]["protocol"].startswith("Another protocol")


def test_one_trial_has_no_spread_and_says_what_its_interval_means():
    results = fake_results("own", RATES, trials=1)
    assert accuracy_table(results, True).rows[0].cells[1] == "10.0"
    assert "that training set only" in " ".join(ablation_table([results]).notes)


def test_each_claim_whose_methods_ran_gets_a_verdict():
    table = ablation_table([fake_results("viper", RATES), fake_results("road", {"Proposed": 40})])
    found = [(record["difference"], record["verdict"]) for record in table.records]
    assert found == [(30, "holds"), (-20, "contradicted"), (0.5, "inconclusive"), (10, "holds")]


def test_times_add_up_blocks_and_leave_out_features():
    results = fake_results("viper", {"Proposed": 40})
    training, testing = running_times_table([results]).records
    assert (training["seconds"], training["std"], testing["seconds"]) == (3, 1, 0.5)
    assert testing["difference"] == pytest.approx(0.5 - published_seconds("viper", "Proposed")["testing"])
    assert ["scores/Proposed", "6", "1.5"] in [row.cells[:3] for row in stages_table(results).rows]


def test_a_lost_record_gives_no_time_rather_than_a_short_one():
    results = fake_results("viper", {"Proposed": 40})
    records = {name: own for name, own in results.records.items() if name != "trials/01/scores/Proposed/1"}
    assert running_times_table([replace(results, records=records)]).records[1]["seconds"] is None


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    names = "viper", "prid450s", "cuhk01", "3dpes"
    datasets = [fake_results(name, RATES, entries=ENTRIES) for name in names]
    datasets.append(fake_results("own", dict.fromkeys(AWKWARD, 30), title=" ".join(AWKWARD)))
    tables = [accuracy_table(results, True) for results in datasets]
    write_tables(folder, [*tables, ablation_table(datasets), running_times_table(datasets)], AWKWARD)
    return folder


def test_text_stays_text(written):
    assert "'=1+1" in {row["method"] for row in read_rows(written / "own.csv")}
    assert escape_latex("<b>a_b&c% ë") == r"\textless{}b\textgreater{}a\_b\&c\% \"{e}"
    assert escape_markdown("<b>[a](b)|\nc") == r"\<b\>\[a\](b)\| c"
    lines = [line for line in (written / "own.md").read_text().splitlines() if line.startswith("|")]
    assert {line.replace(r"\|", "").count("|") for line in lines} == {10}


def test_negative_numbers_stay_numbers_in_a_spreadsheet(written):
    assert min(float(row["difference"]) for row in read_rows(written / "ablations.csv")) == -20


def test_the_latex_compiles_and_fits_the_page(written):
    command = [program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", "tables.tex"]
    done = subprocess.run(command, cwd=written, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout
    assert "Overfull" not in done.stdout
    assert "too large" not in done.stdout
