"""One method's row of cmc.csv, from its trials."""

from collections.abc import Sequence

import numpy as np

from patchreid.evaluation.ranking import MEASURES, Evaluation


def summarise(trials: Sequence[Evaluation]) -> dict[str, float | None]:
    """Each measure's mean in percent, its sample standard deviation (None for one trial), and `trials`."""
    values = np.array([list(trial.measures().values()) for trial in trials])
    spreads = values.std(axis=0, ddof=1).round(2).tolist() if len(trials) > 1 else [None] * len(MEASURES)
    return {
        **dict(zip(MEASURES, values.mean(axis=0).round(2).tolist(), strict=True)),
        **{f"{name}_std": spread for name, spread in zip(MEASURES, spreads, strict=True)},
        "trials": len(trials),
    }
