"""The two charts: CMC curves, and the boosting history."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from patchreid.arrays import Array
from patchreid.correspondence.boosting import HISTORY
from patchreid.evaluation.ranking import RANKS
from patchreid.report.palette import INK, colour_of, marker_of
from patchreid.report.published import published_accuracy
from patchreid.report.run import Results
from patchreid.report.table import counted


def cmc_figure(results: Results) -> Figure:
    run, figure = results.run, Figure(figsize=(7.0, 3.5))
    axes = figure.add_axes((0.08, 0.125, 0.635, 0.8))
    ranks = np.arange(1, min(RANKS[-1], max(run.gallery_people)) + 1)
    marked = [rank for rank in RANKS if rank <= ranks[-1]]
    handles, lowest, any_published = [], 100.0, False
    for method in run.methods:
        curves = np.stack(
            [each.cmc().take(ranks - 1, mode="clip") for each in results.evaluations[method.name]]
        )
        mean, colour, marker = curves.mean(axis=0), colour_of(method.name), marker_of(method.name)
        spread = curves.std(axis=0, ddof=1) if run.trials > 1 else 0 * mean
        axes.fill_between(ranks, mean - spread, (mean + spread).clip(max=100), color=colour, alpha=0.13, lw=0)
        handles += axes.plot(
            ranks,
            mean,
            label=f"{mean[0]:.1f}%  {method.name}" + ("\n(another protocol)" if method.reranking else ""),
            color=colour,
            linestyle="--" if method.reranking else "-",
            linewidth=1.2,
            marker=marker,
            markersize=3.5,
            markevery=[rank - 1 for rank in marked],
            clip_on=False,
        )
        lowest = min(lowest, (mean - spread).min())
        for entry in published_accuracy(run.benchmark, method.name)[:1]:
            rates = [entry.rates.get(f"rank{rank}", np.nan) for rank in marked]
            axes.plot(marked, rates, marker, color=colour, markersize=5, mfc="none", mew=0.9, clip_on=False)
            lowest, any_published = min(lowest, rates[0]), True
    handles.sort(key=lambda line: -np.asarray(line.get_ydata())[0])
    if any_published:
        handles.append(
            Line2D([], [], color=INK, marker="o", mfc="none", ls="", ms=5, label="hollow: published")
        )
    # The first ranks matter most, and a linear axis would squeeze them into its edge.
    axes.set_xscale("function", functions=(lambda x: np.sqrt(np.abs(x)), np.square))
    axes.set(xlim=(0.9, ranks[-1] + 0.5), ylim=(max(0, (lowest - 2) // 10 * 10), 101))
    axes.set(xticks=sorted({2, *marked}), xlabel="Rank (square-root scale)", ylabel="Matching rate (%)")
    axes.set_title(f"{run.title}, {counted(run.trials, 'trial')}")
    axes.grid()
    axes.legend(
        handles=handles, loc="center left", bbox_to_anchor=(1.01, 0.5), title="Rank 1", alignment="left"
    )
    return figure


def boosting_figure(histories: Sequence[Array], kept_rounds: Sequence[int], method: str) -> Figure:
    """Each trial's history is [round, HISTORY], with NaN after its last round."""
    figure, colour = Figure(figsize=(6.6, 2.2)), colour_of(method)
    panels = (0.085, "mean_rank", "Mean rank (lower is better)"), (0.585, "rank1", "Rank 1 (%)")
    for left, measure, label in panels:
        axes = figure.add_axes((left, 0.2, 0.395, 0.68), xlabel="Boosting round (0 is Eq. 6)", ylabel=label)
        for history, kept in zip(histories, kept_rounds, strict=True):
            values = history[:, HISTORY.index(measure)]
            axes.plot(values, "-o", color=colour, alpha=0.75, linewidth=0.9, markersize=4, markevery=[kept])
        axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True))
        axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        axes.grid()
    figure.text(0.5, 0.94, "Ranks among training people, not test results", ha="center")
    return figure
