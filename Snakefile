# patchreid: person re-identification folders to CMC tables.
#
# snakemake --cores 8                              the synthetic demo and its report
# snakemake --cores 8 results/viper/cmc.csv        reads data/viper/
# snakemake --cores 8 results/viper/report.html    tables, figures and rankings on one page
# snakemake --cores 8 tables                       the papers' tables, for the benchmarks in data/
#
# Settings and their defaults are in config/config.yaml.

import sys
from pathlib import Path

# A checkout runs its own source, even where another copy is installed.
sys.path.insert(0, str(Path(workflow.basedir, "src")))

from patchreid.workflow.rules import Pipeline

pipeline = Pipeline(workflow, config)


wildcard_constraints:
    dataset=r"(?!tables/)[^/]+",
    trial=r"\d+",
    block=r"\d+",
    method=pipeline.method_pattern,
    feature=pipeline.feature_pattern,
    part=pipeline.part_pattern,


rule all:
    input:
        "results/demo/report.html",


include: "workflow/rules/datasets.smk"
include: "workflow/rules/features.smk"
include: "workflow/rules/learning.smk"
include: "workflow/rules/evaluation.smk"
include: "workflow/rules/report.smk"
