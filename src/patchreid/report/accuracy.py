"""One dataset's matching rates, beside the published ones."""

from collections.abc import Iterator, Mapping
from string import ascii_lowercase

from patchreid.evaluation.ranking import MEASURES
from patchreid.evaluation.summary import summarise
from patchreid.report.published import Published, place_in_papers, published_accuracy
from patchreid.report.run import ANOTHER_PROTOCOL, Entry, Results, Run
from patchreid.report.table import ABSENT, Row, Table, counted, difference, signed, with_spread

Summary = Mapping[str, float | None]


def accuracy_table(results: Results, with_successors: bool) -> Table:
    run, rows = results.run, []
    records: list[dict[str, object]] = []
    ran = {method.name for method in run.methods}
    published = [
        entry
        for entry in published_accuracy(run.benchmark)
        if entry.method in ran or (with_successors and entry.successor)
    ]
    remarks = dict.fromkeys(entry.note for entry in published if entry.note)
    marks = {note: f"[{letter}]" for note, letter in zip(remarks, ascii_lowercase, strict=False)}

    for reranking in (False, True):
        methods = [method for method in run.methods if method.reranking == reranking]
        if reranking and methods:
            rows.append(Row([ANOTHER_PROTOCOL], "heading"))
        for method in methods:
            ours = summarise(results.evaluations[method.name])
            theirs = [entry for entry in published if entry.method == method.name]
            shown = {measure: round(results.mean(method.name, measure), 1) for measure in MEASURES}
            rows += _method_rows(method, ours | shown, theirs, marks)
            sources: list[Published | None] = [*theirs] or [None]
            for entry in sources:
                records += _records(run, method, ours, entry)
    if others := [entry for entry in published if entry.method not in ran]:
        rows.append(Row(["Later work: published figures only, not run here"], "heading"))
    for other in others:
        rows.append(_published_row(f"{other.method} ({other.source})", other, marks))
        records += _records(run, Entry(other.method), {}, other)

    place = place_in_papers(run.benchmark)
    return Table(
        name=run.name,
        title=f"Matching rates on {run.title}" + (f" ({place})" if place else ""),
        header=["Method", *(measure.replace("rank", "Rank ") for measure in MEASURES)],
        rows=rows,
        notes=[*_notes(run), *(f"{mark} Published figure: {note}." for note, mark in marks.items())],
        records=records,
    )


def _method_rows(
    method: Entry, ours: Summary, theirs: list[Published], marks: dict[str, str]
) -> Iterator[Row]:
    cells = (with_spread(ours[measure], ours[f"{measure}_std"]) for measure in MEASURES)
    yield Row([method.name, *cells], method=method.name)
    if method.note:
        yield Row([method.note], "remark")
    for entry in theirs:
        yield _published_row(entry.source, entry, marks)
        gaps = (signed(difference(ours[measure], entry.rates.get(measure))) for measure in MEASURES)
        yield Row(["ours − published", *gaps], "minor")


def _published_row(label: str, entry: Published, marks: dict[str, str]) -> Row:
    cells = (str(entry.rates.get(measure, ABSENT)) for measure in MEASURES)
    return Row([f"{label} {marks.get(entry.note, '')}".strip(), *cells], "minor")


def _records(run: Run, method: Entry, ours: Summary, entry: Published | None) -> Iterator[dict[str, object]]:
    rates = entry.rates if entry else {}
    protocol = f"{ANOTHER_PROTOCOL}; {run.protocol}" if method.reranking else run.protocol
    for measure in MEASURES if ours else rates:
        yield {
            "dataset": run.name,
            "method": method.name,
            "measure": measure,
            "mean": ours.get(measure),
            "std": ours.get(f"{measure}_std"),
            "trials": ours.get("trials"),
            "published": rates.get(measure),
            "difference": difference(ours.get(measure), rates.get(measure)),
            "source": entry.source if entry and measure in rates else "",
            "published_note": entry.note if entry and measure in rates else "",
            "protocol": protocol if ours else "",
            "differs_from_paper": "; ".join(run.differences) if ours else "",
            "note": method.note if ours else "published only, not run here",
        }


def _notes(run: Run) -> Iterator[str]:
    over = "mean ± standard deviation over" if run.trials > 1 else "from"
    yield f"In percent, {over} {counted(run.trials, 'trial')}. Protocol: {run.protocol}."
    if run.differences:
        yield (
            f"Differs from the published protocol: {'; '.join(run.differences)}. "
            "Some default settings also depart from the papers."
        )
