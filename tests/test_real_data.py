"""One trial on real VIPeR, from the folder that PATCHREID_DATA names."""

import csv
import os
import subprocess
import sys
from pathlib import Path

import pytest

DATA = Path(os.environ.get("PATCHREID_DATA", "data")).resolve()
# Rank 1 and rank 10, a few points under what the first trial of seed 0 gives.
FLOORS = {
    "No-structure": (30, 73),
    "Simple-average": (33, 76),
    "No-global": (33, 76),
    "Proposed": (34.8, 77),
    "PatMatch": (18, 45),
    "SalMatch": (21, 47),
    "GOG-XQDA": (44, 80),
    "Fusion": (63, 92),
}


@pytest.mark.skipif(not (DATA / "viper").is_dir(), reason="VIPeR is not under PATCHREID_DATA")
def test_one_viper_trial_clears_the_accuracy_floors(tmp_path):
    command = [sys.executable, "-m", "patchreid", "run", "--cores", "2", "results/viper/cmc.csv"]
    settings = [f"data_dir={DATA}", "trials=1", f"methods=[{','.join(FLOORS)}]"]
    subprocess.run([*command, "--config", *settings], cwd=tmp_path, check=True)
    with open(tmp_path / "results/viper/cmc.csv") as file:
        rows = {row["method"]: row for row in csv.DictReader(file)}
    for method, (rank1, rank10) in FLOORS.items():
        assert float(rows[method]["rank1"]) >= rank1, method
        assert float(rows[method]["rank10"]) >= rank10, method
    assert "316 training and 316 test people" in rows["Proposed"]["protocol"]
