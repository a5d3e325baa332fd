"""Whether each of the papers' claims holds: a paired difference at rank 1, its interval and a verdict."""

from collections.abc import Sequence
from dataclasses import dataclass

from patchreid.evaluation.intervals import Interval, paired_interval
from patchreid.report.published import published_accuracy
from patchreid.report.run import Results
from patchreid.report.table import Row, Table, difference, signed


@dataclass(frozen=True)
class Claim:
    text: str
    better: str
    worse: str


CLAIMS = (
    Claim("A structure beats none", "Proposed", "No-structure"),
    Claim("Boosting beats averaging", "Proposed", "Simple-average"),
    Claim("The global constraint helps", "Proposed", "No-global"),
    Claim("Salience helps", "SalMatch", "PatMatch"),
)
_EXPLANATION = (
    "Paired differences in points of rank 1. Intervals allow for trials that share people, and are wide "
    "with few trials. A claim holds if its interval lies above zero, and is contradicted if it lies below. "
    "Inconclusive means that these data cannot tell, not that there is no effect."
)
_ONE_TRIAL = "With one trial, an interval holds for that training set only."


def ablation_table(datasets: Sequence[Results]) -> Table:
    """Has a row for each claim whose two methods were both run."""
    rows, records = [], []
    for results in datasets:
        claims = [claim for claim in CLAIMS if {claim.better, claim.worse} <= set(results.evaluations)]
        if claims and len(datasets) > 1:
            rows.append(Row([results.run.title], "heading"))
        for claim in claims:
            interval = _interval(results, claim)
            mean, low, high = (100 * value for value in (interval.mean, interval.low, interval.high))
            theirs, source = _published(results.run.benchmark, claim)
            numbers = signed(mean), f"{signed(low)} to {signed(high)}", signed(theirs)
            rows.append(Row([claim.text, f"{claim.better} − {claim.worse}", *numbers, verdict(interval)]))
            records.append(
                {
                    "dataset": results.run.name,
                    "claim": claim.text,
                    "better": claim.better,
                    "worse": claim.worse,
                }
                | {"difference": round(mean, 2), "low": round(low, 2), "high": round(high, 2)}
                | {"verdict": verdict(interval), "trials": results.run.trials}
                | {"published": theirs, "source": source}
            )
    notes = [_EXPLANATION, *([_ONE_TRIAL] if any(results.run.trials == 1 for results in datasets) else [])]
    if sources := sorted({str(record["source"]) for record in records} - {""}):
        notes.append(f"Published differences, which have no intervals: {'; '.join(sources)}.")
    return Table(
        name="ablations",
        title="Does each ablation hold?",
        header=["Claim", "Compared", "Difference", "95% interval", "Published", "Verdict"],
        rows=rows,
        notes=notes,
        text_columns=(0, 1, 5),
        records=records,
    )


def verdict(interval: Interval) -> str:
    return "holds" if interval.low > 0 else "contradicted" if interval.high < 0 else "inconclusive"


def _interval(results: Results, claim: Claim) -> Interval:
    pairs = zip(results.evaluations[claim.better], results.evaluations[claim.worse], strict=True)
    gains = [(better.match_rank == 1).astype(float) - (worse.match_rank == 1) for better, worse in pairs]
    return paired_interval(gains, results.people, results.run.training_people)


def _published(benchmark: str, claim: Claim) -> tuple[float | None, str]:
    for better in published_accuracy(benchmark, claim.better):
        for worse in published_accuracy(benchmark, claim.worse):
            if better.source == worse.source:
                return difference(better.rates["rank1"], worse.rates["rank1"]), better.source
    return None, ""
