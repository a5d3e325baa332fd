"""Rescores a finished run with parts of a method left out. It reads the run's stores, and fits nothing.

python benchmarks/ablations.py --data DIR viper prid450s    # in the folder that holds results/
"""

import argparse
from collections import defaultdict

import numpy as np

from patchreid import evaluate
from patchreid.config import load_config
from patchreid.correspondence.structure import initial_structure
from patchreid.evaluation.intervals import paired_interval
from patchreid.methods.embeddings import EmbeddingScorer
from patchreid.methods.fusion.strip_metrics import STRIP_METRIC
from patchreid.methods.images import SIDES
from patchreid.methods.registry import find_method
from patchreid.methods.shen.metrics import links_of
from patchreid.methods.shen.scorer import PatchScorer
from patchreid.metrics.combining import standardised
from patchreid.metrics.whole_ratio import StripEmbedder
from patchreid.runtime import running_on
from patchreid.stages.task import StoredSource
from patchreid.stores import Store
from patchreid.workflow.plan import Plan, trial_name


def opened(plan, job):
    source = StoredSource(
        plan.dataset, job.arguments["node"], {k: v.outputs[0] for k, v in job.needs.items()}
    )
    return source, *(source.test_images(side, job.arguments["trial"]) for side in SIDES)


def stored_scores(plan, trial, method):
    return np.concatenate(
        [Store(job.outputs[0]).read("scores") for job in plan.rank(trial, method).needs.values()]
    )


def fusion_variants(plan, trial):
    _, probes, gallery = opened(plan, plan.score(trial, "fusion", "0"))
    strips, xqda = (
        standardised(EmbeddingScorer(f"{k}_embedding").score(probes, gallery)) for k in ("strips", "xqda")
    )
    whole, weights = stored_scores(plan, trial, "fusion"), plan.experiment.settings.fusion.weights
    patches = (whole - weights.strips * strips - weights.xqda * xqda) / weights.patches

    job = plan.learn(trial, STRIP_METRIC.name)
    _, probes, gallery = opened(plan, job)
    learned = Store(job.outputs[0]).read_group()
    embedder = StripEmbedder(learned | {"gains": learned["gains"].clip(0)})
    positive = embedder.embed(probes["strips"], "probe") @ embedder.embed(gallery["strips"], "gallery").T
    return {
        "patch ratio alone": patches,
        "XQDA alone": xqda,
        "strip ratio alone": strips,
        "Fusion without the strip ratio": whole - weights.strips * strips,
        "Fusion without the patch ratio": whole - weights.patches * patches,
        "Fusion without XQDA": whole - weights.xqda * xqda,
        "Fusion without opposed components": whole + weights.strips * (standardised(positive) - strips),
        "Fusion": whole,
    }


def structure_variants(plan, trial):
    source, probes, gallery = opened(plan, plan.score(trial, "proposed", "0"))
    settings, structures = plan.experiment.settings, source.learned["shen_structures"]
    initial = np.broadcast_to(initial_structure(links_of(settings)), structures["boosted"].shape)
    learned = {**source.learned, "shen_structures": structures | {"boosted": initial}}
    return {
        "Proposed under Eq. 6": PatchScorer(learned, settings, "shen", "boosted", True).score(
            probes, gallery
        ),
        "Proposed": stored_scores(plan, trial, "proposed"),
    }


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("datasets", nargs="+")
    parser.add_argument("--data", default="data")
    parser.add_argument(
        "--methods", nargs="+", default=["Proposed", "Fusion"], choices=["Proposed", "Fusion"]
    )
    options = parser.parse_args()
    variants = {"Proposed": structure_variants, "Fusion": fusion_variants}
    for name in options.datasets:
        plan = Plan(load_config({"data_dir": options.data}), name)
        identities = np.array(plan.dataset.identities)
        people = [identities[trial.test_probes] for trial in plan.trials]
        for method in options.methods:
            hits = defaultdict(list)
            for number, trial in enumerate(plan.trials):
                if reason := plan.rank(trial_name(number), find_method(method).name.lower()).outdated():
                    parser.error(f"run {method} on {name} with the default settings first: {reason}")
                for label, scores in variants[method](plan, trial_name(number)).items():
                    result = evaluate(scores, people[number], identities[trial.test_gallery])
                    hits[label].append((result.match_rank == 1).astype(float))
            for label, own in hits.items():
                gains = [full - part for full, part in zip(hits[method], own, strict=True)]
                interval = paired_interval(gains, people, len(plan.trials[0].train_people))
                rank1 = 100 * np.mean([each.mean() for each in own])
                gain = f"{100 * interval.mean:+.1f} [{100 * interval.low:+.1f}, {100 * interval.high:+.1f}]"
                print(
                    f"{name}, {label}: rank 1 {rank1:.1f}"
                    + ("" if label == method else f"; {method} adds {gain}")
                )


if __name__ == "__main__":
    with running_on(None):
        main()
